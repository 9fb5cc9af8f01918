//! One direction of one connection, and which packets are its own once another has its ports.

use super::duplicates::{Arrival, Numbers};
use crate::capture::pcap::packet::Packet;
use crate::capture::pcap::{MICROS_PER_SECOND, PacketMoment};

/// How far a packet can overtake others of its own connection.
const OVERTAKING: u32 = 8;
/// After this much silence, a number alone no longer ties a packet to a replaced connection.
const LINGERING: i64 = 30 * MICROS_PER_SECOND;

pub(super) struct Flow {
    /// Tells its fragments from those of another connection between the same endpoints.
    pub serial: u64,
    pub last: PacketMoment,
    connection: [u16; 2],
    highest: u32,
    numbers: Numbers,
}

impl Flow {
    pub(super) fn new(serial: u64, first: &Packet, last: PacketMoment) -> Self {
        Self { serial, last, connection: first.connection, highest: 0, numbers: Numbers::default() }
    }

    pub(super) fn note(&mut self, packet: &Packet, moment: PacketMoment) -> Arrival {
        self.last = moment;
        self.highest = self.highest.max(packet.number);
        self.numbers.note(packet)
    }

    /// Whether a packet is a late one of this flow, which `next` has replaced. Taken for one of
    /// `next`, it would make the packet that later has its number look like a repeat.
    pub(super) fn still_owns(
        &self,
        packet: &Packet,
        now: PacketMoment,
        next: Option<&Self>,
    ) -> bool {
        if packet.connection != self.connection {
            return false;
        }
        if next.is_some_and(|next| next.connection != self.connection) {
            return true;
        }
        // ACE gives every connection the same id and generation, which leaves only the number.
        let lead = packet.number.saturating_sub(next.map_or(0, |next| next.highest));
        lead > OVERTAKING.max(packet.number.abs_diff(self.highest))
            && now.micros - self.last.micros <= LINGERING
    }
}
