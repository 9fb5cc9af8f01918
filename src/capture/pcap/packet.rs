//! The game's framing of one datagram: a header, optional sections, then fragments.

use std::iter;

const HEADER_BYTES: usize = 20;
const FRAGMENT_HEADER_BYTES: usize = 16;

pub(super) const RESEND: u32 = 0x1;
const FRAGMENTS: u32 = 0x4;
pub(super) const LOGIN_REQUEST: u32 = 0x1_0000;
/// The client's greeting to a server that it was referred to.
pub(super) const WORLD_LOGIN: u32 = 0x2_0000;
pub(super) const CONNECT_OFFER: u32 = 0x4_0000;
const CONNECT_REPLY: u32 = 0x8_0000;
const NEVER_SET: u32 = 0xF080_0000;

pub(super) struct Packet<'a> {
    pub number: u32,
    pub flags: u32,
    /// The sender's id on this connection, and the connection's generation.
    pub connection: [u16; 2],
    /// Of a connect offer, or of the reply to one.
    pub cookie: Option<[u8; 8]>,
    /// All the fragments, with their headers.
    pub body: &'a [u8],
}

pub(super) struct Fragment<'a> {
    pub message: u64,
    pub count: u16,
    pub index: u16,
    pub data: &'a [u8],
}

impl<'a> Packet<'a> {
    /// `None` unless every length fits exactly, which other programs' traffic almost never does.
    pub(super) fn parse(payload: &'a [u8]) -> Option<Self> {
        let (header, mut rest) = payload.split_first_chunk::<HEADER_BYTES>()?;
        let (number, flags) = (u32_at(header, 0)?, u32_at(header, 4)?);
        if usize::from(u16_at(header, 16)?) != rest.len() || flags & NEVER_SET != 0 {
            return None;
        }
        let mut cookie = None;
        let mut sections = flags & !0xFF;
        while sections != 0 {
            let flag = 1 << sections.trailing_zeros();
            sections ^= flag;
            let section = rest.split_off(..section_size(flag, rest)?)?;
            match flag {
                CONNECT_OFFER => cookie = section[8..].first_chunk().copied(),
                CONNECT_REPLY => cookie = section.first_chunk().copied(),
                _ => {}
            }
        }
        let body = rest;
        while flags & FRAGMENTS != 0 && !rest.is_empty() {
            Fragment::take(&mut rest)?;
        }
        let connection = [u16_at(header, 12)?, u16_at(header, 18)?];
        rest.is_empty().then_some(Self { number, flags, connection, cookie, body })
    }

    pub(super) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn fragments(&self) -> impl Iterator<Item = Fragment<'a>> {
        let mut rest = self.body;
        iter::from_fn(move || Fragment::take(&mut rest))
    }
}

/// Sections have no lengths of their own, so each size must be known to find what follows.
fn section_size(flag: u32, rest: &[u8]) -> Option<usize> {
    Some(match flag {
        // Unused; disconnect.
        0x400 | 0x8000 => 0,
        // Acknowledgement; echo request.
        0x4000 | 0x200_0000 => 4,
        // Flow.
        0x800_0000 => 6,
        // The login server's address.
        0x200 => 16,
        // Referral.
        0x800 | CONNECT_OFFER => 32,
        // Lists of packet numbers: to be sent again, and refused.
        0x1000 | 0x2000 => (u32_at(rest, 0)? as usize).checked_mul(4)?.checked_add(4)?,
        // The account name and the password, which are never read.
        LOGIN_REQUEST => rest.len(),
        // Server switch, world login, connect reply, errors, keep-alive, time and echo reply.
        _ => 8,
    })
}

impl<'a> Fragment<'a> {
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let whole = rest.split_off(..usize::from(u16_at(rest, 10)?))?;
        let (header, data) = whole.split_first_chunk::<FRAGMENT_HEADER_BYTES>()?;
        let message = u64::from_le_bytes(*header.first_chunk()?);
        Some(Self { message, count: u16_at(header, 8)?, index: u16_at(header, 12)?, data })
    }
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}

pub(super) fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}
