//! floodmark's own traces against their baselines, through insta: `cargo test` fails on drift, and
//! `cargo insta review` works on the files that `floodmark check` reads.

mod cases;

use floodmark::engine::Build;
use floodmark::project::Project;
use floodmark::replay::Runner;
use floodmark_physics::dat::Archive;
use floodmark_physics::world::World;

fn project() -> Project {
    Project::open(env!("CARGO_MANIFEST_DIR").into()).unwrap()
}

#[test]
fn every_trace_matches_its_baseline() {
    let project = project();
    let world = World::new(Archive::sample());
    let runner = Runner { world: &world, capture: Default::default(), replay: &Default::default() };
    let traces = project.traces().unwrap();
    for trace in &traces {
        let (record, _) =
            runner.record_something(&trace.path, &Build::retail(), Default::default()).unwrap();
        insta::with_settings!({
            snapshot_path => env!("CARGO_MANIFEST_DIR").to_owned() + "/snapshots",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(trace.name.as_str(), record);
        });
    }
    assert_eq!(project.orphans(&traces), [""; 0], "these baselines have no trace");
}
