//! A link-layer frame to the UDP datagram in it. The game uses only UDP over IPv4.

use std::net::SocketAddrV4;

use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Route {
    pub from: SocketAddrV4,
    pub to: SocketAddrV4,
}

impl Route {
    pub(super) fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }
}

pub(super) struct Datagram<'a> {
    pub route: Route,
    pub payload: &'a [u8],
}

pub(super) struct UnknownLink;

/// `None` for other traffic. The slicing is lax, since the in-client logger writes an IP length
/// of 0.
pub(super) fn datagram(link_type: u16, frame: &[u8]) -> Result<Option<Datagram<'_>>, UnknownLink> {
    let cooked = |protocol_at: usize, header: usize| {
        let payload = frame.get(header..)?;
        let protocol = u16::from_be_bytes([frame[protocol_at], frame[protocol_at + 1]]);
        Some(LaxSlicedPacket::from_ether_type(EtherType(protocol), payload))
    };
    let sliced = match (link_type, frame) {
        (1, _) => LaxSlicedPacket::from_ethernet(frame).ok(),
        // Loopback: an address family in either byte order.
        (0 | 108, [2, 0, 0, 0, ip @ ..] | [0, 0, 0, 2, ip @ ..]) | (12 | 14 | 101 | 228, ip) => {
            LaxSlicedPacket::from_ip(ip).ok()
        }
        (0 | 108, _) => None,
        // The two forms of Linux's "any" device.
        (113, _) => cooked(14, 16),
        (276, _) => cooked(0, 20),
        _ => return Err(UnknownLink),
    };
    let Some(LaxSlicedPacket {
        net: Some(LaxNetSlice::Ipv4(ip)),
        transport: Some(TransportSlice::Udp(udp)),
        ..
    }) = sliced
    else {
        return Ok(None);
    };
    let route = Route {
        from: SocketAddrV4::new(ip.header().source_addr(), udp.source_port()),
        to: SocketAddrV4::new(ip.header().destination_addr(), udp.destination_port()),
    };
    Ok(Some(Datagram { route, payload: udp.payload() }))
}
