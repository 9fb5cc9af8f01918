//! Every test that goes through the public library or the binary, as one program.

mod dat;
mod shared;
mod support;
