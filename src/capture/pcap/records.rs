//! The pcap and pcapng containers: a file to its timed link-layer frames.

use std::io::{self, Read};

use anyhow::ensure;
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, EPB_MAGIC, IDB_MAGIC, SHB_MAGIC, SPB_MAGIC};

use super::damage::{Damage, Harm};
use super::{MICROS_PER_SECOND, PacketMoment};
use crate::capture::limits::{MAX_DAMAGED_END_BYTES, MAX_RECORD_BYTES};

const READ_BYTES: usize = 1 << 16;
/// No recorder keeps more of a packet. A longer record that outruns the file has a damaged length.
const LONGEST_PACKET: usize = 1 << 18;

pub(super) struct PacketRecord<'a> {
    pub moment: PacketMoment,
    pub link_type: u16,
    pub data: &'a [u8],
}

/// Visits each frame. Lost framing is an error, unless it is at the file's very end.
pub(super) fn read(
    content: impl Read,
    damage: &mut Damage,
    mut visit: impl FnMut(PacketRecord, &mut Damage) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut window = Window { content, bytes: Vec::new(), start: 0 };
    let mut format = Format::Unknown;
    let mut moment = PacketMoment { number: 1, ..PacketMoment::default() };
    let mut began = None;
    loop {
        let length = match format.next_length(window.unread()) {
            Length::Needs(length) | Length::Is(length) if length > MAX_RECORD_BYTES => break,
            Length::Impossible => break,
            Length::Is(length) if length <= window.unread().len() => length,
            Length::Needs(length) | Length::Is(length) => {
                if window.read_more()? {
                    continue;
                }
                if length > LONGEST_PACKET {
                    break;
                }
                if !window.unread().is_empty() {
                    damage.count(Harm::CutOff, moment);
                }
                return Ok(());
            }
        };
        match format.parse(&window.unread()[..length]) {
            Some(Parsed::Frame { micros, link_type, data }) => {
                if let Some(micros) = micros {
                    moment.micros = micros - *began.get_or_insert(micros);
                }
                visit(PacketRecord { moment, link_type, data }, damage)?;
                moment.number += 1;
            }
            Some(Parsed::Other) => {}
            None => damage.count(Harm::PacketRecord, moment),
        }
        window.start += length;
        moment.offset += length as u64;
    }
    ensure!(
        window.is_nearly_spent()?,
        "{}: this record's length is damaged or over the limit of {} MiB, so the packets after it \
         cannot be found; copy the file again, repair it with pcapfix, or keep only its first {} \
         bytes",
        moment.location(),
        MAX_RECORD_BYTES >> 20,
        moment.offset
    );
    damage.count(Harm::LostFraming, moment);
    Ok(())
}

struct Window<R> {
    content: R,
    bytes: Vec<u8>,
    start: usize,
}

impl<R: Read> Window<R> {
    fn unread(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Whether little is left but the zeros that a crash leaves. If so it has read to the end,
    /// where a compressed file has its checksum.
    fn is_nearly_spent(&mut self) -> io::Result<bool> {
        let mut allowed = MAX_DAMAGED_END_BYTES;
        loop {
            if self.unread().iter().skip(allowed).any(|&byte| byte != 0) {
                return Ok(false);
            }
            allowed = allowed.saturating_sub(self.unread().len());
            self.start = self.bytes.len();
            if !self.read_more()? {
                return Ok(true);
            }
        }
    }

    /// False at the end of the file.
    fn read_more(&mut self) -> io::Result<bool> {
        self.bytes.drain(..self.start);
        self.start = 0;
        self.bytes.reserve(READ_BYTES);
        Ok(self.content.by_ref().take(READ_BYTES as u64).read_to_end(&mut self.bytes)? > 0)
    }
}

enum Length {
    Is(usize),
    /// It takes this many bytes to tell.
    Needs(usize),
    Impossible,
}

enum Parsed<'a> {
    Frame { micros: Option<i64>, link_type: u16, data: &'a [u8] },
    Other,
}

enum Format {
    Unknown,
    Pcap {
        big_endian: bool,
        interface: Interface,
    },
    /// An interface whose description is damaged still takes up its number.
    Pcapng {
        big_endian: bool,
        interfaces: Vec<Option<Interface>>,
    },
}

#[derive(Clone, Copy)]
struct Interface {
    link_type: u16,
    ticks_per_second: u64,
    offset_seconds: i64,
}

impl Interface {
    fn frame<'a>(self, ticks: Option<u64>, data: &'a [u8]) -> Parsed<'a> {
        /// Far beyond any date, and low enough that differences cannot overflow.
        const LATEST: i128 = 1 << 60;
        let micros = ticks.map(|ticks| {
            let second = i128::from(MICROS_PER_SECOND);
            let micros = i128::from(ticks) * second / i128::from(self.ticks_per_second);
            (micros + i128::from(self.offset_seconds) * second).clamp(-LATEST, LATEST) as i64
        });
        Parsed::Frame { micros, link_type: self.link_type, data }
    }
}

fn word(bytes: &[u8], at: usize, big_endian: bool) -> Option<u32> {
    let word = *bytes.get(at..)?.first_chunk()?;
    Some(if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
}

/// The byte order of the pcapng section that starts here, if one does.
fn section_is_big_endian(bytes: &[u8]) -> Option<bool> {
    (word(bytes, 0, false)? == SHB_MAGIC).then(|| bytes.get(8) == Some(&0x1A))
}

impl Format {
    /// Lengths are checked here, so that one bad block does not hide the blocks after it.
    fn next_length(&self, bytes: &[u8]) -> Length {
        const FILE_HEADER: usize = 24;
        const RECORD_HEADER: usize = 16;
        const EMPTY_BLOCK: usize = 12;
        if bytes.len() < EMPTY_BLOCK {
            return Length::Needs(EMPTY_BLOCK);
        }
        let length_at = |at, big_endian| word(bytes, at, big_endian).map(|length| length as usize);
        let big_endian = match (self, section_is_big_endian(bytes)) {
            (&Self::Pcap { big_endian, .. }, _) => {
                let captured = length_at(8, big_endian).unwrap_or_default();
                return Length::Is(captured.saturating_add(RECORD_HEADER));
            }
            (_, Some(big_endian)) | (&Self::Pcapng { big_endian, .. }, None) => big_endian,
            (Self::Unknown, None) => return Length::Is(FILE_HEADER),
        };
        let length = length_at(4, big_endian).unwrap_or_default();
        if length < EMPTY_BLOCK {
            return Length::Impossible;
        }
        match length_at(length - 4, big_endian) {
            Some(repeated) if repeated != length => Length::Impossible,
            _ => Length::Is(length),
        }
    }

    /// `None` for a damaged record.
    fn parse<'a>(&mut self, record: &'a [u8]) -> Option<Parsed<'a>> {
        match (&mut *self, section_is_big_endian(record)) {
            (&mut Self::Pcap { big_endian, interface }, _) => {
                return parse_record(record, big_endian, interface);
            }
            (_, Some(big_endian)) => *self = Self::Pcapng { big_endian, interfaces: Vec::new() },
            (Self::Pcapng { big_endian, interfaces }, None) => {
                return parse_block(record, *big_endian, interfaces);
            }
            (Self::Unknown, None) => {
                let (_, header) = pcap_parser::parse_pcap_header(record).ok()?;
                let digits = if header.is_nanosecond_precision() { 9 } else { 6 };
                let interface = Interface {
                    // The upper bits describe the frame check sequence.
                    link_type: header.network.0 as u16,
                    ticks_per_second: 10_u64.pow(digits),
                    offset_seconds: 0,
                };
                *self = Self::Pcap { big_endian: header.is_bigendian(), interface };
            }
        }
        Some(Parsed::Other)
    }
}

fn parse_record(record: &[u8], big_endian: bool, interface: Interface) -> Option<Parsed<'_>> {
    let parse =
        if big_endian { pcap_parser::parse_pcap_frame_be } else { pcap_parser::parse_pcap_frame };
    let (_, frame) = parse(record).ok()?;
    let ticks = u64::from(frame.ts_sec) * interface.ticks_per_second + u64::from(frame.ts_usec);
    Some(interface.frame(Some(ticks), frame.data))
}

fn parse_block<'a>(
    block: &'a [u8],
    big_endian: bool,
    interfaces: &mut Vec<Option<Interface>>,
) -> Option<Parsed<'a>> {
    const MAX_INTERFACES: usize = 1 << 16;
    let block_type = word(block, 0, big_endian)?;
    if ![IDB_MAGIC, EPB_MAGIC, SPB_MAGIC].contains(&block_type) {
        return Some(Parsed::Other);
    }
    let parse = if big_endian { pcap_parser::parse_block_be } else { pcap_parser::parse_block_le };
    match parse(block).map(|(_, block)| block) {
        Ok(Block::EnhancedPacket(packet)) => {
            let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
            let interface = (*interfaces.get(packet.if_id as usize)?)?;
            Some(interface.frame(Some(ticks), &packet.data[..packet.packet_data().len()]))
        }
        Ok(Block::SimplePacket(packet)) => Some((*interfaces.first()?)?.frame(None, packet.data)),
        parsed if block_type == IDB_MAGIC && interfaces.len() < MAX_INTERFACES => {
            let interface = parsed.ok().and_then(|block| describe(block, big_endian));
            interfaces.push(interface);
            interface.map(|_| Parsed::Other)
        }
        _ => None,
    }
}

fn describe(block: Block, big_endian: bool) -> Option<Interface> {
    let Block::InterfaceDescription(description) = block else { return None };
    // The parser reads this option as little-endian in either kind of section.
    let offset = description.ts_offset();
    Some(Interface {
        link_type: description.linktype.0 as u16,
        ticks_per_second: resolution(description.if_tsresol)?,
        offset_seconds: if big_endian { offset.swap_bytes() } else { offset },
    })
}

/// Ticks in a second: a power of ten, or of two if the top bit is set. The parser's own version
/// refuses every power of two.
fn resolution(option: u8) -> Option<u64> {
    let base: u64 = if option & 0x80 == 0 { 10 } else { 2 };
    base.checked_pow(u32::from(option & 0x7F))
}
