//! A session of the shape that a player's capture has. In each hour it has 5,000 objects and 200 loads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::inputs::Cases;

const VISITS_IN_AN_HOUR: usize = 200;
const SECONDS_IN_A_VISIT: usize = 18;
const FIXTURES: usize = 14;
const CREATURES: usize = 5;
const PLAYER: u32 = 0x5000_0001;
const HUMAN: &str = "0x02000001";

fn by_landblock(cases: &[Value]) -> BTreeMap<&str, Vec<&Value>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    cases
        .iter()
        .for_each(|case| all.entry(&case["cell"].as_str().unwrap()[..6]).or_default().push(case));
    all
}

fn point(value: &Value) -> [f64; 3] {
    [0, 1, 2].map(|axis| value[axis].as_f64().unwrap())
}

/// An event that gives an object the pose of a case.
fn at(kind: &str, id: u32, case: &Value, mut more: Value) -> Value {
    for (field, value) in [("ev", kind.into()), ("id", id.into())] {
        more[field] = value;
    }
    ["cell", "origin", "rotation"].into_iter().for_each(|field| more[field] = case[field].clone());
    more
}

/// The player's report, and a second's steps from there in the direction of the case's move.
fn walk(case: &Value) -> impl Iterator<Item = Value> {
    let ([x, y, z], [east, north, _]) = (point(&case["origin"]), point(&case["target"]));
    let length = ((east - x).powi(2) + (north - y).powi(2)).sqrt().max(0.001);
    let step = move |n: i32| {
        let share = 0.25 * f64::from(n) / length;
        let target =
            [x + (east - x) * share, y + (north - y) * share, if n == 0 { z - 0.1 } else { z }];
        json!({"ev": "move", "id": PLAYER, "target": target.map(|one| one as f32), "derived": true})
    };
    std::iter::once(at("position", PLAYER, case, json!({}))).chain((0..20).map(step))
}

/// Something is thrown, and ticked for three seconds.
fn throw(id: u32, case: &Value) -> impl Iterator<Item = Value> {
    let spawn = at(
        "spawn",
        id,
        case,
        json!({"setup": case["setup"], "place": true, "velocity": [2, 1, 3]}),
    );
    let tick = json!({"ev": "tick", "id": id, "dt": 0.0333, "derived": true});
    std::iter::once(spawn).chain(std::iter::repeat_n(tick, 90))
}

/// The player goes from landblock to landblock. In each, objects are made and creatures move about.
pub fn lines(cases: &Cases, hours: usize) -> impl Iterator<Item = String> {
    let (floods, moves) = (by_landblock(&cases.floods), by_landblock(&cases.moves));
    let sites: Vec<_> = moves
        .into_iter()
        .filter_map(|(id, moves)| Some((id, floods.get(id)?.clone(), moves)))
        .collect();
    let visit = move |visit: usize| {
        let (landblock, floods, moves) = &sites[visit % sites.len()];
        let (landblock, first) = (format!("{landblock}FFFF"), 0x8000_0000 + 100 * visit as u32);
        let id = |number: usize| first + number as u32;
        let mut spots = moves.iter().cycle().skip(visit * 37 % moves.len());
        let mut spot = || *spots.next().unwrap();
        let mut events = vec![json!({"ev": "load", "landblock": landblock})];
        for n in 0..FIXTURES {
            let case = floods[(visit * FIXTURES + n) % floods.len()];
            events.push(at(
                "spawn",
                id(n),
                case,
                json!({"setup": case["setup"], "scale": case["scale"]}),
            ));
        }
        let creatures = || (FIXTURES..FIXTURES + CREATURES).map(id);
        let creature = json!({"setup": HUMAN, "traits": ["creature"], "place": true});
        events.extend(creatures().map(|id| at("spawn", id, spot(), creature.clone())));
        for second in 0..SECONDS_IN_A_VISIT {
            events.extend(walk(spot()));
            events.extend(
                creatures().chain(creatures()).map(|id| at("position", id, spot(), json!({}))),
            );
            if second % 3 == 0 {
                events.extend(throw(id(FIXTURES + CREATURES + second / 3), spot()));
            }
        }
        let made = 0..FIXTURES + CREATURES + SECONDS_IN_A_VISIT / 3;
        events.extend(made.map(|n| json!({"ev": "despawn", "id": id(n)})));
        events.push(json!({"ev": "unload", "landblock": landblock}));
        events
    };
    let start = [
        json!({"ev": "trace", "version": 1, "landblocks": "explicit"}),
        json!({"ev": "spawn", "id": PLAYER, "setup": HUMAN, "traits": ["creature", "player"]}),
    ];
    start
        .into_iter()
        .chain((0..hours * VISITS_IN_AN_HOUR).flat_map(visit))
        .map(|event| event.to_string())
}
