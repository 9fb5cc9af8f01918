//! Every test that goes through the public library or the binary, as one program.

mod shared;
mod support;
