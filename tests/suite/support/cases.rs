//! The case files of a synthetic world, as events. The benchmarks use this too.

use std::path::Path;

use floodmark_physics::event::{Contact, ContactState, Event, Move, Place, Spawn, Start};
use floodmark_physics::geometry::{Plane, Rotation, Vec3};
use floodmark_physics::id::{LandblockId, ObjectId, State};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An id that no scene object has.
pub const ALONE: ObjectId = ObjectId(0x5000_0001);
/// EdgeSlide, Gravity and ReportCollisions.
const MOVER_STATE: State = State(0x0040_0408);

fn field<T: DeserializeOwned>(line: &Value, name: &str) -> T {
    T::deserialize(&line[name]).unwrap_or_else(|error| panic!("{name} in {line}: {error}"))
}

fn vector(line: &Value, name: &str) -> Vec3 {
    field::<[f32; 3]>(line, name).into()
}

fn rotation(line: &Value) -> Rotation {
    field::<[f32; 4]>(line, "rotation").into()
}

fn place(line: &Value) -> Place {
    Place { cell: field(line, "cell"), origin: vector(line, "origin") }
}

/// A load of each landblock of the world in a folder.
pub fn loads(folder: &Path) -> Vec<Event> {
    let world: Value =
        serde_json::from_slice(&std::fs::read(folder.join("world.json")).unwrap()).unwrap();
    field::<Vec<LandblockId>>(&world, "landblocks").into_iter().map(Event::Load).collect()
}

/// A flood case or a scene object.
pub fn spawn(line: &Value, id: ObjectId) -> Spawn {
    Spawn {
        rotation: rotation(line),
        scale: field(line, "scale"),
        state: field(line, "state"),
        ..Spawn::new(id, field(line, "setup"), Some(place(line)))
    }
}

/// The mover of a move case, listed in no cell.
pub fn mover(line: &Value, id: ObjectId) -> Spawn {
    Spawn { place: None, state: Some(MOVER_STATE), ..spawn(line, id) }
}

pub fn step(line: &Value, id: ObjectId) -> Move {
    let contact =
        Some(&line["contact"]).filter(|contact| !contact.is_null()).map(|contact| Contact {
            plane: Plane { normal: vector(contact, "normal"), d: field(contact, "d") },
            cell: field(contact, "cell"),
            water: field(contact, "water"),
        });
    let sliding = field::<Option<[f32; 3]>>(line, "sliding").map(Vec3::from);
    let footing =
        ContactState { contact, on_walkable: field(line, "on_walkable"), sliding, stall: 0 };
    Move {
        velocity: vector(line, "velocity"),
        from: Some(Start { place: place(line), rotation: Some(rotation(line)), footing }),
        ..Move::new(id, vector(line, "target"))
    }
}
