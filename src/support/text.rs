//! Small pieces of text for people, and the one place that makes untrusted text safe to show.

use std::fmt::{self, Display, Formatter, Write};

use anstyle::{AnsiColor, Style};
use floodmark_physics::geometry::{Rotation, Vec3};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// The text with every character that could drive a terminal, break a line, reorder one or spoil
/// an XML file written as a JSON escape.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let rearranges = matches!(
            character,
            '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
        );
        let breaks_xml = matches!(character, '\u{FFFE}' | '\u{FFFF}');
        if character.is_control() || rearranges || breaks_xml {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A name as a printable JSON string.
pub fn quoted(name: &str) -> String {
    printable(&serde_json::Value::from(name).to_string())
}

/// A document on one line. Names are untrusted, and JSON alone leaves some
/// control characters as they are.
pub fn json_line(document: &impl Serialize) -> serde_json::Result<String> {
    Ok(printable(&serde_json::to_string(document)?) + "\n")
}

/// A word of a command that the user may paste into a shell.
pub fn argument(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "+,-./:=@_".contains(c);
    // Only a path can start with a dash, which would be taken for an option.
    let word =
        printable(&if word.starts_with('-') { format!("./{word}") } else { word.to_owned() });
    if word.chars().all(plain) {
        word
    } else if word.contains(['"', '$', '`', '!']) || word.contains(r"\\") || word.ends_with('\\') {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        // Unlike single quotes, these also work in cmd.exe.
        format!("\"{word}\"")
    }
}

/// A path as an [`argument`]. `None` for standard input, which a further command could not read
/// again, and for a name that cannot be shown as it is.
pub fn file(path: &str) -> Option<String> {
    (path != "-" && printable(path) == path).then(|| argument(path))
}

/// `1,412`
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 owner`, `1,412 owners`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`; past `most` items, `a, b and 3 more`.
pub fn listed(items: &[impl AsRef<str>], most: usize) -> String {
    let mut shown: Vec<_> = items.iter().take(most).map(|item| item.as_ref().to_owned()).collect();
    if items.len() > most {
        shown.push(format!("{} more", grouped((items.len() - most) as u64)));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// The cells of one column, each padded to the widest.
pub fn aligned(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    cells.iter().map(|cell| format!("{cell:width$}")).collect()
}

/// A row of a table: a label, then cells. `widths` are that of the label and that of each cell.
pub fn columns(label: &str, cells: &[impl AsRef<str>], widths: [usize; 2]) -> String {
    let [first, rest] = widths;
    let cells: String = cells.iter().map(|cell| format!("{:rest$}", cell.as_ref())).collect();
    format!("{label:first$}{cells}").trim_end().to_owned()
}

/// `(0, 0, 1.26)`
pub struct Point(pub Vec3);

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [x, y, z] = self.0.to_array().map(Number);
        write!(f, "({x}, {y}, {z})")
    }
}

/// `(1, 0, 0, 0)`, with w first
pub struct Quaternion(pub Rotation);

impl Display for Quaternion {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [w, x, y, z] = self.0.to_array().map(Number);
        write!(f, "({w}, {x}, {y}, {z})")
    }
}

/// The shortest decimal that reads back as the same number, and never `-0`.
pub struct Number(pub f32);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        (self.0 + 0.0).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_drive_the_terminal_and_reads_back() {
        let name = "Tür \"A\"\n\u{1b}[31m\u{9b}\u{202e}\\";
        assert_eq!(quoted(name), r#""Tür \"A\"\n\u001b[31m\u009b\u202e\\""#);
        assert_eq!(serde_json::from_str::<String>(&quoted(name)).unwrap(), name);
    }

    #[test]
    fn arguments_are_quoted_only_where_a_shell_needs_it() {
        assert_eq!(argument("retail+cap=none"), "retail+cap=none");
        assert_eq!(argument("my town.pcap"), "\"my town.pcap\"");
        assert_eq!(argument("$it's"), r"'$it'\''s'");
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(listed(&["a"], 2), "a");
        assert_eq!(listed(&["a", "b"], 2), "a and b");
        assert_eq!(listed(&["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
