//! Small sessions for tests, one event or observation a line.

use floodmark_physics::event::{Event, Missing, Move, Place, Position, Prepared, Spawn};
use floodmark_physics::geometry::{Rotation, Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, ModelId};
use floodmark_physics::results::{Moved, Shape};

use super::{Recorder, Snapshot};
use crate::observation::{Fact, FloodSet, Inventory, Observation, Reports};

pub enum ScriptLine {
    Event(Prepared),
    Observation(Observation),
}

/// Each line is `AT VERB ID …`. Events: `spawn`, `missing`, `position`, `move`, `derived`, `turn`,
/// `mark`, `load` and `unload`. Facts: `cells` with low words, `spheres` with radii, `moved` with x
/// and the objects hit, `turned` with x and a heading, and `gone`.
pub fn lines(reports: Reports, script: &str) -> Vec<ScriptLine> {
    let start = ScriptLine::Observation(Observation::Start { build: "test".to_owned(), reports });
    let body = script.split(['\n', ';']).filter(|text| !text.trim().is_empty()).map(line);
    std::iter::once(start).chain(body).collect()
}

pub fn record_of(reports: Reports, script: &str) -> Snapshot {
    let mut recorder = Recorder::default();
    for line in lines(reports, script) {
        match line {
            ScriptLine::Event(prepared) => recorder.event(&prepared),
            ScriptLine::Observation(observation) => recorder.observe(observation).unwrap(),
        }
    }
    recorder.finish()
}

pub fn record(script: &str) -> Snapshot {
    record_of(Reports::all(), script)
}

fn line(text: &str) -> ScriptLine {
    let words: Vec<_> = text.split_whitespace().collect();
    let [at, verb, id, rest @ ..] = &words[..] else { panic!("{text}") };
    let at = at.parse().unwrap();
    let missing = (*verb == "missing").then_some(Missing::Setup(ModelId::HUMAN));
    let event = |event| ScriptLine::Event(Prepared { at, time: None, event, missing });
    let fact =
        |fact| ScriptLine::Observation(Observation::Fact { at, owner: id.parse().unwrap(), fact });
    let cell = |low: &&str| CellId(0xA9B4_0000 + low.parse::<u32>().unwrap());
    let place = |x: f32| Place { cell: cell(&"1"), origin: vec3(x, 0.0, 0.0) };
    match *verb {
        "spawn" | "missing" => {
            let spawn = Spawn::new(id.parse().unwrap(), ModelId::HUMAN, None);
            event(Spawn { name: rest.first().map(|&name| name.to_owned()), ..spawn }.into())
        }
        "position" => event(Event::Position(Position {
            id: id.parse().unwrap(),
            place: place(0.0),
            rotation: None,
            placement: None,
            search: false,
        })),
        "move" | "derived" => {
            let step = Move::new(id.parse().unwrap(), Vec3::ZERO);
            event(Move { derived: *verb == "derived", ..step }.into())
        }
        "turn" => {
            let step = Move::new(id.parse().unwrap(), Vec3::ZERO);
            event(Move { rotation: Some(Rotation::facing(90.0, 0.0)), ..step }.into())
        }
        "mark" => event(Event::Mark((*id).to_owned())),
        "turned" => fact(Fact::Moved(Box::new(Moved {
            ok: true,
            place: place(rest[0].parse().unwrap()),
            rotation: Some(Rotation::facing(rest[1].parse().unwrap(), 0.0)),
            ..Moved::default()
        }))),
        "load" => event(Event::Load(id.parse().unwrap())),
        "unload" => event(Event::Unload(id.parse().unwrap())),
        "cells" => {
            fact(Fact::Cells(FloodSet { route: None, cells: rest.iter().map(cell).collect() }))
        }
        "spheres" => {
            let sphere = |r: &&str| Sphere { centre: Vec3::ZERO, radius: r.parse().unwrap() };
            let shapes = rest.iter().map(sphere).map(Shape::Sphere).collect();
            fact(Fact::Shapes(Inventory { model: ModelId::HUMAN, shapes }))
        }
        "moved" => fact(Fact::Moved(Box::new(Moved {
            ok: true,
            place: place(rest[0].parse().unwrap()),
            hit: rest[1..].iter().map(|id| id.parse().unwrap()).collect(),
            ..Moved::default()
        }))),
        "gone" => fact(Fact::Gone),
        _ => panic!("{text}"),
    }
}
