//! What every build is given, and what a pack must hold for it.

use floodmark::capture;
use floodmark::engine::Build;
use floodmark::observation::Observation;
use floodmark::replay::{self, Listener, Options, Outcome};
use floodmark_physics::Rules;
use floodmark_physics::dat::pack;
use floodmark_physics::event::{Content, Missing, MotionTable, Prepared};
use floodmark_physics::id::State;
use floodmark_physics::world::World;

use super::*;
use crate::support::world::{Clip, Side};

const ID: &str = r#""id":"0x80000001""#;

#[derive(Default)]
struct Heard {
    events: Vec<Prepared>,
    observations: Vec<(usize, Observation)>,
}

impl Listener for Heard {
    fn event(&mut self, event: &Prepared) -> anyhow::Result<()> {
        self.events.push(event.clone());
        Ok(())
    }

    fn observation(&mut self, side: usize, observation: Observation) -> anyhow::Result<()> {
        self.observations.push((side, observation));
        Ok(())
    }
}

/// Replays a trace under all five rule sets.
fn run(world: &World, lines: &[String], allow_missing: bool) -> anyhow::Result<(Heard, Outcome)> {
    let (builds, text) = (Rules::SETS.map(|set| set.0.parse::<Build>().unwrap()), lines.join("\n"));
    let (mut heard, mut options) = (Heard::default(), Options::default());
    options.allow_missing = allow_missing;
    let outcome = replay::run(world, &builds, &options, &mut heard, |sink| {
        capture::read_from(text.as_bytes(), &capture::Options::default(), sink)
    })?;
    Ok((heard, outcome))
}

fn line(event: &str, fields: &str) -> String {
    format!(r#"{{"ev":"{event}",{fields}}}"#)
}

fn place(cell: u32, x: f32) -> String {
    format!(r#""cell":"{}","origin":[{x},12,10]"#, CellId(cell))
}

fn spawn(setup: u32, cell: u32) -> String {
    line("spawn", &format!(r#"{ID},"setup":"{}",{}"#, ModelId(setup), place(cell, 12.0)))
}

fn position(cell: u32, x: f32) -> String {
    line("position", &format!("{ID},{}", place(cell, x)))
}

fn landblock(event: &str, id: LandblockId) -> String {
    line(event, &format!(r#""landblock":"{id}""#))
}

/// Three landblocks in a row, from [`TOWN`] eastwards. Its room 0100 is sealed and 0101 is not.
fn row() -> World {
    let mut world = WorldBuilder::new();
    world.land(EAST);
    world.land(LandblockId(0xABB4));
    let [sealed, porch] = two_rooms(&mut world);
    world.exit(porch, Side::East).cell(sealed).seen_outside = Some(false);
    World::new(world.archive())
}

/// Each prepared event as its number and its kind, or the landblock that comes or goes.
#[track_caller]
fn check(lines: &[String], expected: &str) -> (Heard, Outcome) {
    let (heard, outcome) = run(&row(), lines, true).unwrap();
    let spell = |Prepared { at, event, .. }: &Prepared| match event {
        Event::Load(id) => format!("{at}:+{:X}", id.0),
        Event::Unload(id) => format!("{at}:-{:X}", id.0),
        other => format!("{at}:{}", format!("{other:?}").split('(').next().unwrap()),
    };
    assert_eq!(heard.events.iter().map(spell).collect::<Vec<_>>().join(" "), expected);
    (heard, outcome)
}

const HUMAN: u32 = ModelId::HUMAN.0;

#[test]
fn a_cell_loads_its_landblock_and_if_it_sees_outside_the_neighbours_that_exist() {
    check(&[spawn(HUMAN, 0xAAB4_0001)], "1:+AAB4 1:+A9B4 1:+ABB4 1:Spawn");
    check(
        &[spawn(HUMAN, 0xA9B4_0100), position(0xA9B4_0101, 19.0), position(0xA9B4_0001, 12.0)],
        "1:+A9B4 1:Spawn 2:+AAB4 2:Position 3:Position",
    );
    let step = line(
        "move",
        &format!(r#"{ID},"target":[13,12,10],"from":{{{}}}"#, place(0xABB4_0001, 12.0)),
    );
    check(&[spawn(HUMAN, 0xA9B4_0100), step], "1:+A9B4 1:Spawn 2:+ABB4 2:+AAB4 2:Move");
}

#[test]
fn a_load_or_unload_that_changes_nothing_is_only_numbered() {
    let [load, unload] = ["load", "unload"].map(|event| landblock(event, EAST));
    let (here, again) = (spawn(HUMAN, 0xA9B4_0001), position(0xA9B4_0001, 12.0));
    let lines = [unload.clone(), here, load.clone(), unload, again, load];
    let (_, outcome) = check(&lines, "2:+A9B4 2:+AAB4 2:Spawn 4:-AAB4 5:+AAB4 5:Position");
    assert_eq!(outcome.events, 6);
}

#[test]
fn explicit_mode_leaves_loading_to_the_trace() {
    let header = line("trace", r#""version":1,"landblocks":"explicit""#);
    check(&[header, spawn(HUMAN, 0xA9B4_0001), landblock("load", TOWN)], "1:Spawn 2:+A9B4");
}

#[test]
fn updates_for_unknown_objects_are_counted_and_load_nothing() {
    let (gone, early) = (line("despawn", ID), position(0xABB4_0001, 12.0));
    let lines = [early, spawn(HUMAN, 0xA9B4_0100), gone.clone(), gone, line("withdraw", ID)];
    assert_eq!(check(&lines, "2:+A9B4 2:Spawn 3:Despawn").1.notes.passed_over, 3);
}

#[test]
fn a_spawn_gets_the_state_and_the_motion_table_of_its_setup() {
    let mut world = field();
    let (slab, idle) = (slab(&mut world, 1.0), world.animation(&[&[Default::default()]]));
    let table = world.motion_table(&[Clip(idle, 0, 0, 0.0)]);
    let door = world.setup(Setup::of([slab]).moved_by(table));
    let given =
        line("spawn", &format!(r#"{ID},"setup":"{door}","state":"0x4","motion_table":null"#));
    let lines = [spawn(HUMAN, 0xA9B4_0001), spawn(door.0, 0xA9B4_0001), given];
    let (heard, _) = run(&World::new(world.archive()), &lines, false).unwrap();
    let filled = heard.events.iter().filter_map(|prepared| match &prepared.event {
        Event::Spawn(spawn) => Some((spawn.state?, spawn.motion_table)),
        _ => None,
    });
    let expected = [
        (State(0x40_0C08), MotionTable::None),
        (State(0x41_0C08), MotionTable::Named(table)),
        (State(0x4), MotionTable::None),
    ];
    assert_eq!(Vec::from_iter(filled), expected);
}

#[test]
fn missing_content_is_an_error_unless_it_is_allowed() {
    let known = spawn(HUMAN, 0xA9B4_0100);
    let (setup, cell) = (Missing::Setup(ModelId(0x0200_DEAD)), |id| Missing::Cell(CellId(id)));
    for (second, missing, replayed) in [
        (spawn(0x0200_DEAD, 0xA9B4_0100), setup, "2:Despawn"),
        (spawn(HUMAN, 0xA9B4_0102), cell(0xA9B4_0102), "2:Spawn"),
        (position(0x0101_0001, 12.0), cell(0x0101_0001), "2:Withdraw"),
    ] {
        let lines = [known.clone(), second];
        let error = format!("{:#}", run(&row(), &lines, false).err().unwrap());
        for part in ["line 2", &missing.to_string(), "--allow-missing"] {
            assert!(error.contains(part), "{error}");
        }
        let (heard, outcome) = check(&lines, &format!("1:+A9B4 1:Spawn {replayed}"));
        assert_eq!((heard.events[2].missing, heard.events[2].event.place()), (Some(missing), None));
        assert!(outcome.notes.remarks[0].contains(&missing.to_string()));
    }
    assert!(run(&row(), &[landblock("load", LandblockId(0x0101))], false).is_err());
}

#[test]
fn many_positions_outside_their_cells_get_a_remark() {
    for (cell, strays, others, remark) in [
        (0xA9B4_0100, 5, 0, Some("5 of 6 positions")),
        (0xA9B4_0001, 5, 0, Some("5 of 6 positions")),
        (0xA9B4_0100, 4, 0, None),
        (0xA9B4_0100, 5, 60, None),
    ] {
        let at = |x, count| vec![position(cell, x); count];
        let lines = [vec![spawn(HUMAN, cell)], at(40.0, strays), at(16.5, others)].concat();
        let remarks = run(&row(), &lines, false).unwrap().1.notes.remarks;
        assert_eq!(remarks.first().map(|text| &text[..16]), remark);
    }
}

#[test]
fn a_pack_of_what_the_events_need_replays_the_same_under_every_rule_set() {
    let world = World::sample();
    let home = world.landblock_ids().unwrap()[0];
    let mut lines = Vec::new();
    for setup in world.setup_ids().unwrap().into_iter().step_by(3) {
        let swapped = world.model(setup).unwrap().unwrap().parts[0].as_ref().unwrap().id.0 + 1;
        lines.push(spawn(setup.0, home.cell(1).0));
        lines.push(line("appearance", &format!(r#"{ID},"parts":[[0,"{}"]]"#, ModelId(swapped))));
        lines.push(line("move", &format!(r#"{ID},"target":[14,13,9]"#)));
    }
    let (whole, outcome) = run(&world, &lines, false).unwrap();
    let wanted = outcome.needs.iter().flat_map(|&need| world.records(need).unwrap()).collect();
    let bytes = pack::write(world.archive(), Some(&wanted)).unwrap();
    let packed = World::new(pack::read(&bytes, "test.pack").unwrap());

    assert!(packed.archive().is_partial() && outcome.needs.contains(&Content::Landblock(home)));
    assert!(run(&packed, &lines, false).unwrap().0.observations == whole.observations);
    for &need in &outcome.needs {
        assert_eq!(packed.hash(need).unwrap(), world.hash(need).unwrap(), "{need:?}");
    }
}
