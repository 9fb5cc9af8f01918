//! The reference answers of the synthetic worlds: floods, statics, rule sets, moves and leaps.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use floodmark_physics::event::Event;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, Shape, StepKind};
use floodmark_physics::world::World;
use floodmark_physics::{Answer, Owner, Rules, Simulation, Space};
use serde_json::{Value, json};

use crate::support::cases::{self, ALONE};

/// Metres. Shapes are copied from the records, so they differ by rounding at most.
const SHAPE_TOLERANCE: f64 = 1e-4;
const ORIGIN_TOLERANCE: f64 = 0.001;
const NORMAL_TOLERANCE: f64 = 0.002;

/// A folder of cases and their answers.
pub struct Answers {
    pub folder: PathBuf,
    pub is_compressed: bool,
}

/// Whose answers they are: the rule set that must give them, and the folder that holds them.
#[derive(Clone, Copy)]
pub struct Source(Rules, &'static str);

pub const RETAIL: Source = Source(Rules::RETAIL, "");
const ACE: Source = Source(Rules::ACE, "ace/");

impl Answers {
    /// Those of the sample world.
    pub fn small() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/small");
        Self { folder, is_compressed: true }
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        let read = |ending| fs::read(self.folder.join(format!("{name}.{ending}"))).unwrap();
        match self.is_compressed {
            true => zstd::decode_all(&read("jsonl.zst")[..]).unwrap(),
            false => read("jsonl"),
        }
    }

    pub fn lines(&self, name: &str) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.bytes(name))
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    /// Each case that has an answer, with that answer.
    fn answered(&self, cases: &str, answers: &str) -> Vec<(Value, Value)> {
        let by_case = |line: Value| Some((line["case"].as_u64()?, line));
        let mut cases: BTreeMap<_, _> = self.lines(cases).into_iter().filter_map(by_case).collect();
        let answers = self.lines(answers).into_iter().filter_map(by_case);
        answers.map(|(case, answer)| (cases.remove(&case).unwrap(), answer)).collect()
    }

    fn loaded<'w>(&self, world: &'w World, rules: Rules) -> Simulation<'w> {
        let mut core = Simulation::new(world, rules);
        for load in cases::loads(&self.folder) {
            core.perform(&load).unwrap();
        }
        core
    }
}

/// Whether every field of `expected` is in `actual`, with numbers within `tolerance`.
fn agrees(actual: &Value, expected: &Value, tolerance: f64) -> bool {
    match (actual, expected) {
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() <= tolerance
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b, tolerance))
        }
        (Value::Object(a), Value::Object(b)) => b.iter().all(|(key, b)| {
            let is_normal = ["normal", "sliding", "collision_normal"].contains(&key.as_str());
            a.get(key)
                .is_some_and(|a| agrees(a, b, if is_normal { NORMAL_TOLERANCE } else { tolerance }))
        }),
        _ => actual == expected,
    }
}

#[track_caller]
fn assert_all_agree(
    pairs: impl IntoIterator<Item = (Value, Value)>,
    tolerance: f64,
    at_least: usize,
) {
    let (mut count, mut misses) = (0, Vec::new());
    for (actual, expected) in pairs {
        count += 1;
        if !agrees(&actual, &expected, tolerance) {
            misses.push(format!("expected {expected}\n     got {actual}"));
        }
    }
    assert!(
        misses.is_empty(),
        "{} of {count} differ:\n{}",
        misses.len(),
        misses[..misses.len().min(8)].join("\n")
    );
    assert!(count >= at_least, "only {count} answers");
}

fn spell_shape(shape: &Shape) -> Value {
    match shape {
        Shape::Bsp(bsp) => {
            json!({"kind": "bsp", "model": bsp.model, "origin": bsp.origin.to_array(),
            "radius": bsp.bounds.radius, "centre": bsp.bounds.centre.to_array()})
        }
        Shape::Cylinder(cylinder) => json!({"kind": "cylinder", "origin": cylinder.base.to_array(),
            "radius": cylinder.radius, "height": cylinder.height}),
        Shape::Sphere(sphere) => {
            json!({"kind": "sphere", "origin": sphere.centre.to_array(), "radius": sphere.radius})
        }
    }
}

/// A static's cells are ascending, a live object's in the order of the walk.
fn spell_owner(space: &Space, owner: &Owner) -> Value {
    let mut cells: Vec<_> = space.cells(owner.key).collect();
    if !owner.key.is_live() {
        cells.sort();
    }
    json!({"key": owner.key, "model": owner.part_array.model.id, "cell": owner.cell,
        "origin": owner.frame.origin.to_array(), "rotation": owner.frame.rotation().to_array(),
        "scale": owner.part_array.scale, "route": owner.collision.route.name(), "cells": cells,
        "shapes": owner.collision.shapes.iter().map(spell_shape).collect::<Vec<_>>()})
}

fn check_floods(core: &mut Simulation, cases: Vec<(Value, Value)>, at_least: usize) {
    let flood = |(case, expected): (Value, Value)| {
        core.perform(&cases::spawn(&case, ALONE).into()).unwrap();
        let mut actual = spell_owner(&core.space, core.space.owner(ALONE.into()).unwrap());
        actual["case"] = case["case"].clone();
        (actual, expected)
    };
    assert_all_agree(cases.into_iter().map(flood), SHAPE_TOLERANCE, at_least);
}

fn check_statics(core: &Simulation, mut answers: Vec<Value>) {
    answers.retain(|line| line["key"].is_string());
    let count = core.space.owners().filter(|owner| !owner.key.is_live()).count();
    let expected_count = answers.len();
    let look_up = |expected: Value| {
        let key: OwnerKey = expected["key"].as_str().unwrap().parse().unwrap();
        let mut actual =
            core.space.owner(key).map_or(Value::Null, |owner| spell_owner(&core.space, owner));
        // q and −q are one rotation.
        if let (Some(ours), Some(theirs)) =
            (actual["rotation"].as_array(), expected["rotation"].as_array())
        {
            let number = |value: &Value| value.as_f64().unwrap();
            let sign =
                ours.iter().zip(theirs).map(|(a, b)| number(a) * number(b)).sum::<f64>().signum();
            actual["rotation"] = ours.iter().map(|part| sign * number(part)).collect();
        }
        (actual, expected)
    };
    assert_all_agree(answers.into_iter().map(look_up), SHAPE_TOLERANCE, 300);
    assert_eq!(count, expected_count, "there are statics that the answers lack");
}

pub fn check_floods_and_statics(
    world: &World,
    answers: &Answers,
    Source(rules, folder): Source,
    floods: usize,
) {
    let mut core = answers.loaded(world, rules);
    check_statics(&core, answers.lines(&format!("{folder}statics.expected")));
    check_floods(
        &mut core,
        answers.answered("floods", &format!("{folder}floods.expected")),
        floods,
    );
}

fn spell_moved(case: &Value, moved: &Moved) -> Value {
    let contact = moved.contact.map(|contact| {
        json!({"normal": contact.plane.normal.to_array(), "d": contact.plane.d, "cell": contact.cell,
            "water": contact.water})
    });
    let vector = |vector: Option<Vec3>| vector.map(|vector| vector.to_array());
    json!({"case": case["case"], "ok": moved.ok, "cell": moved.place.cell,
        "origin": moved.place.origin.to_array(), "contact": contact, "sliding": vector(moved.sliding),
        "collision_normal": vector(moved.collision_normal), "hit": moved.hit.to_vec()})
}

/// Measures the contact plane's `d` from the mover. ACE rotates by quaternion, and a rounding of
/// its normal becomes millimetres at the landblock's corner.
fn with_plane_at_mover(mut answer: Value) -> Value {
    if let Some(d) = answer["contact"]["d"].as_f64() {
        let along = |axis: usize| {
            answer["contact"]["normal"][axis].as_f64().unwrap()
                * answer["origin"][axis].as_f64().unwrap()
        };
        answer["contact"]["d"] = (d + (0..3).map(along).sum::<f64>()).into();
    }
    answer
}

pub fn check_moves(
    world: &World,
    answers: &Answers,
    Source(rules, folder): Source,
    kind: &str,
    at_least: usize,
) {
    let mut core = answers.loaded(world, rules);
    for object in answers.lines("scene") {
        let id: ObjectId = serde_json::from_value(object["id"].clone()).unwrap();
        core.perform(&cases::spawn(&object, id).into()).unwrap();
    }
    let resolve = |(case, expected): (Value, Value)| {
        core.perform(&cases::mover(&case, ALONE).into()).unwrap();
        let Ok(Some(Answer { kind: StepKind::Move, result: moved, .. })) =
            core.perform(&Event::from(cases::step(&case, ALONE)))
        else {
            panic!("no answer to {case}");
        };
        let pair = [spell_moved(&case, &moved), expected];
        if rules == Rules::ACE { pair.map(with_plane_at_mover) } else { pair }.into()
    };
    let cases = answers.answered(kind, &format!("{folder}{kind}.expected"));
    assert_all_agree(cases.into_iter().map(resolve), ORIGIN_TOLERANCE, at_least);
}

fn sample() -> World {
    World::new(floodmark_builder::sample::original())
}

#[test]
fn floods_and_statics_of_the_small_world() {
    check_floods_and_statics(&sample(), &Answers::small(), RETAIL, 2900);
}

#[test]
fn shapes_and_floods_under_each_rule_set() {
    let (world, answers) = (sample(), Answers::small());
    // ACE has answers of its own, below.
    for (name, rules) in Rules::SETS.into_iter().filter(|set| set.1 != Rules::ACE) {
        println!("{name}");
        let (mut core, file) = (answers.loaded(&world, rules), format!("rules/{name}"));
        check_statics(&core, answers.lines(&file));
        check_floods(&mut core, answers.answered("floods", &file), 3000);
    }
}

#[test]
fn moves_of_the_small_world() {
    check_moves(&sample(), &Answers::small(), RETAIL, "moves", 4900);
}

#[test]
fn leaps_of_the_small_world() {
    check_moves(&sample(), &Answers::small(), RETAIL, "leaps", 1900);
}

#[test]
fn aces_floods_and_statics() {
    check_floods_and_statics(&sample(), &Answers::small(), ACE, 2983);
}

#[test]
fn aces_moves() {
    check_moves(&sample(), &Answers::small(), ACE, "moves", 4931);
}

#[test]
fn aces_leaps() {
    check_moves(&sample(), &Answers::small(), ACE, "leaps", 1984);
}
