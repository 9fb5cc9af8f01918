//! The data files, from bytes made here.

mod built_worlds;
