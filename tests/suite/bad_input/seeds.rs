//! Sound input for each parser, to start mutations from.

use std::fs;
use std::path::Path;

use floodmark_physics::dat::pack;

use super::parsers::{self, RECORD_MARK};
use crate::capture::{files, resolves, traces};
use crate::dat::built_worlds::cottage;
use crate::logs::recorder;
use crate::support::archives::{gzip, zip};
use crate::support::bytes::{bytes, each};
use crate::support::packets::*;
use crate::support::project::{Project, own_file};

pub struct Target {
    /// As in `.ci/fuzz/`.
    pub name: &'static str,
    pub parse: fn(&[u8]) -> anyhow::Result<()>,
    pub seeds: Vec<Vec<u8>>,
}

pub const PROBES: &str = "live: in world
live: first player position @0xA9B40001
[entity-source] id=0xCA9B4000 src=0x020000BA gfxObj=0x020000BA lb=0xA9B4FFFF type=Cylinder note=setup-part0
[entity-source] id=0xCA9B4001 src=0x01000012 gfxObj=0x01000012 lb=0xA9B4FFFF type=BSP note=multipart-part0
lb 0xA9B4FFFF: scenery tried=141
[entity-source] id=0x000F4241 src=0x020000BA lb=0xA9B40114 shapes=cyl1+bsp1 state=0x00010008 flags=IsCreature
[setstate] guid=0x80000001 entityId=0x000F4241 final=0x0001000C
appearance: guid=0x80000001 animParts=1
  APC part=0 gfx=0x01000012
[resolve] cell=0xA9B40114
[cell-transit] 0xA9B40001 -> 0xABB40001
";

pub fn targets() -> Vec<Target> {
    let world = cottage();
    let marked = world.records().into_iter().map(|(id, r)| bytes![*RECORD_MARK, id.file as u8, r]);
    let packed = pack::write(&world.archive(), None).unwrap();
    let walk = own_file("traces/walk-into-closed-door.jsonl");
    let own = ["part-swap", "landblock-reload", "walk-up-cellar-stairs"];
    let own = own.map(|name| own_file(&format!("traces/{name}.jsonl")));
    let replay = |format: &str| {
        let project = Project::with(&[]);
        project.write("walk.jsonl", &walk);
        let text = project.run(&format!("replay walk.jsonl --format {format}"), 0).stdout;
        abridged(&text, format == "snapshot")
    };
    let format_1 = own_file("tests/data/27ea648/snapshots/walk-into-closed-door.snap");
    let format_1 = abridged(str::from_utf8(&format_1).unwrap(), true);
    let gzipped = gzip(&session().file());
    let target = |name, parse, seeds| Target { name, parse, seeds };
    vec![
        target("container", parsers::container as fn(&[u8]) -> _, world.files().to_vec()),
        target("records", parsers::records, vec![each(marked)]),
        target("pack", parsers::pack, vec![zstd::decode_all(&packed[..]).unwrap()]),
        target("pcap", parsers::capture, vec![session().file(), files::pcapng(), gzipped.clone()]),
        target("zip", parsers::zip, vec![zip(&[("a.pcap.gz", &gzipped), ("b/walk.jsonl", &walk)])]),
        target("snapshot", parsers::snapshot, vec![replay("snapshot"), format_1]),
        target("observations", parsers::observations, vec![replay("jsonl")]),
        target("trace", parsers::capture, [&[walk, traces::EVERY_FIELD.into()], &own[..]].concat()),
        target("log", parsers::capture, vec![PROBES.into(), recorder::two_sessions().into()]),
        target("resolves", parsers::capture, vec![resolves::two_sessions().into()]),
    ]
}

pub fn session() -> Recording {
    let mut session = Recording::default();
    session.packet(UP, 0, 0x1_0000, bytes!["1802"]).offer(9000, 1).play(login());
    let held = Create { parent: Some(2), ..Create::of(3) }.bytes();
    session.play([state(2, 5, 6), held, create(2), position(2, 11.0, true, [6, 5, 5])]);
    session.play([bytes![0xF749, PLAYER, 2, 1, 1, 5_u16, 7_u16], report(TOWN, 1.0, true)]);
    let door = create(4);
    session.packet(DOWN, 50, 6, fragment([50, 0], 1, 2, &door[40..]));
    session.packet(DOWN, 51, 6, fragment([50, 0], 0, 2, &door[..40]));
    session.wait(1).play([report(TOWN, 3.0, true), delete(4), bytes![0xF653]]);
    session
}

/// Without most of the statics, which would take nearly every mutation.
fn abridged(text: &str, is_snapshot: bool) -> Vec<u8> {
    let (mut statics, mut is_kept) = (0, true);
    let keep = |line: &&str| {
        if !(is_snapshot && line.starts_with(' ')) {
            let is_static = line.contains('#');
            statics += u32::from(is_static);
            is_kept = !is_static || statics < 8;
        }
        is_kept
    };
    text.split_inclusive('\n').filter(keep).collect::<String>().into()
}

#[test]
#[ignore = "writes the seeds for cargo-fuzz"]
fn write_the_fuzz_corpus() {
    for Target { name, seeds, .. } in targets() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/fuzz/corpus").join(name);
        fs::create_dir_all(&folder).unwrap();
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}
