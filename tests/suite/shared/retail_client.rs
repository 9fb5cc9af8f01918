//! Numbers recorded from the retail client itself.

use serde_json::Value;

use crate::scenarios::{Tolerances, agrees, lines, replayed};
use crate::support::shared;

/// The number of steps, each of which has the fields that were recorded of it.
fn check(folder: &str, name: &str, kind: &str, tolerances: &Tolerances) -> usize {
    let folder = shared(&format!("real/client/{folder}"));
    let world = folder.join("world");
    let ours = replayed(&folder.join(format!("{name}.jsonl")), world.to_str().unwrap());
    let mut recorded =
        lines(&std::fs::read(folder.join(format!("{name}.expected.jsonl"))).unwrap());
    recorded.retain(|line| line.get("obs").is_none_or(|own| own == kind));
    for expected in &mut recorded {
        expected.as_object_mut().unwrap().remove("unknown");
        let is_its = |line: &&Value| line["obs"] == kind && line["at"] == expected["at"];
        let actual = ours.iter().find(is_its).unwrap();
        assert!(agrees("", actual, expected, tolerances), "expected {expected}\n     got {actual}");
    }
    recorded.len()
}

#[test]
#[ignore = "needs ../shared"]
fn its_steps_on_foot_and_through_the_air() {
    assert_eq!(check("retail-steps", "steps", "moved", &[("normal", 1e-4), ("d", 1e-4)]), 30);
}

#[test]
#[ignore = "needs ../shared"]
fn its_sled() {
    let tolerances = [("origin", 2e-5), ("velocity", 1e-5)];
    assert!(check("retail-sled", "ticks", "ticked", &tolerances) >= 13);
}
