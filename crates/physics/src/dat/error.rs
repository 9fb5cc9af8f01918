//! Why data files cannot be used.

use std::io;

use super::RecordId;

/// Why a world cannot be opened, read or written. Each message says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The system refused to open or list something.
    #[error("{attempt}")]
    Io { attempt: String, source: io::Error },
    /// It is no world, or is too old, cut off or incomplete.
    #[error("{0}")]
    Unusable(String),
    /// One record cannot be read. The others still can.
    #[error("cannot read {record} from {file} (replace the file with a sound copy): {cause}")]
    Damaged { record: RecordId, file: String, cause: String },
    /// A record holds a number that physics cannot use.
    #[error(
        "{0} holds a position or size that is not a number; replace the file with a sound copy"
    )]
    NotFinite(RecordId),
    /// A pack of part of a world was asked for a record that it knows nothing about.
    #[error(
        "{0} is not in this pack, which was made for other traces; \
         pack again from the full data files"
    )]
    NotPacked(RecordId),
    /// The records do not fit in a data file or a pack.
    #[error("{0}")]
    Unwritable(String),
}

pub type Result<T, E = DataError> = std::result::Result<T, E>;

/// What is wrong with some bytes, for a caller that knows whose they are.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadBytes(pub(super) String);

/// Returns a [`BadBytes`] with this message unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::dat::BadBytes(format!($($message)+)));
        }
    };
}
pub(super) use ensure;
