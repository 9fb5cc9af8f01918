//! Logs as they are saved, and damaged ones.

use floodmark::capture::{self, Options};
use floodmark_physics::event::{Event, PartSwap};
use floodmark_physics::id::{ObjectId, State};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::support::packets::{read, refusal};

const CHANGES: &str = "\
[setstate] guid=0x77D64012 entityId=0x000F4241 raw=0x0001000D final=0x0001000C instSeq=1 stateSeq=4
appearance: 0xF625 guid=0x77D64012 basePal=0x04000070 subPals=1 texChanges=0 animParts=2
  SP id=0x04000071 offset=0 length=24
  APC part=09 -> gfx=0x01001E62
[resolve] ent=0x000F4240 in=(61.300,86.900,12.005) cell=0xA9B40014 tgt=(61.310,87.280,12.005) out=(61.310,87.150,12.005) cell=0xA9B40014 ok=True groundedIn=True cp=valid hit=no walkable=True
  APC part=10 -> gfx=0x01001E63
";

fn log() -> String {
    let door = live(1, ModelId(0x0200_00BA), YARD, "cyl0+bsp1", "IsCreature, HasWeenie");
    let post = primitive(0xCA9B_4000, ModelId(0x0200_0013), "Sphere");
    format!("[input] started\n{post}\n{TOTALS}\n{door}\n{CHANGES}")
}

#[test]
fn state_and_appearance_reach_the_object_by_its_local_id() {
    let (events, id) = (read(log().as_bytes()).0, ObjectId(0x000F_4241));
    let swap = |index, model| PartSwap { index, model: ModelId(model) };
    let swaps = vec![swap(9, 0x0100_1E62), swap(10, 0x0100_1E63)];
    assert_eq!(events[0], Event::Load(TOWN));
    assert_eq!(events[2..], [Event::State(id, State(0x0001_000C)), Event::Appearance(id, swaps)]);
}

#[test]
fn the_way_of_saving_changes_nothing() {
    let (clean, saved) =
        (read(log().as_bytes()), format!("\u{FEFF}{}", log().replace('\n', " \r\n\r\n")));
    assert_eq!(read(saved.as_bytes()), clean);
    assert_eq!(read(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
    assert_eq!(read(log().replace('\n', "\r").as_bytes()), clean);
    assert_eq!(read(log().replace("0xA9B4", "0xa9b4").as_bytes()), clean);
    assert_eq!(read(log().replace("flags=None", "flags=None new=1").as_bytes()), clean);
}

#[test]
fn chat_is_counted_and_never_obeyed_or_shown() {
    let town = Town::new();
    let forged = live(9, town.door, YARD, "cyl5+bsp5", "secret");
    let noise = format!(
        "\u{1E}c{forged}\n\u{1E}c[floodmark] secret\nAl says \"{forged}\"\n[secret] \u{FFFD}"
    );
    town.write("old.log", &[&lines(&noise), &town.statics(), &lines("[entity-source] secret")]);
    town.write("new.log", &[&town.statics()]);
    for command in [
        "diff old.log new.log",
        "diff old.log --before recorded --after openac --format json",
        "replay old.log",
        "import old.log -o -",
    ] {
        let run = town.run(command, 0);
        run.complains("2 lines of other output, and 2 of chat");
        assert!(!format!("{run:?}").contains("secret"), "{run:?}");
    }
    town.run("diff old.log new.log", 0)
        .says("1 probe line that cannot be read, the first at line 12");
    let message = refusal(noise.as_bytes());
    assert!(message.contains("no kind of capture") && !message.contains("secret"), "{message}");
}

#[test]
fn a_trace_under_a_title_is_told_from_a_log() {
    let message = refusal(b"# The cellar\n{\"ev\":\"mark\",\"name\":\"\"}");
    assert_eq!(message, "line 1: this is not JSON, as line 2 is; remove the text before that");
}

#[test]
fn the_launchers_log_is_read_with_its_rotated_parts_oldest_first() {
    let (project, log) = (Project::bare(), lines(&log()));
    for (name, part) in ["client.log.2", "client.log.1", "client.log"].iter().zip(log.chunks(4)) {
        project.write(name, part.join("\n") + "\n");
    }
    project.write("whole.log", log.join("\n"));
    let events = |name| lines(&project.run(&format!("import {name} -o -"), 0).stdout).split_off(1);
    assert_eq!(events("client.log"), events("whole.log"));
    project.run("diff client.log whole.log", 0).complains("from client.log.2 on");
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let files = [log(), recorder::two_sessions(), crate::capture::resolves::two_sessions()];
    let pieces =
        ["", "\n", " ", "=", "0", "-", "9999999999", "e38", "\"", "}", "null", "\u{1E}", "ü"];
    let edits = prop::collection::vec((any::<Index>(), 0..12_usize, any::<Index>()), 1..6);
    let config = Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&(any::<Index>(), edits), |(file, edits)| {
        let mut bytes = file.get(&files).clone().into_bytes();
        for (place, length, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), piece.get(&pieces).bytes());
        }
        if let Err(error) = capture::read_from(&bytes[..], &Options::default(), &mut |_| Ok(())) {
            prop_assert!(format!("{error:#}").starts_with("line "), "{error:#}");
        }
        Ok(())
    });
    result.unwrap();
}
