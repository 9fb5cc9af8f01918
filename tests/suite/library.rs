//! What a Rust client relies on, through the supported names alone.

use floodmark::{
    CellId, DataError, Error, Event, Missing, ModelId, Move, ObjectId, Place, Reference, Rules,
    Spawn, Vec3, World,
};

const WALKER: ObjectId = ObjectId(0x5000_0001);
const ROOM: CellId = CellId(0xA9B4_0101);

fn walker(cell: CellId) -> Spawn {
    Spawn::new(WALKER, ModelId::HUMAN, Some(Place::new(cell, [131.2, 5.5, 98.2])))
}

#[test]
fn a_spawn_that_is_refused_changes_nothing() {
    let world = World::sample();
    let mut retail = Reference::new(&world, Rules::RETAIL);
    let step = || Move::new(WALKER, Vec3::new(131.0, 5.5, 98.2));
    let nowhere = CellId(0xA9B4_0FFF);
    let refusal = retail.apply(walker(nowhere));
    assert!(matches!(refusal, Err(Error::Missing(Missing::Cell(cell))) if cell == nowhere));
    assert_eq!(retail.apply(step()).unwrap(), None);

    retail.apply(walker(ROOM)).unwrap();
    retail.apply(Spawn { setup: ModelId(0x0200_FFFF), ..walker(ROOM) }).unwrap_err();
    assert!(retail.apply(step()).unwrap().is_some_and(|moved| moved.ok));
}

#[test]
fn a_placement_search_has_an_answer_and_other_events_have_none() {
    let world = World::sample();
    let mut retail = Reference::new(&world, Rules::RETAIL);
    let placed = retail.apply(Spawn { search: true, ..walker(ROOM) }).unwrap().unwrap();
    assert!(placed.ok && (placed.place.origin.z - 98.005).abs() < 0.001);
    assert_eq!(retail.contact_state(WALKER).unwrap().contact, placed.contact);
    for event in [walker(ROOM).into(), Event::appearance(WALKER, []), Event::mark("next")] {
        assert_eq!(retail.apply(event).unwrap(), None);
    }
}

#[test]
fn a_world_that_cannot_be_opened_says_so_in_the_librarys_own_terms() {
    let Err(error @ DataError::Io { .. }) = World::open("sample") else { panic!("it opened") };
    assert_eq!(error.to_string(), "cannot open sample");
}
