//! The reference answers to whole traces, in which state is carried along: walks and ticks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::answers::Answers;
use crate::support::project::Project;

/// How far apart the numbers of a field may be. Any other is a length, within a millimetre.
pub type Tolerances = [(&'static str, f64)];

const OF_WALKS: &Tolerances = &[("normal", 0.002), ("sliding", 0.002), ("collision_normal", 0.002)];
const OF_TICKS: &Tolerances = &[
    ("normal", 0.002),
    ("sliding", 0.002),
    ("collision_normal", 0.002),
    ("velocity", 0.002),
    ("d", 0.01),
];

pub fn lines(bytes: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap).collect()
}

/// What `floodmark replay` observes under retail.
pub fn replayed(trace: &Path, world: &str) -> Vec<Value> {
    let project = Project::with(&[]);
    let output = project.command("replay --format jsonl --world").arg(world).arg(trace).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    lines(&output.stdout)
}

/// Whether every field of `expected` is in `actual`.
pub fn agrees(field: &str, actual: &Value, expected: &Value, tolerances: &Tolerances) -> bool {
    let limit = tolerances.iter().find(|own| own.0 == field).map_or(0.001, |own| own.1);
    let is_near = |sign: f64, a: &Value, b: &Value| {
        a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (sign * a - b).abs() <= limit)
    };
    match (actual, expected) {
        (Value::Array(a), Value::Array(b)) if a.len() != b.len() => false,
        (Value::Array(a), Value::Array(b)) if field == "rotation" => {
            [1.0, -1.0].into_iter().any(|sign| a.iter().zip(b).all(|(a, b)| is_near(sign, a, b)))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.iter().zip(b).all(|(a, b)| agrees(field, a, b, tolerances))
        }
        (Value::Object(a), Value::Object(b)) => {
            b.iter().all(|(key, b)| a.get(key).is_some_and(|a| agrees(key, a, b, tolerances)))
        }
        (Value::Number(_), Value::Number(_)) => is_near(1.0, actual, expected),
        _ => actual == expected,
    }
}

/// The lines of these kinds about live objects, by event, kind and object.
fn keyed(lines: Vec<Value>, kinds: &[&str]) -> BTreeMap<(u64, String, String), Value> {
    let entry = |line: Value| {
        let (kind, id) = (line["obs"].as_str()?.to_owned(), line["id"].as_str()?.to_owned());
        let is_wanted = kinds.contains(&kind.as_str()) && !id.contains('#');
        is_wanted.then_some(((line["at"].as_u64()?, kind, id), line))
    };
    lines.into_iter().filter_map(entry).collect()
}

/// Neither side may have a line that the other lacks.
fn check(name: &str, kinds: &[&str], tolerances: &Tolerances, scenarios: usize) {
    let answers = Answers::small();
    let trace = answers.folder.join(format!("{name}.jsonl.zst"));
    let events = lines(&answers.bytes(name)).into_iter().filter(|event| event["ev"] == "mark");
    let marks: BTreeMap<_, _> = events.map(|mark| (mark["at"].as_u64().unwrap(), mark)).collect();
    assert_eq!(marks.len(), scenarios);

    let actual = keyed(replayed(&trace, "sample"), kinds);
    let expected = keyed(lines(&answers.bytes(&format!("{name}.expected"))), kinds);
    let mut failures = BTreeMap::new();
    for key in actual.keys().chain(expected.keys()).collect::<BTreeSet<_>>() {
        let [ours, theirs] = [&actual, &expected].map(|side| side.get(key).unwrap_or(&Value::Null));
        if !agrees("", ours, theirs, tolerances) {
            let (start, mark) = marks.range(..=key.0).next_back().unwrap();
            let report = format!("{}\n  expected {theirs}\n       got {ours}", mark["name"]);
            failures.entry(start).or_insert(report);
        }
    }
    let first: Vec<_> = failures.values().take(12).map(String::as_str).collect();
    assert!(first.is_empty(), "{} scenarios differ:\n{}", failures.len(), first.join("\n"));
}

#[test]
fn every_walk_of_the_small_world() {
    check("walks", &["moved", "placed", "cells"], OF_WALKS, 706);
}

#[test]
fn every_tick_of_the_small_world() {
    check("ticks", &["ticked", "moved", "cells", "shapes", "gone"], OF_TICKS, 431);
}
