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

/// A missile, a sled and a door, which between them use every field of the events for ticks.
const TICKS: &str = r#"{"ev":"mark","name":"ticks"}
{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0x1010011E","origin":[84.23,83.534,0.1],"state":"0x00C00C08","place":true,"friction":0.46,"traits":["creature","player"]}
{"ev":"velocity","id":1,"velocity":[9.24,-0.87,0.0],"omega":[0.0,0.0,1.5]}
{"ev":"tick","id":1,"dt":0.094}
{"ev":"spawn","id":2,"setup":"0x0200019E","cell":"0x1010011E","origin":[86,83.5,1],"state":"0x00020748","velocity":[-8,0,-0.4],"omega":[1.2,3.7,-2.9],"elasticity":0.1}
{"ev":"tick","id":2,"dt":0.1,"derived":true}
{"ev":"move","id":2,"rotation":[0.6,0,0,0.8],"target":[84,83.5,1],"aim":1}
{"ev":"spawn","id":3,"setup":"0x02001401","cell":"0x1010011E","origin":[83,83,0.1],"motion":"0x40000013","traits":["as-sent"]}
{"ev":"motion","id":3,"command":"0x40000012","style":"0x8000003D","speed":3.43}
{"ev":"tick","id":3,"dt":0.1}
{"ev":"position","id":1,"cell":"0x1010011E","origin":[84,84,0.1],"place":true}
"#;

const COMMANDS: [&str; 5] = [
    "diff a --before retail+cap=all+flag=derived --after git:main --tolerance 0.001 --ignore moves",
    "check --build exec:run --shard 1/3 --only live,setup:0x020000BA,owner:0xA9B4FFFF#extra.0",
    "explain a 0xA9B4FFFE#3 --at 7 --cell 0xA9B40118",
    "owners a --near 0xA9B40118",
    "show 0xA9B4",
];

const PROJECT: &str = "world = \"sample\"\nreference = \"retail\"\ntolerance = 0.001\n";

pub fn targets() -> Vec<Target> {
    let world = cottage();
    let marked = world.records().into_iter().map(|(id, r)| bytes![*RECORD_MARK, id.file as u8, r]);
    let packed = pack::write(&world.archive(), None).unwrap();
    let walk = own_file("traces/walk-into-closed-door.jsonl");
    let own = ["part-swap", "landblock-reload", "walk-up-cellar-stairs"];
    let own = own.map(|name| own_file(&format!("traces/{name}.jsonl")));
    let replays = |format: &str| {
        [&walk[..], TICKS.as_bytes()].map(|trace| {
            let project = Project::with(&[]);
            project.write("trace.jsonl", trace);
            let text = project.run(&format!("replay trace.jsonl --format {format}"), 0).stdout;
            abridged(&text, format == "snapshot")
        })
    };
    let contracts = ["exclusivity", "one-sided-door"];
    let contracts = contracts.map(|name| own_file(&format!("contracts/{name}.toml")));
    let commands = COMMANDS.map(|command| command.replace(' ', "\n").into());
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
        target("snapshot", parsers::snapshot, [&replays("snapshot")[..], &[format_1]].concat()),
        target("observations", parsers::observations, replays("jsonl").into()),
        target(
            "trace",
            parsers::capture,
            [&[walk, traces::EVERY_FIELD.into(), TICKS.into()], &own[..]].concat(),
        ),
        target("log", parsers::capture, vec![PROBES.into(), recorder::two_sessions().into()]),
        target("resolves", parsers::capture, vec![resolves::two_sessions().into()]),
        target("arguments", parsers::arguments, commands.into()),
        target("settings", parsers::settings, [&contracts[..], &[PROJECT.into()]].concat()),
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
