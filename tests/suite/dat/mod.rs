//! The data files, from bytes made here.

pub mod built_worlds;
mod container;
mod damage;
mod opening;
mod packs;
mod records;
mod totals;
mod trees;

use std::fmt::Display;

use floodmark_physics::dat::Record;

use crate::support::bytes::bytes;

/// Parses a record from what follows its id.
fn parse<T: Record>(body: Vec<u8>) -> Result<T, floodmark_physics::dat::Malformed> {
    T::parse(7, &bytes![7, body])
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Display>, words: &str) {
    let Err(error) = result else { panic!("accepted, where {words:?} was expected") };
    let message = format!("{error:#}");
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
