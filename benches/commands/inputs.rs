//! Large traces, made from the case files of a synthetic world.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

pub struct Cases {
    pub floods: Vec<Value>,
    pub moves: Vec<Value>,
    scene: Vec<Value>,
}

fn id(number: usize) -> String {
    format!("0x{:08X}", 0x6000_0000 + number)
}

/// An event with some fields of a case.
fn event(kind: &str, id: &str, case: &Value, fields: &[&str]) -> String {
    let fields: String =
        fields.iter().map(|field| format!(",\"{field}\":{}", case[field])).collect();
    format!("{{\"ev\":\"{kind}\",\"id\":\"{id}\"{fields}}}")
}

fn spawn(id: &str, case: &Value) -> String {
    event("spawn", id, case, &["setup", "cell", "origin", "rotation", "scale"])
}

pub fn write(path: &Path, lines: impl Iterator<Item = String>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut out = BufWriter::new(File::create(path).unwrap());
    lines.for_each(|line| writeln!(out, "{line}").unwrap());
    out.flush().unwrap();
}

impl Cases {
    pub fn read(world: &Path) -> Self {
        let read = |name: &str| {
            let text = std::fs::read_to_string(world.join(name)).unwrap();
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        };
        Self {
            floods: read("floods.jsonl"),
            moves: read("moves.jsonl"),
            scene: read("scene.jsonl"),
        }
    }

    /// Spawns, then positions. Each owner goes from case to case, so nearly every event changes
    /// its cells; or with `stays`, turns on the spot.
    pub fn positions(
        &self,
        owners: usize,
        events: usize,
        stays: bool,
    ) -> impl Iterator<Item = String> {
        let case = move |n: usize| &self.floods[n % self.floods.len()];
        let spawns = (0..owners).map(move |n| spawn(&id(n), case(n)));
        spawns.chain((0..events).map(move |n| {
            let case = case(if stays { n % owners } else { n + n / owners + 1 });
            event("position", &id(n % owners), case, &["cell", "origin", "rotation"])
        }))
    }

    /// Owners that all stand, and are moved, in one cell.
    pub fn crowd(&self, owners: usize) -> impl Iterator<Item = String> {
        let case = &self.floods[1];
        let position = move |n| event("position", &id(n * 7 % owners), case, &["cell", "origin"]);
        (0..owners).map(move |n| spawn(&id(n), case)).chain((0..200 * owners).map(position))
    }

    /// The scene, then the move cases over and over, by one mover for each Setup.
    pub fn moves(&self, events: usize) -> impl Iterator<Item = String> {
        let mover = |case: &Value| case["setup"].as_str().unwrap().replace("0x02", "0x50");
        let scene = self.scene.iter().map(|object| spawn(object["id"].as_str().unwrap(), object));
        let movers: std::collections::BTreeMap<_, _> =
            self.moves.iter().map(|case| (mover(case), case)).collect();
        let movers = movers.into_iter().map(|(id, case)| event("spawn", &id, case, &["setup"]));
        scene.chain(movers).chain(self.moves.iter().cycle().take(events).map(move |case| {
            let from = ["cell", "origin", "rotation", "contact", "on_walkable", "sliding"];
            let from: serde_json::Map<_, _> =
                from.map(|field| (field.to_owned(), case[field].clone())).into_iter().collect();
            let step =
                json!({"target": case["target"], "velocity": case["velocity"], "from": from});
            event("move", &mover(case), &step, &["target", "velocity", "from"])
        }))
    }
}
