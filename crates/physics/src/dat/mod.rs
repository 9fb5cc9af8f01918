//! The game's two data files: their container, their records, and packs of them.
//!
//! Readers are strict about structure, so a record must end on its last byte, and lenient about
//! values, since real records hold filler and ids of 0. Nothing here knows of rules or owners.

mod archive;
pub mod container;
mod error;
mod folder;
pub mod pack;
pub mod reader;
mod record;

use std::fmt;

pub use self::archive::Archive;
pub use self::error::{BadBytes, DataError, Result};
pub use self::folder::{BOTH_NAMES, map, name_in};
pub use self::reader::Malformed;
pub use self::record::*;

/// One of the two data files. Their ids overlap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum File {
    Portal,
    Cell,
}

impl File {
    pub const BOTH: [Self; 2] = [Self::Portal, Self::Cell];

    /// The name that the game gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portal => "client_portal.dat",
            Self::Cell => "client_cell_1.dat",
        }
    }
}

/// Names a record. Displayed with its type, as in `Setup 0x02000001`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId {
    #[doc(hidden)]
    pub file: File,
    /// Its id within its file.
    pub id: u32,
}

impl RecordId {
    pub const fn portal(id: u32) -> Self {
        Self { file: File::Portal, id }
    }

    pub const fn cell(id: u32) -> Self {
        Self { file: File::Cell, id }
    }

    /// The record that `Archive::get::<T>(id)` reads.
    #[doc(hidden)]
    pub const fn of<T: Record>(id: u32) -> Self {
        Self { file: T::FILE, id }
    }

    /// The record's type, which follows from its file and id alone.
    pub fn type_name(self) -> &'static str {
        match (self.file, self.id >> 24, self.id as u16) {
            _ if self.id == Iterations::ID => "iteration record",
            (File::Portal, 0x01, _) => "GfxObj",
            (File::Portal, 0x02, _) => "Setup",
            (File::Portal, 0x03, _) => "Animation",
            (File::Portal, 0x09, _) => "MotionTable",
            (File::Portal, 0x0D, _) => "Environment",
            (File::Portal, 0x11, _) => "degrade table",
            (File::Portal, 0x12, _) => "Scene",
            (File::Portal, 0x13, _) => "Region",
            (File::Portal, 0x33, _) => "PhysicsScript",
            (File::Portal, ..) => "portal record",
            (File::Cell, _, 0xFFFF) => "LandBlock",
            (File::Cell, _, 0xFFFE) => "LandBlockInfo",
            (File::Cell, _, 0x0100..) => "EnvCell",
            (File::Cell, ..) => "cell record",
        }
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} 0x{:08X}", self.type_name(), self.id)
    }
}
