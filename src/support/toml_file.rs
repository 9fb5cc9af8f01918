//! Reading a TOML file that a user wrote.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;

use super::files::open_text;

const LARGEST_TOML: u64 = 1 << 20;
const PATH_HINT: &str =
    r#"Write a path in double quotes and with forward slashes, as in "C:/Turbine/Asheron's Call""#;

/// # Errors
/// If the file cannot be read or is not a `T`. The message names the file and the line.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let name = || path.display().to_string();
    let mut rest = open_text(path)?.take(LARGEST_TOML + 1);
    let text = std::io::read_to_string(&mut rest);
    ensure!(rest.limit() > 0, "{} is larger than 1 MiB; check that it is the right file", name());
    let text = text.with_context(|| format!("cannot read {} as UTF-8 or UTF-16 text", name()))?;
    let explained = |error: toml::de::Error| match error.span() {
        Some(span) if has_misquoted_path(&text, span.start) => anyhow!("{error}{PATH_HINT}"),
        _ => anyhow!(error),
    };
    toml::from_str(&text).map_err(explained).with_context(name)
}

/// Whether the line at this byte is no TOML, and has what the game's folder brings: a backslash,
/// which double quotes take for an escape, or an apostrophe, which ends single quotes.
fn has_misquoted_path(text: &str, at: usize) -> bool {
    let number = text.bytes().take(at).filter(|&byte| byte == b'\n').count();
    text.lines().nth(number).is_some_and(|line| {
        line.contains(['\\', '\''])
            && line.contains(['\\', '/'])
            && line.parse::<toml::Table>().is_err()
    })
}
