//! Every test that goes through the public library or the binary, as one program.

mod answers;
mod bad_input;
mod capture;
mod commands;
mod corpus;
mod dat;
mod engines;
mod layers;
mod library;
mod logs;
mod manual;
mod physics;
mod retail;
mod sample;
mod scenarios;
mod shared;
mod support;
#[cfg(unix)]
mod verdicts;
