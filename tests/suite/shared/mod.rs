//! Tests that read `../shared`. Each is ignored by default; `.ci/run` runs them.
mod captures;
mod data_files;
pub mod holtburg;
mod retail_client;
mod sweep;

mod answers;
mod hashes;
mod recordings;
