//! For any trace and any one alteration of an engine's output, `check` and `diff` give one answer,
//! and it is the right one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use floodmark::capture::{Header, Notes, trace};
use floodmark::{Event, ObjectId, Spawn};
use floodmark_physics::limits;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::{canned, command, observations, run, with_noise};
use crate::physics::properties::{check, event, spawn};
use crate::support::project::Project;

const KINDS: [&str; 6] = ["shapes", "cells", "moved", "placed", "ticked", "gone"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Alteration {
    Field,
    Dropped,
    Extra,
    Late,
}

/// A trace with a few cases, in which every object has been made and some landblocks are loaded.
fn trace() -> impl Strategy<Value = Vec<u8>> {
    let mark = (0..3).prop_map(|number| Event::Mark(format!("case {number}")));
    let event =
        event().prop_filter("past a limit", |event| limits::admit(&mut event.clone()).is_ok());
    let events = vec(prop_oneof![9 => event, 1 => mark], 50);
    (vec(spawn(any::<bool>()), 4), events, any::<bool>()).prop_map(|(spawns, events, explicit)| {
        let header = Header { explicit_landblocks: explicit, ..Header::default() };
        let mut writer = trace::Writer::new(Vec::new(), header, &Notes::default()).unwrap();
        let made = (1..).zip(spawns).map(|(id, spawn)| Spawn { id: ObjectId(id), ..spawn }.into());
        // An engine ends with the last event that it was given, and a mark is always given.
        let events = made.chain(events).chain([Event::Mark("last".to_owned())]);
        events.for_each(|event: Event| writer.event(&event, None, None).unwrap());
        writer.finish().unwrap()
    })
}

fn at(line: &Value) -> u64 {
    line["at"].as_u64().unwrap_or(0)
}

/// The paths of all that can be altered in a line.
fn fields(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(all) => (all.iter())
            .filter(|(name, _)| !["obs", "at", "id", "kind", "route"].contains(&name.as_str()))
            .for_each(|(name, field)| fields(field, format!("{path}/{name}"), found)),
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(item, n)| fields(item, format!("{path}/{n}"), found));
            found.extend(items.first().filter(|first| !first.is_number()).map(|_| path));
        }
        Value::Null => {}
        _ => found.push(path),
    }
}

fn alter_field(line: &mut Value, which: Index) {
    let mut paths = Vec::new();
    fields(line, String::new(), &mut paths);
    if paths.is_empty() {
        return;
    }
    match line.pointer_mut(which.get::<String>(&paths)).unwrap() {
        Value::Bool(truth) => *truth = !*truth,
        Value::Array(items) => drop(items.pop()),
        Value::String(id) => {
            *id = format!("0x{:08X}", u32::from_str_radix(&id[2..], 16).unwrap() ^ 1)
        }
        number => *number = (number.as_f64().unwrap() + 0.05).into(),
    }
}

fn altered(lines: &[Value], how: Alteration, [kind, line, detail]: [Index; 3]) -> Vec<Value> {
    let kinds =
        Vec::from_iter(KINDS.iter().filter(|&&kind| lines.iter().any(|l| l["obs"] == kind)));
    let of_kind = (0..lines.len()).filter(|&n| lines[n]["obs"] == **kind.get(&kinds));
    let index = *line.get(&Vec::from_iter(of_kind));
    let (mut lines, last) = (lines.to_vec(), at(&lines[lines.len() - 1]));
    let own = at(&lines[index]);
    let (mut moved, to) = match how {
        Alteration::Field => {
            alter_field(&mut lines[index], detail);
            return lines;
        }
        Alteration::Dropped => {
            lines.remove(index);
            return lines;
        }
        Alteration::Extra => (lines[index].clone(), 1 + detail.index(last as usize) as u64),
        Alteration::Late => (lines.remove(index), last.min(own + 1 + detail.index(6) as u64)),
    };
    moved["at"] = to.into();
    let before_end = &lines[..lines.len() - 1];
    lines.insert(before_end.partition_point(|line| at(line) <= to), moved);
    lines
}

/// What a stream says, as the docs define it: each event's answers, and what it leaves changed.
fn meaning(lines: &[Value]) -> BTreeSet<String> {
    let (mut said, mut state) = (BTreeSet::new(), BTreeMap::new());
    for of_event in lines[1..lines.len() - 1].chunk_by(|a, b| at(a) == at(b)) {
        let before = state.clone();
        for line in of_event {
            let key = |kind: &str| (line["id"].to_string(), kind.to_owned());
            match line["obs"].as_str().unwrap() {
                "gone" => drop((state.remove(&key("shapes")), state.remove(&key("cells")))),
                "shapes" => {
                    drop(state.insert(key("shapes"), json!([line["model"], line["shapes"]])))
                }
                "cells" => {
                    let cells = line["cells"].as_array().unwrap().iter().map(Value::to_string);
                    state.insert(key("cells"), json!(BTreeSet::from_iter(cells)));
                }
                _ => drop(said.insert(line.to_string())),
            }
        }
        for key in state.keys().chain(before.keys()).filter(|key| state.get(key) != before.get(key))
        {
            said.insert(format!("{} {key:?} {:?}", at(&of_event[0]), state.get(key)));
        }
    }
    said
}

/// The exit code, and all that a report says of the changes. A snapshot holds no routes.
fn verdict(project: &Project, arguments: &str) -> (i32, Value) {
    let output = command(project, &format!("{arguments} --format json")).output().unwrap();
    let mut report: Value = serde_json::from_slice(&output.stdout).unwrap();
    for owner in report["changed"].as_array_mut().unwrap() {
        for aspect in ["/cells/routes", "/emptied/routes"] {
            owner.pointer_mut(aspect).map(Value::take);
        }
    }
    let said = ["changed", "owners", "floods", "moves", "placements", "cases", "cases_differing"];
    (output.status.code().unwrap(), said.map(|key| report[key].take()).into())
}

#[test]
fn check_and_diff_agree_on_any_alteration_and_noise_is_none() {
    let all = [Alteration::Field, Alteration::Dropped, Alteration::Extra, Alteration::Late];
    let drifted = RefCell::new(BTreeSet::new());
    check(10, (trace(), vec(any::<[Index; 3]>(), 16)), |(trace, choices)| {
        let project = Project::with(&[]);
        project.write("traces/any.jsonl", trace);
        let sound = observations(&project, "traces/any.jsonl");
        canned(&project, "a", &sound);
        run(&project, "accept --build @a", 0);
        let judge = |lines: &[Value]| {
            canned(&project, "b", lines);
            let check = verdict(&project, "check --build @b");
            assert_eq!(check, verdict(&project, "diff traces --before @a --after @b"));
            check.0
        };

        let baseline = project.read("snapshots/any.snap");
        assert_eq!(judge(&with_noise(&sound, 1)), 0);
        run(&project, "accept --build @b", 0).says("0 written");
        assert_eq!(project.read("snapshots/any.snap"), baseline);

        for (&how, choice) in all.iter().cycle().zip(choices) {
            let lines = altered(&sound, how, choice);
            let (was, is) = (meaning(&sound), meaning(&lines));
            let code = judge(&lines);
            assert_eq!(code == 0, was == is, "{how:?}: {:?}", was.symmetric_difference(&is));
            // Only a step with no answer, or with two, breaks the protocol.
            assert!(code != 2 || was.symmetric_difference(&is).all(|line| line.starts_with('{')));
            assert!(how != Alteration::Field || judge(&with_noise(&lines, 2)) == code);
            drifted.borrow_mut().extend((code == 1).then_some(how));
        }
    });
    assert_eq!(Vec::from_iter(drifted.take()), all);
}
