//! Tells what a file is from its content, and names the files that are mistaken for captures.

use std::collections::BTreeMap;

use anyhow::bail;
use serde::de::IgnoredAny;

/// Where a data file has its signature.
const DATA_FILE_SIGNATURE_AT: usize = 0x140;
const TAR_SIGNATURE_AT: usize = 257;
/// How much of a file it takes to tell its kind.
pub(super) const HEAD_BYTES: u64 = DATA_FILE_SIGNATURE_AT as u64 + 4;

pub(super) const WANTED: &str =
    "give a trace, a pcap or pcapng file, a client log or a resolve capture";

/// Whether the file starts with a zstd frame, plain or skippable.
pub(super) fn is_zstd(head: &[u8]) -> bool {
    matches!(head, [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..])
}

pub(super) fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(&[0x1F, 0x8B])
}

/// With entries, or empty.
pub(super) fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

pub(super) enum Kind {
    Packets,
    Text,
}

impl Kind {
    pub(super) fn of(head: &[u8]) -> anyhow::Result<Self> {
        let is_tar = |rest: &[u8]| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0");
        let archive = match head {
            [0xD4, 0xC3, 0xB2, 0xA1, ..]
            | [0xA1, 0xB2, 0xC3, 0xD4, ..]
            | [0x4D, 0x3C, 0xB2, 0xA1, ..]
            | [0xA1, 0xB2, 0x3C, 0x4D, ..]
            | [0x0A, 0x0D, 0x0D, 0x0A, ..] => return Ok(Self::Packets),
            [b'7', b'z', 0xBC, 0xAF, ..] => "a 7z archive",
            [b'R', b'a', b'r', b'!', ..] => "a RAR archive",
            [0xFD, b'7', b'z', b'X', ..] => "an xz file",
            _ if is_zip(head) => "a zip file in a pipe or inside another file",
            _ if is_zstd(head) || is_gzip(head) => "compressed twice",
            _ if head.get(TAR_SIGNATURE_AT..).is_some_and(is_tar) => "a tar archive",
            _ if head.starts_with(b"version https://git-lfs") => {
                bail!(
                    "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"
                )
            }
            _ if head.get(DATA_FILE_SIGNATURE_AT..) == Some(b"BT\0\0") => {
                bail!("this is one of the game's data files; its folder goes after --world")
            }
            _ if head.starts_with(b"floodmark pack") => {
                bail!("this is a pack of world content; it goes after --world")
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Ok(Self::Text),
            _ if head.contains(&0) => bail!("byte 0: this is no kind of capture; {WANTED}"),
            _ => return Ok(Self::Text),
        };
        bail!("this is {archive}; unpack it and give the capture inside")
    }
}

pub(super) enum TextKind {
    Trace,
    Resolves,
    Log,
}

impl TextKind {
    /// Goes by the first line that is not blank. It is never quoted, since it may be anything.
    pub(super) fn of(line: &[u8]) -> anyhow::Result<Self> {
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_slice(line).unwrap_or_default();
        match line.trim_ascii() {
            b"---" => bail!("this is a snapshot, not a capture; give the trace it was made from"),
            _ if keys.contains_key("obs") => {
                bail!("these are observations, not a capture; give the trace they were made from")
            }
            _ if keys.contains_key("quantumStart") => {
                bail!("this capture of player quanta lacks the body; set ACDREAM_CAPTURE_RESOLVE")
            }
            _ if keys.contains_key("tick") || line.starts_with(b"{\"tick\"") => Ok(Self::Resolves),
            [b'{', ..] => Ok(Self::Trace),
            [b'[', rest @ ..] if matches!(rest.trim_ascii(), [] | [b'{' | b'[' | b']', ..]) => {
                bail!("this is a JSON array; a trace has one object on each line")
            }
            _ => Ok(Self::Log),
        }
    }
}
