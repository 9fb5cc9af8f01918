//! Packet captures to events.
//!
//! The stages, in order: `records` (the file), `link` (UDP datagrams), `packet` (the game's
//! framing), `transport` (whole messages, once each), `clients` (whose they are), `message` (their
//! fields) and `session` (what the client obeyed).
//!
//! Invariant: only the messages that `message::select` lets through are read or kept, and no
//! error quotes bytes. So account names, passwords and chat cannot reach any output.

mod clients;
mod damage;
mod link;
pub mod message;
mod packet;
mod records;
mod session;
mod transport;

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::bail;

use self::clients::Clients;
use self::damage::{Damage, Harm};
use self::message::Message;
use self::transport::{Delivery, Transport};
use super::{Location, Notes, Options, Sink};

/// When and where in the file a packet was recorded.
#[derive(Debug, Clone, Copy, Default)]
struct PacketMoment {
    /// Since the file's first packet.
    micros: i64,
    number: u64,
    offset: u64,
}

const MICROS_PER_SECOND: i64 = 1_000_000;

impl PacketMoment {
    fn location(self) -> Location {
        Location::Packet { number: self.number, offset: self.offset }
    }
}

pub(super) fn read(
    content: impl Read,
    options: &Options,
    sink: &mut Sink,
) -> anyhow::Result<Notes> {
    let mut clients = Clients::new(options);
    let mut scan = scan(content, |delivery, damage| clients.take(delivery, damage, sink))?;
    if clients.is_empty() {
        bail!(scan.why_empty());
    }
    let mut notes = clients.finish(&scan.transport, &mut scan.damage, sink)?;
    notes.remarks.extend(scan.damage.remarks());
    Ok(notes)
}

/// Visits each well-formed message about the world, of any client, in the order in which they
/// complete and before any stamp is compared. `content` is a plain pcap or pcapng file.
pub fn messages(
    content: impl Read,
    mut visit: impl FnMut(Location, Message),
) -> anyhow::Result<()> {
    let visit_decoded = |delivery: Delivery, _: &mut Damage| {
        if let Ok(Some(message)) = message::decode(delivery.message) {
            visit(delivery.moment.location(), message);
        }
        Ok(())
    };
    scan(content, visit_decoded).map(drop)
}

/// What a pass over the file leaves behind.
#[derive(Default)]
struct Scan {
    transport: Transport,
    damage: Damage,
    records: u64,
    unknown_links: BTreeSet<u16>,
}

fn scan(
    content: impl Read,
    mut deliver: impl FnMut(Delivery, &mut Damage) -> anyhow::Result<()>,
) -> anyhow::Result<Scan> {
    let mut scan = Scan::default();
    records::read(content, &mut scan.damage, |record, damage| {
        scan.records += 1;
        match link::datagram(record.link_type, record.data) {
            Ok(Some(datagram)) => {
                return scan.transport.take(datagram, record.moment, damage, &mut deliver);
            }
            Ok(None) => {}
            Err(link::UnknownLink) => {
                scan.unknown_links.insert(record.link_type);
                damage.count(Harm::UnknownLink, record.moment);
            }
        }
        Ok(())
    })?;
    scan.transport.finish(&mut scan.damage);
    Ok(scan)
}

impl Scan {
    fn why_empty(&self) -> String {
        let advice = match self.unknown_links.first() {
            Some(link_type) => format!(
                "link type {link_type} is not supported; record on an Ethernet, loopback or raw IP \
                 device"
            ),
            None if self.transport.has_traffic() => {
                "the game's packets are there, but none is about the world; record while a \
                 character is in the game"
                    .to_owned()
            }
            None => "record whole packets, on the device that the game uses (the loopback device \
                     for a server on the same computer)"
                .to_owned(),
        };
        let found =
            format!("no game traffic to replay (packets read: {}): {advice}.", self.records);
        [found].into_iter().chain(self.damage.remarks()).collect::<Vec<_>>().join(" ")
    }
}
