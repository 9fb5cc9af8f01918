//! From a file's bytes to its content: counted, decompressed, and told apart by its first bytes.

use std::io::{self, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::Progress;
use super::kind::{self, Kind};
use super::limits::{self, MAX_WINDOW_LOG};

pub(super) type Content<'a> = Box<dyn Read + 'a>;

pub(super) fn open<'a>(
    bytes: impl Read + 'a,
    progress: Option<&'a Progress>,
) -> anyhow::Result<(Kind, Content<'a>)> {
    let (mut head, mut content) = peek(Counted { bytes, total: 0, progress })?;
    if kind::is_zstd(&head) {
        let mut decoder = zstd::Decoder::new(content)?;
        decoder.window_log_max(MAX_WINDOW_LOG)?;
        (head, content) = peek(Decompressed { decoder, total: 0 })?;
    } else if kind::is_gzip(&head) {
        let decoder = MultiGzDecoder::new(Counted { bytes: content, total: 0, progress: None });
        (head, content) = peek(Gunzipped { decoder, total: 0 })?;
    }
    Ok((Kind::of(&head)?, content))
}

/// The first bytes, and a reader that still has them.
fn peek<'a>(mut bytes: impl Read + 'a) -> io::Result<(Vec<u8>, Content<'a>)> {
    let mut head = Vec::new();
    bytes.by_ref().take(kind::HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

struct Counted<'a, R> {
    bytes: R,
    total: u64,
    progress: Option<&'a Progress>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.total += count as u64;
        if let Some(progress) = self.progress {
            progress(self.total);
        }
        Ok(count)
    }
}

/// Puts zstd's errors in the user's terms.
struct Decompressed<R> {
    decoder: R,
    total: u64,
}

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            let problem = match error.kind() {
                ErrorKind::UnexpectedEof => "is cut off; copy or compress it again".to_owned(),
                ErrorKind::Other => format!(
                    "cannot be unpacked ({error}); copy it again, or compress it again \
                     with a window of at most {} MiB",
                    1 << (MAX_WINDOW_LOG - 20)
                ),
                _ => return error,
            };
            io::Error::other(format!(
                "at byte {} of its content, the compressed file {problem}",
                self.total
            ))
        })?;
        self.total += count as u64;
        Ok(count)
    }
}

/// Puts gzip's errors in the user's terms, and stops at a bomb.
struct Gunzipped<'a> {
    decoder: MultiGzDecoder<Counted<'a, Content<'a>>>,
    total: u64,
}

impl Read for Gunzipped<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            let problem = match error.kind() {
                ErrorKind::UnexpectedEof => "is cut off".to_owned(),
                ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                    format!("cannot be unpacked ({error})")
                }
                _ => return error,
            };
            io::Error::other(format!(
                "at byte {} of its content, the compressed file {problem}; copy or compress it again",
                self.total
            ))
        })?;
        self.total += count as u64;
        limits::check_expansion(self.decoder.get_ref().total, self.total)
            .map_err(io::Error::other)?;
        Ok(count)
    }
}
