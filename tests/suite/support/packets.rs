//! Packet captures built byte by byte, without any of the readers' code.

use floodmark::capture::{self, Item, Notes, Options};
use floodmark_physics::event::Event;

use super::bytes::{aligned, bytes};

pub const PLAYER: u32 = 0x5000_0001;
pub const TOWN: u32 = 0xA9B4_0001;
/// The server's port, then the client's.
pub const DOWN: [u16; 2] = [9001, 50_000];
pub const UP: [u16; 2] = [50_000, 9000];
/// A door's forward commands: open and shut.
pub const ON: u16 = 0x0B;
pub const OFF: u16 = 0x0C;

pub fn read_with(file: &[u8], options: &Options) -> anyhow::Result<(Vec<Event>, Notes)> {
    let mut events = Vec::new();
    let notes = capture::read_from(file, options, &mut |item| {
        if let Item::Event(entry) = item {
            events.push(entry.event);
        }
        Ok(())
    })?;
    Ok((events, notes))
}

pub fn read(file: &[u8]) -> (Vec<Event>, Notes) {
    read_with(file, &Options::default()).unwrap()
}

pub fn refusal(file: &[u8]) -> String {
    format!("{:#}", read_with(file, &Options::default()).unwrap_err())
}

/// Each event in a word or two, with the low byte of its object's id and its x.
pub fn story(events: &[Event]) -> String {
    let tell = |event: &Event| {
        let debug = format!("{event:?}").to_lowercase();
        let id = event.object().map(|id| format!(" {}", id.0 & 0xFF)).unwrap_or_default();
        let x = event.place().map(|place| format!("@{}", place.origin.x)).unwrap_or_default();
        format!("{}{id}{x}", debug.split('(').next().unwrap())
    };
    events.iter().map(tell).collect::<Vec<_>>().join(", ")
}

/// A pcap file of raw IP packets.
#[derive(Default)]
pub struct Recording {
    /// Each with its time in milliseconds.
    pub packets: Vec<(u32, Vec<u8>)>,
    pub millis: u32,
    pub number: u32,
}

impl Recording {
    pub fn of(messages: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let mut recording = Self::default();
        recording.play(messages);
        recording
    }

    /// Each in a packet of its own, from the side that sends such messages.
    pub fn play(&mut self, messages: impl IntoIterator<Item = Vec<u8>>) -> &mut Self {
        for message in messages {
            self.send(if message.starts_with(&[0xB1, 0xF7]) { UP } else { DOWN }, message);
        }
        self
    }

    pub fn send(&mut self, ports: [u16; 2], message: Vec<u8>) -> &mut Self {
        self.number += 1;
        self.packet(ports, self.number + 1, 0x6, fragment([self.number, 0], 0, 1, &message))
    }

    pub fn packet(&mut self, ports: [u16; 2], number: u32, flags: u32, body: Vec<u8>) -> &mut Self {
        let payload = bytes![number, flags, 0, 0, body.len() as u16, 0_u16, body];
        let udp = [ports[0], ports[1], payload.len() as u16 + 8, 0].map(u16::to_be_bytes);
        // The length is 0, as the in-client logger writes it.
        let ip = [0x45_u8, 0, 0, 0, 0, 0, 0, 0, 64, 17, 0, 0, 127, 0, 0, 1, 127, 0, 0, 1];
        self.packets.push((self.millis, bytes![ip, udp, payload]));
        self
    }

    pub fn offer(&mut self, port: u16, cookie: u32) -> &mut Self {
        self.packet([port, UP[0]], 0, 0x4_0000, bytes![0, 0, cookie, [0; 5]])
    }

    pub fn wait(&mut self, seconds: u32) -> &mut Self {
        self.wait_millis(1000 * seconds)
    }

    pub fn wait_millis(&mut self, millis: u32) -> &mut Self {
        self.millis += millis;
        self
    }

    pub fn file(&self) -> Vec<u8> {
        self.framed(101, &[])
    }

    pub fn framed(&self, link_type: u32, link_header: &[u8]) -> Vec<u8> {
        let mut file = bytes![0xA1B2_C3D4_u32, 2_u16, 4_u16, 0, 0, 65_535, link_type];
        for (millis, packet) in &self.packets {
            let frame = [link_header, packet].concat();
            file.extend(bytes![
                millis / 1000,
                millis % 1000 * 1000,
                frame.len(),
                frame.len(),
                frame
            ]);
        }
        file
    }

    pub fn story(&self) -> String {
        story(&read(&self.file()).0)
    }
}

pub fn fragment(id: [u32; 2], index: u16, count: u16, data: &[u8]) -> Vec<u8> {
    bytes![id, count, data.len() as u16 + 16, index, 10_u16, data.to_vec()]
}

pub fn pose(cell: u32, x: f32) -> Vec<u8> {
    pose_at(cell, [x, 12.0, 94.0])
}

pub fn pose_at(cell: u32, origin: [f32; 3]) -> Vec<u8> {
    bytes![cell, origin, 1.0, 0.0, 0.0, 0.0]
}

/// A CreateObject.
#[derive(Clone, Copy)]
pub struct Create {
    pub opcode: u32,
    pub id: u32,
    pub cell: u32,
    pub x: f32,
    pub scale: f32,
    pub parent: Option<u32>,
    pub instance: u16,
    /// For position, state and appearance.
    pub stamp: u16,
}

impl Create {
    pub fn of(id: u32) -> Self {
        let (opcode, cell) = (0xF745, TOWN);
        Self { opcode, id, cell, x: 10.0, scale: 1.0, parent: None, instance: 5, stamp: 5 }
    }

    pub fn bytes(self) -> Vec<u8> {
        let Self { opcode, id, cell, x, scale, parent, instance, stamp } = self;
        let present = 0x8081 | parent.map_or(0, |_| 0x20);
        let physics = bytes![present, 0x408, pose(cell, x), 0x0200_0123, parent.map(|id| (id, 1))];
        let stamps = [stamp, 0, stamp, 0, 5, 0, 5, stamp, instance, 0];
        bytes![opcode, id, 0x11, physics, scale, stamps, 0, "Door", 1_u16, 1_u16, 0x10, 0x28]
    }
}

/// A CreateObject with any of the fields that physics reads. Every stamp is 5.
#[derive(Clone)]
pub struct Thing {
    pub id: u32,
    pub name: &'static str,
    pub setup: u32,
    pub scale: Option<f32>,
    pub state: u32,
    pub cell: u32,
    pub origin: [f32; 3],
    pub rotation: [f32; 4],
    pub body: Option<Vec<u8>>,
    pub motion_table: Option<u32>,
    pub friction: Option<f32>,
    pub elasticity: Option<f32>,
    pub velocity: Option<[f32; 3]>,
    pub omega: Option<[f32; 3]>,
    pub stamp: u16,
    pub header_fields: u32,
    pub class: u16,
    pub item_type: u32,
    pub flags: u32,
}

impl Thing {
    /// An item with no Gravity, at x = 10 in the town.
    pub fn of(id: u32) -> Self {
        Self {
            id,
            name: "Thing",
            setup: 0x0200_0002,
            scale: None,
            state: 0x14,
            cell: TOWN,
            origin: [10.0, 12.0, 94.0],
            rotation: [1.0, 0.0, 0.0, 0.0],
            body: None,
            motion_table: None,
            friction: None,
            elasticity: None,
            velocity: None,
            omega: None,
            stamp: 5,
            header_fields: 0,
            class: 1,
            item_type: 0x80,
            flags: 0x10,
        }
    }

    pub fn person(id: u32, cell: u32, origin: [f32; 3]) -> Self {
        let (setup, state) = (0x0200_0001, 0x40_0408);
        Self { setup, state, cell, origin, item_type: 0x10, flags: 0x1C, ..Self::of(id) }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let bits = [
            (0x1_0000, self.body.is_some()),
            (0x2, self.motion_table.is_some()),
            (0x80, self.scale.is_some()),
            (0x100, self.friction.is_some()),
            (0x200, self.elasticity.is_some()),
            (0x4, self.velocity.is_some()),
            (0x10, self.omega.is_some()),
        ];
        // Translucency and acceleration lie among the fields that are read.
        let present = 0x4_8009 | bits.iter().filter(|bit| bit.1).map(|bit| bit.0).sum::<u32>();
        let body = self.body.as_ref().map(|body| bytes![body.len(), *body, 0]);
        let pose = bytes![self.cell, self.origin, self.rotation, self.motion_table, self.setup];
        let dynamics = bytes![
            self.scale,
            self.friction,
            self.elasticity,
            0.75,
            self.velocity,
            [7.0; 3],
            self.omega
        ];
        let s = self.stamp;
        let physics =
            bytes![present, self.state, body, pose, dynamics, [s, s, s, s, 5, 5, 5, 5, 5, 0]];
        let header =
            bytes![self.header_fields, self.name, self.class, 1_u16, self.item_type, self.flags];
        bytes![0xF745, self.id, 0x11, physics, header]
    }
}

/// A movement body of kind 0, out of combat, with this forward command.
pub fn forward(command: u16) -> Vec<u8> {
    bytes![0_u16, 0x3D_u16, 3, 0x3D_u16, command]
}

/// The stamps are movement and server control.
pub fn movement(id: u32, stamps: [u16; 2], body: Vec<u8>) -> Vec<u8> {
    bytes![0xF74C, id, 5_u16, stamps, 0_u16, body]
}

pub fn vector(id: u32, velocity: [f32; 3], omega: [f32; 3], stamp: u16) -> Vec<u8> {
    bytes![0xF74E, id, velocity, omega, 5_u16, stamp]
}

/// A message that changes nothing, to show that the recording goes on.
pub fn idle() -> Vec<u8> {
    bytes![0xF7B0, PLAYER, 1]
}

pub fn create(id: u32) -> Vec<u8> {
    Create::of(id).bytes()
}

pub fn login() -> [Vec<u8>; 2] {
    [bytes![0xF746, PLAYER], create(PLAYER)]
}

pub fn state(id: u32, instance: u16, stamp: u16) -> Vec<u8> {
    bytes![0xF74B, id, 0x40C, instance, stamp]
}

pub fn delete(id: u32) -> Vec<u8> {
    bytes![0xF747, id, 5_u16, 0_u16]
}

/// The stamps are position, teleport and force position.
pub fn position(id: u32, x: f32, contact: bool, stamps: [u16; 3]) -> Vec<u8> {
    position_at(id, pose(TOWN, x), contact, stamps)
}

pub fn position_at(id: u32, pose: Vec<u8>, contact: bool, stamps: [u16; 3]) -> Vec<u8> {
    bytes![0xF748, id, u32::from(contact) * 4, pose, 5_u16, stamps]
}

pub fn report(cell: u32, x: f32, contact: bool) -> Vec<u8> {
    report_at(pose(cell, x), contact)
}

pub fn report_at(pose: Vec<u8>, contact: bool) -> Vec<u8> {
    aligned(bytes![0xF7B1, 1, 0xF753, pose, [5_u16, 0, 5, 5], u8::from(contact)])
}
