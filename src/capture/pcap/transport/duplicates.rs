//! Tells a repeated packet from a new one, and from the start of a connection whose handshake was
//! not captured.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::capture::pcap::packet::{Packet, RESEND};

/// Numbers up to this are the start of a connection.
const START: u32 = 32;
/// Numbers above this are far ahead of the start. The others are remembered with their content.
const FAR_AHEAD: u32 = 96;
/// How many packets back a repeat is sure to be noticed: over half a day of play.
const MEMORY: u32 = 1 << 20;

#[derive(PartialEq, Eq)]
pub(super) enum Arrival {
    New,
    Duplicate,
    /// The numbers have begun again.
    Restart,
}

#[derive(Default)]
pub(super) struct Numbers {
    /// A hash of the fragments, which a resent packet keeps, by number.
    early: FxHashMap<u32, u64>,
    /// A bit for each later number, 64 to a word.
    later: FxHashMap<u32, u64>,
}

impl Numbers {
    pub(super) fn note(&mut self, packet: &Packet) -> Arrival {
        if packet.number > FAR_AHEAD {
            return self.note_later(packet.number);
        }
        let joined_far_ahead = self.early.is_empty() && !self.later.is_empty();
        if joined_far_ahead && packet.number <= START && !packet.has(RESEND) {
            return Arrival::Restart;
        }
        let content = xxh3_64(packet.body);
        match self.early.get(&packet.number) {
            Some(&held) if held == content || packet.has(RESEND) => Arrival::Duplicate,
            Some(_) => Arrival::Restart,
            None => {
                self.early.insert(packet.number, content);
                Arrival::New
            }
        }
    }

    fn note_later(&mut self, number: u32) -> Arrival {
        const WORDS: u32 = MEMORY / u64::BITS;
        let (index, bit) = (number / u64::BITS, 1 << (number % u64::BITS));
        if self.later.len() > 4 * WORDS as usize {
            self.later.retain(|other, _| other.abs_diff(index) <= WORDS);
        }
        let word = self.later.entry(index).or_default();
        let arrival = if *word & bit == 0 { Arrival::New } else { Arrival::Duplicate };
        *word |= bit;
        arrival
    }
}
