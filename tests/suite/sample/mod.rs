//! The sample's packet capture shows what it is meant to show.

mod script;
mod world;

use floodmark_physics::dat::Archive;
use floodmark_physics::event::Event;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::ObjectId;
use floodmark_physics::results::Moved;
use floodmark_physics::world::World;
use floodmark_physics::{Rules, Simulation};

use self::script::{ARROW, FLASK, FLOOR, FRONT_DOOR, INNER_DOOR, TOWNSMAN};
use crate::support::packets::{PLAYER, read};
use crate::support::project::own_file;

const CAPTURE: &str = "traces/session.pcap";

#[test]
fn the_capture_is_what_its_script_writes() {
    if std::env::var_os("FLOODMARK_WRITE_SESSION").is_some() {
        let path = format!("{}/{CAPTURE}", env!("CARGO_MANIFEST_DIR"));
        std::fs::write(path, script::capture()).unwrap();
    }
    assert!(
        own_file(CAPTURE) == script::capture(),
        "run this test once with FLOODMARK_WRITE_SESSION=1 to write {CAPTURE} again"
    );
}

fn events() -> Vec<Event> {
    read(&own_file(CAPTURE)).0
}

/// Each event of one object, with the result of a move or a tick.
fn course(events: Vec<Event>, id: u32) -> Vec<(Event, Option<Moved>)> {
    let world = World::new(Archive::sample());
    let mut core = Simulation::new(&world, Rules::RETAIL);
    let answered = events.into_iter().map(|event| {
        let is_step = matches!(event, Event::Move(_) | Event::Tick(_));
        let result = core.apply(event.clone()).unwrap().filter(|_| is_step);
        (event, result)
    });
    answered.filter(|(event, _)| event.object() == Some(ObjectId(id))).collect()
}

fn results(events: Vec<Event>, id: u32) -> Vec<Moved> {
    course(events, id).into_iter().filter_map(|(_, result)| result).collect()
}

#[test]
fn every_derived_walk_ends_where_the_player_next_reports() {
    let (course, mut walks) = (course(events(), PLAYER), 0);
    for pair in course.windows(2) {
        if let [(_, Some(last)), (Event::Position(report), _)] = pair {
            assert_eq!(last.place.cell, report.place.cell);
            assert!(last.place.origin.abs_diff_eq(report.place.origin, 0.01), "{last:?}");
            walks += 1;
        }
    }
    assert_eq!(walks, 21);
    let steps = results(events(), PLAYER);
    assert!(steps.iter().all(|step| step.ok));
    for met in [INNER_DOOR, TOWNSMAN] {
        assert!(steps.iter().any(|step| step.hit.contains(&ObjectId(met))), "{met:X}");
    }
}

#[test]
fn the_front_door_opens_and_shuts_by_its_motions_alone() {
    let mut states: Vec<_> =
        results(events(), FRONT_DOOR).iter().map(|tick| tick.state.unwrap().0).collect();
    states.dedup();
    assert_eq!(states, [0x1_0008, 0x1_000C, 0x1_0008]);

    let mut unopened = events();
    unopened.retain(|event| !matches!(event, Event::Motion(_)));
    let steps = results(unopened, PLAYER);
    let is_stopped =
        |step: &Moved| step.hit[..] == [ObjectId(FRONT_DOOR)] && step.sliding.is_some();
    assert!(steps.iter().any(is_stopped));
}

#[test]
fn the_flask_falls_to_the_floor_and_the_arrow_stops_at_the_wall() {
    let fall = results(events(), FLASK);
    let heights = [&fall[0], fall.last().unwrap()].map(|tick| tick.place.origin.z - FLOOR);
    assert!(heights[0] > 1.0 && heights[1].abs() < 0.2, "{heights:?}");
    assert!(fall.last().unwrap().contact.is_some());

    let flight = results(events(), ARROW);
    let hit = flight.iter().find(|tick| tick.state.unwrap().0 == 0x2_0408).expect("it hits");
    assert_eq!(hit.velocity, Some(Vec3::ZERO));
    assert!(hit.place.origin.x < 92.0 && hit.contact.is_none(), "{hit:?}");
}
