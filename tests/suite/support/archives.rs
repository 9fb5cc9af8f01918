//! gzip and zip files. The zip files are built byte by byte, so that they can lie.

use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};

use super::bytes::bytes;

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub flags: u16,
    pub method: u16,
    pub checksum: u32,
    pub size: usize,
    pub data: Vec<u8>,
}

impl Entry {
    pub fn deflated(name: &str, content: &[u8]) -> Self {
        let (mut encoder, mut crc) =
            (DeflateEncoder::new(Vec::new(), Compression::fast()), Crc::new());
        encoder.write_all(content).unwrap();
        crc.update(content);
        let (checksum, size, data) = (crc.sum(), content.len(), encoder.finish().unwrap());
        Self { name: name.to_owned(), flags: 0, method: 8, checksum, size, data }
    }
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip_of(files.iter().map(|(name, content)| Entry::deflated(name, content)))
}

pub fn zip_of(entries: impl IntoIterator<Item = Entry>) -> Vec<u8> {
    let (mut file, mut directory, mut count) = (Vec::new(), Vec::new(), 0_u16);
    for Entry { name, flags, method, checksum, size, data } in entries {
        let (name, length) = (name.clone().into_bytes(), name.len() as u16);
        let head = bytes![20_u16, flags, method, 0, checksum, data.len(), size, length, 0_u16];
        directory.extend(bytes![0x0201_4B50, 20_u16, head, [0_u16; 3], 0, file.len(), name]);
        file.extend(bytes![0x0403_4B50, head, name, data]);
        count += 1;
    }
    bytes![file, directory, 0x0605_4B50, 0, count, count, directory.len(), file.len(), 0_u16]
}
