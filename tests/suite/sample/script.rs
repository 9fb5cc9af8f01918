//! Writes `traces/session.pcap`: half a minute in the sample's town.
//!
//! The player opens a house's two doors, drops a flask, shoots at the wall, walks round to another
//! house and is teleported to the dungeon. A tenth of the flood cases stand about as fixtures.

use std::f32::consts::FRAC_1_SQRT_2;

use floodmark_physics::dat::Archive;
use floodmark_physics::event::Spawn;
use floodmark_physics::id::{ObjectId, State};
use floodmark_physics::world::World;

use crate::answers::Answers;
use crate::support::bytes::bytes;
use crate::support::cases;
use crate::support::packets::*;

pub const FRONT_DOOR: u32 = 0x7A9B_4001;
pub const INNER_DOOR: u32 = 0x7A9B_4002;
pub const FLASK: u32 = 0x8000_0001;
pub const ARROW: u32 = 0x8000_0002;
pub const TOWNSMAN: u32 = 0x8000_0003;
const FIRST_FIXTURE: u32 = 0x7000_0000;

/// The origin of a human who stands in the street, and of one on the first house's floor.
const STREET: f32 = 94.005;
pub const FLOOR: f32 = 94.025;
const SHUT: u32 = 0x1_0008;
const OPEN: u32 = 0x1_000C;
const FIXED_DOOR: u32 = 0x1014;

/// A cell of the town's landblock by its low half, and an origin.
type Spot = (u16, [f32; 3]);

const START: Spot = (0x25, [100.0, 100.0, STREET]);
const DOORSTEP: Spot = (0x1D, [92.5, 101.6, STREET]);
const HALL: Spot = (0x12B, [88.0, 101.6, FLOOR]);
const AT_INNER_DOOR: Spot = (0x12B, [84.8, 105.0, FLOOR]);
const BACK_ROOM: Spot = (0x12D, [84.8, 109.0, FLOOR]);
/// Its second leg brushes past the townsman.
const TO_THE_NEXT_HOUSE: [Spot; 13] = [
    (0x1D, [93.5, 107.0, STREET]),
    (0x1D, [93.5, 112.0, STREET]),
    (0x1D, [93.0, 117.0, STREET]),
    (0x1D, [88.0, 118.0, STREET]),
    (0x1D, [83.0, 118.0, STREET]),
    (0x1D, [78.0, 117.0, STREET]),
    (0x1D, [73.0, 116.0, STREET]),
    (0x15, [68.0, 115.0, STREET]),
    (0x15, [63.0, 116.0, STREET]),
    (0x15, [58.0, 119.0, STREET]),
    (0x16, [55.0, 122.0, STREET]),
    (0x16, [55.5, 125.0, STREET]),
    (0x114, [59.0, 127.4, STREET]),
];

pub fn capture() -> Vec<u8> {
    let (in_dungeon, on_land): (Vec<_>, Vec<_>) =
        fixtures().into_iter().partition(|thing| thing.cell >> 16 == 0x01D9);
    let mut script = Script { recording: Recording::default(), stamp: 5 };
    script.log_in(&on_land);
    script.visit_the_house();
    script.shoot_at_the_wall();
    script.walk(&TO_THE_NEXT_HOUSE);
    script.rearrange(&on_land);
    script.teleport(&in_dungeon);
    script.recording.file()
}

struct Script {
    recording: Recording,
    /// One count serves every stamp, since each need only rise.
    stamp: u16,
}

impl Script {
    fn log_in(&mut self, fixtures: &[Thing]) {
        let door = Thing { name: "Door", state: SHUT, flags: FIXED_DOOR, ..Thing::of(0) };
        let front_door = Thing {
            id: FRONT_DOOR,
            setup: 0x0200_0005,
            motion_table: Some(0x0900_0001),
            body: Some(forward(OFF)),
            rotation: [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2],
            ..at((0x12A, [90.0, 101.6, FLOOR]), door.clone())
        };
        let inner_door =
            Thing { id: INNER_DOOR, setup: 0x0200_0115, ..at((0x12C, [84.8, 106.6, FLOOR]), door) };
        let player = Thing { name: "Wanderer", ..Thing::person(PLAYER, cell(START), START.1) };
        let townsman = Thing::person(TOWNSMAN, 0xA9B4_0025, [97.0, 109.0, STREET]);
        let townsman = Thing { name: "Townsman", flags: 0x14, ..townsman };
        self.send(bytes![0xF746, PLAYER]);
        self.recording.play([player, front_door, inner_door, townsman].map(|thing| thing.bytes()));
        self.recording.play(fixtures.iter().map(Thing::bytes));
    }

    fn visit_the_house(&mut self) {
        self.walk(&[START, (0x25, [96.5, 101.0, STREET]), DOORSTEP]);
        // The server sends no state for this door: its animation alone makes it Ethereal.
        self.swing(ON);
        self.walk(&[DOORSTEP, HALL, AT_INNER_DOOR]);
        self.set_state(INNER_DOOR, OPEN);
        self.walk(&[BACK_ROOM]);

        let flask =
            Thing { name: "Flask", setup: 0x0200_0003, scale: Some(0.25), ..Thing::of(FLASK) };
        self.send(Thing { cell: 0, state: 0x414, ..flask }.bytes());
        self.put(FLASK, (0x12D, [85.8, 109.5, FLOOR + 1.2]), false);
        self.recording.wait(2);

        self.walk(&[BACK_ROOM, AT_INNER_DOOR]);
        self.set_state(INNER_DOOR, SHUT);
        self.put(TOWNSMAN, (0x1D, [94.3, 109.0, STREET]), true);
        self.walk(&[HALL, DOORSTEP]);
        self.swing(OFF);
    }

    fn shoot_at_the_wall(&mut self) {
        let arrow = Thing {
            name: "Arrow",
            setup: 0x0200_0003,
            scale: Some(0.25),
            state: 0x2_0748,
            velocity: Some([-20.0, 0.0, 1.0]),
            ..at((0x25, [97.0, 107.0, 95.5]), Thing::of(ARROW))
        };
        self.send(arrow.bytes());
        self.recording.wait(2);
        self.send(delete(ARROW));
        self.walk(&[DOORSTEP]);
    }

    /// Of each ten fixtures, one takes the place of another, one is picked up, one is deleted and
    /// one has a part swapped.
    fn rearrange(&mut self, fixtures: &[Thing]) {
        for [moved, taken, deleted, swapped, ..] in fixtures.as_chunks::<10>().0 {
            let stamp = self.next_stamp();
            let place = bytes![deleted.cell, deleted.origin, deleted.rotation];
            self.recording.wait_millis(100).play([
                bytes![0xF74A, taken.id, 5_u16, stamp],
                delete(deleted.id),
                position_at(moved.id, place, true, [stamp, 5, 5]),
                // Part 0 becomes GfxObj 0x01000054, a door's slab.
                bytes![0xF625, swapped.id, [0x11_u8, 0, 0, 1, 0, 0x54, 0, 0], 5_u16, stamp],
            ]);
        }
    }

    fn teleport(&mut self, fixtures: &[Thing]) {
        let (stamp, arrival) = (self.next_stamp(), pose_at(0x01D9_01B4, [20.0, -4.8, 0.005]));
        self.recording.wait(1).play([bytes![0xF751, stamp, 0_u16]]);
        self.send(position_at(PLAYER, arrival, true, [stamp, stamp, 5]));
        self.recording.play(fixtures.iter().map(Thing::bytes)).wait(1).play([idle()]);
    }

    /// A report each second, which the server repeats.
    fn walk(&mut self, spots: &[Spot]) {
        for &spot in spots {
            self.recording.wait(1).play([report_at(pose_at(cell(spot), spot.1), true)]);
            self.put(PLAYER, spot, true);
        }
    }

    fn put(&mut self, id: u32, spot: Spot, contact: bool) {
        let stamp = self.next_stamp();
        self.send(position_at(id, pose_at(cell(spot), spot.1), contact, [stamp, 5, 5]));
    }

    fn swing(&mut self, command: u16) {
        let stamp = self.next_stamp();
        self.send(movement(FRONT_DOOR, [stamp, 5], forward(command)));
    }

    fn set_state(&mut self, id: u32, state: u32) {
        let stamp = self.next_stamp();
        self.send(bytes![0xF74B, id, state, 5_u16, stamp]);
    }

    fn send(&mut self, message: Vec<u8>) {
        self.recording.play([message]);
    }

    fn next_stamp(&mut self) -> u16 {
        self.stamp += 1;
        self.stamp
    }
}

fn cell((low_half, _): Spot) -> u32 {
    0xA9B4_0000 | u32::from(low_half)
}

fn at(spot: Spot, thing: Thing) -> Thing {
    Thing { cell: cell(spot), origin: spot.1, ..thing }
}

/// None stands in the part of the town where the player walks.
fn fixtures() -> Vec<Thing> {
    let world = World::new(Archive::sample());
    let fixture = |(n, case)| {
        let Spawn { id, setup, place, rotation, scale, .. } =
            cases::spawn(case, ObjectId(FIRST_FIXTURE + n));
        let place = place.unwrap();
        let has_bsp = world.model(setup).unwrap().unwrap().has_bsp_part();
        let is_in_the_way = place.cell.0 >> 16 == 0xA9B4 && place.origin.y > 72.0;
        (!is_in_the_way).then(|| Thing {
            name: "Fixture",
            setup: setup.0,
            scale: Some(scale),
            state: State(0x408).with(State::HAS_PHYSICS_BSP, has_bsp).0,
            cell: place.cell.0,
            origin: place.origin.to_array(),
            rotation: rotation.to_array(),
            flags: 0x14,
            ..Thing::of(id.0)
        })
    };
    (1..).zip(&Answers::small().lines("floods")).step_by(10).filter_map(fixture).collect()
}
