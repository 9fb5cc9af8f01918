//! A file that is cut off is an error, never a shorter pass.

use floodmark::capture::Options;
use floodmark::snapshot;
use floodmark_physics::dat::pack;

use super::seeds::{self, PROBES};
use crate::capture::resolves;
use crate::dat::built_worlds::cottage;
use crate::logs::recorder;
use crate::support::packets::{read, read_with, refusal, story};
use crate::support::project::{Project, own_file};

const WALK: &str = "traces/walk-up-cellar-stairs.jsonl";

/// In many blocks, so that most cuts leave whole lines that can be read.
fn compressed(content: &[u8]) -> Vec<u8> {
    use std::io::Write;
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        encoder.write_all(line).unwrap();
        encoder.flush().unwrap();
    }
    encoder.finish().unwrap()
}

#[test]
fn a_compressed_capture_of_any_kind_is_refused_at_every_cut() {
    let logs = [PROBES.into(), recorder::two_sessions().into(), resolves::two_sessions().into()];
    let options = Options {
        world: Some(floodmark_physics::world::World::sample().into()),
        ..Options::default()
    };
    for content in [own_file(WALK), seeds::session().file()].into_iter().chain(logs) {
        let whole = compressed(&content);
        read_with(&whole, &options).unwrap();
        for length in 0..whole.len() {
            assert!(read_with(&whole[..length], &options).is_err(), "{length} of {}", whole.len());
        }
    }
}

#[test]
fn a_snapshot_is_refused_at_every_cut() {
    let target = seeds::targets().into_iter().find(|target| target.name == "snapshot").unwrap();
    let whole = target.seeds[0].trim_ascii_end();
    snapshot::read(whole).unwrap();
    for length in 0..whole.len() {
        assert!(snapshot::read(&whole[..length]).is_err(), "{length} of {}", whole.len());
    }
}

#[test]
fn the_commands_exit_2_on_a_cut_file_and_keep_the_baseline() {
    let project = Project::with(&[]);
    let trace = compressed(&own_file(WALK));
    project.write("traces/walk.jsonl.zst", &trace);
    project.run("accept", 0);
    let baseline = project.read("snapshots/walk.snap");
    let pack = pack::write(&cottage().archive(), None).unwrap();
    for (path, whole, command) in [
        ("cut.snap.zst", compressed(baseline.as_bytes()), "diff snapshots/walk.snap cut.snap.zst"),
        ("cut.pack", pack, "check --world cut.pack"),
        ("traces/walk.jsonl.zst", trace, "accept"),
    ] {
        for length in [20, whole.len() / 2, whole.len() - 4, whole.len() - 1] {
            project.write(path, &whole[..length]);
            project.run(command, 2).complains("cut off");
        }
    }
    assert_eq!(project.read("snapshots/walk.snap"), baseline);
}

#[test]
fn a_damaged_length_ends_a_packet_capture_only_at_its_very_end() {
    use crate::support::packets::{Recording, create};
    let second = Recording::of([create(2)]).file().len();
    // One length is past the limit, and one only outruns the file.
    for length in [u32::MAX, 1 << 20] {
        let damaged = |objects| {
            let mut file = Recording::of((2..objects).map(create)).file();
            file[second + 8..][..4].copy_from_slice(&length.to_le_bytes());
            file
        };
        let complaint = refusal(&damaged(100));
        assert!(complaint.starts_with(&format!("packet 2 at byte {second}")), "{complaint}");

        let (events, notes) = read(&[damaged(4), vec![0; 200_000]].concat());
        assert_eq!(story(&events), "spawn 2@10");
        assert!(notes.remarks[0].contains(&format!("damaged at byte {second}")), "{notes:?}");
    }
}
