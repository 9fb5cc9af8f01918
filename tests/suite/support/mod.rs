//! What the tests have in common.

pub mod bytes;
pub mod world;

use std::path::{Path, PathBuf};

/// A path inside `../shared`, which must exist.
#[allow(dead_code)]
pub fn shared(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}

/// Each line of a JSON Lines file inside `../shared`.
#[allow(dead_code)]
pub fn shared_lines(path: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(shared(path)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
