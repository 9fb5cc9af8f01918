//! Datagrams to whole messages, each once. State belongs to one direction of one connection.
//!
//! Direction needs no guessing: every message that matters is sent by only one side.

mod duplicates;
mod flow;
mod reassembly;

use std::net::SocketAddrV4;

use anyhow::ensure;
use rustc_hash::{FxHashMap, FxHashSet};

use self::duplicates::Arrival;
use self::flow::Flow;
use self::reassembly::Reassembly;
use super::damage::{Damage, Harm};
use super::link::{Datagram, Route};
use super::packet::{CONNECT_OFFER, LOGIN_REQUEST, Packet, WORLD_LOGIN};
use super::{PacketMoment, message};
use crate::capture::limits::MAX_CONNECTIONS;

/// A message about the world of one client.
#[derive(Clone, Copy)]
pub(super) struct Delivery<'a> {
    pub client: SocketAddrV4,
    pub moment: PacketMoment,
    pub message: &'a [u8],
}

#[derive(Default)]
pub(super) struct Transport {
    flows: FxHashMap<Route, Flow>,
    /// Those that a new connection between the same endpoints has replaced. They may still deliver.
    replaced: FxHashMap<Route, Flow>,
    reassembly: Reassembly,
    /// The cookies that each client has been offered, since an offer can be repeated.
    cookies: FxHashSet<(SocketAddrV4, [u8; 8])>,
    /// Clients that have asked to log in, and have had no answer yet.
    logging_in: FxHashSet<SocketAddrV4>,
    flows_begun: u64,
}

impl Transport {
    pub(super) fn take(
        &mut self,
        Datagram { route, payload }: Datagram,
        moment: PacketMoment,
        damage: &mut Damage,
        deliver: &mut impl FnMut(Delivery, &mut Damage) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Some(packet) = Packet::parse(payload) else {
            if self.flows.contains_key(&route) || self.flows.contains_key(&route.reversed()) {
                damage.count(Harm::Datagram, moment);
            }
            return Ok(());
        };
        ensure!(
            self.flows.len().max(self.cookies.len()).max(self.logging_in.len()) <= MAX_CONNECTIONS,
            "{}: more than the limit of {MAX_CONNECTIONS} connections; filter the capture down to \
             one client",
            moment.location()
        );
        if let Some(client) = self.follow_handshake(route, &packet) {
            // A new login ends the old world just as logging off does.
            deliver(Delivery { client, moment, message: message::LOG_OFF_MESSAGE }, damage)?;
        }
        let Some(serial) = self.admit(route, &packet, moment) else { return Ok(()) };
        for fragment in packet.fragments() {
            let Some(whole) = self.reassembly.add(serial, fragment, moment, damage)? else {
                continue;
            };
            if let Some((sender, message)) = message::select(&whole) {
                let client = if sender == message::Sender::Client { route.from } else { route.to };
                deliver(Delivery { client, moment, message }, damage)?;
            }
        }
        Ok(())
    }

    /// The serial of the packet's flow, if the packet has fragments that are new.
    fn admit(&mut self, route: Route, packet: &Packet, moment: PacketMoment) -> Option<u64> {
        if packet.body.is_empty() {
            // It repeats its sender's latest number, and can overtake the packet that owns it.
            self.flows.get_mut(&route)?.last = moment;
            return None;
        }
        if let Some(old) = self.replaced.get_mut(&route)
            && old.still_owns(packet, moment, self.flows.get(&route))
        {
            return (old.note(packet, moment) != Arrival::Duplicate).then_some(old.serial);
        }
        let mut new_flow = || {
            self.flows_begun += 1;
            Flow::new(self.flows_begun, packet, moment)
        };
        let flow = self.flows.entry(route).or_insert_with(&mut new_flow);
        match flow.note(packet, moment) {
            Arrival::New => {}
            Arrival::Duplicate => return None,
            Arrival::Restart => {
                self.replaced.insert(route, std::mem::replace(flow, new_flow()));
                flow.note(packet, moment);
            }
        }
        Some(flow.serial)
    }

    /// Returns the client whose login this packet answers. A handover to another server has the
    /// same offer and reply, but is no login.
    fn follow_handshake(&mut self, route: Route, packet: &Packet) -> Option<SocketAddrV4> {
        if packet.has(LOGIN_REQUEST) {
            self.logging_in.insert(route.from);
        } else if packet.has(WORLD_LOGIN) {
            self.logging_in.remove(&route.from);
        }
        let cookie = packet.cookie?;
        // A connection uses two server ports: the offer comes from the lower, and the reply goes
        // to the higher.
        let (client, server, other_port) = if packet.has(CONNECT_OFFER) {
            (route.to, route.from, route.from.port().wrapping_add(1))
        } else {
            (route.from, route.to, route.to.port().wrapping_sub(1))
        };
        let asked = self.logging_in.remove(&client);
        if !self.cookies.insert((client, cookie)) {
            return None;
        }
        for server in [server, SocketAddrV4::new(*server.ip(), other_port)] {
            let route = Route { from: server, to: client };
            for route in [route, route.reversed()] {
                self.replaced.extend(self.flows.remove_entry(&route));
            }
        }
        asked.then_some(client)
    }

    pub(super) fn finish(&mut self, damage: &mut Damage) {
        self.reassembly.give_up(damage, |_| true);
    }

    pub(super) fn has_traffic(&self) -> bool {
        self.flows_begun > 0 || !self.cookies.is_empty()
    }

    /// The last packet to or from a client, of any kind.
    pub(super) fn last_heard(&self, client: SocketAddrV4) -> Option<PacketMoment> {
        let own = self.flows.iter().filter(|(route, _)| route.from == client || route.to == client);
        own.map(|(_, flow)| flow.last).max_by_key(|moment| moment.offset)
    }
}
