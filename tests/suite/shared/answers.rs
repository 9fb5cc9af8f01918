//! The reference answers that the project does not hold, and the source of those that it does.

use floodmark_physics::dat::Archive;
use floodmark_physics::world::World;

use crate::answers::{Answers, RETAIL, check_floods_and_statics, check_moves};
use crate::support::shared;

fn world(folder: &str) -> World {
    World::new(Archive::open(&shared(&format!("worlds/{folder}"))).unwrap())
}

fn answers(folder: &str) -> Answers {
    Answers { folder: shared(&format!("worlds/{folder}")), is_compressed: false }
}

#[test]
#[ignore = "needs ../shared"]
fn the_committed_answers_are_the_small_worlds() {
    let copy = Answers::small();
    let files =
        walkdir::WalkDir::new(&copy.folder).into_iter().map(|file| file.unwrap().into_path());
    let name = |path: std::path::PathBuf| {
        Some(path.strip_prefix(&copy.folder).ok()?.to_str()?.strip_suffix(".jsonl.zst")?.to_owned())
    };
    let names: Vec<_> = files.filter_map(name).collect();
    assert_eq!(names.len(), 21);
    for name in names {
        let is_compressed = ["walks", "ticks", "ace/"].iter().any(|start| name.starts_with(start));
        let source = Answers { is_compressed, ..answers("small") };
        assert!(copy.bytes(&name) == source.bytes(&name), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn floods_and_statics_of_the_respelled_world() {
    check_floods_and_statics(&world("small/respelled"), &Answers::small(), RETAIL, 2900);
}

#[test]
#[ignore = "needs ../shared"]
fn floods_and_statics_of_the_full_world() {
    check_floods_and_statics(&world("full"), &answers("full"), RETAIL, 19_000);
}

#[test]
#[ignore = "needs ../shared"]
fn moves_of_the_full_world() {
    check_moves(&world("full"), &answers("full"), RETAIL, "moves", 19_500);
}

#[test]
#[ignore = "needs ../shared"]
fn leaps_of_the_full_world() {
    check_moves(&world("full"), &answers("full"), RETAIL, "leaps", 9500);
}
