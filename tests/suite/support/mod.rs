//! What the tests have in common.

pub mod archives;
pub mod packets;
pub mod project;
pub mod stage;
pub mod totals;

pub mod cases;

use std::path::{Path, PathBuf};

pub use floodmark_builder::records::of as records;
pub use floodmark_builder::{bytes, world};

/// A path inside `../shared`, which must exist.
pub fn shared(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}

/// Each line of a JSON Lines file inside `../shared`.
pub fn shared_lines(path: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(shared(path)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
