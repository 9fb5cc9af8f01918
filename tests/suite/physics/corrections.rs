//! Rules that rest on a reading of the client alone, and that no reference answer reaches.

use floodmark_physics::dat::{DataError, RecordId};
use floodmark_physics::{Error, Position, Spawn, State, Traits};

use super::*;
use crate::support::stage::*;
use crate::support::world::at;

const FIRST: u32 = 0xA9B4_0001;
const SECOND: u32 = 0xA9B4_0009;

#[test]
fn an_as_sent_object_is_not_searched_for_and_is_flooded_only_in_a_new_cell() {
    let mut world = field();
    let (chest, stone) = (ball(&mut world, 1.0), post(&mut world, 2.0));
    let mut stage = Stage::new(&world, "retail");
    stage.spawn(MOVER, stone, outdoors([12.0, 12.0, 0.0]));
    // It names the wrong land cell, and hangs inside the stone.
    let named = within(CellId(SECOND), [12.0, 12.0, 0.5]);
    stage.run(Spawn {
        search: true,
        traits: Traits::AS_SENT,
        ..Spawn::new(PROP, chest, Some(named))
    });
    assert_eq!(stage.core.place(PROP), Some(outdoors([12.0, 12.0, 0.5])));
    assert_eq!(stage.cells(PROP), [FIRST]);
    for search in [true, false] {
        let mut cells_at = |x| {
            stage
                .run(Position { search, ..Position::new(PROP, outdoors([x, 12.0, 0.5])) })
                .cells(PROP)
        };
        assert_eq!(cells_at(23.5), [FIRST], "it reaches over the border, but its cell is the same");
        assert_eq!(cells_at(24.5), [SECOND, FIRST]);
        assert_eq!(cells_at(12.0), [FIRST]);
    }
}

#[test]
fn an_as_sent_object_keeps_its_contact() {
    let mut stage = Stage::new(&field(), "retail");
    stage.run(Spawn { traits: Traits::AS_SENT, ..Spawn::new(MOVER, ModelId::HUMAN, None) });
    let contact = stage.step(walk(outdoors([12.0, 12.0, SOLE]), [0.2, 0.0])).contact;
    stage.run(Position { search: true, ..Position::new(MOVER, outdoors([5.0, 5.0, 3.0])) });
    assert!(contact.is_some() && stage.owner(MOVER).contact_state.contact == contact);
}

#[test]
fn a_particle_emitter_without_the_flag_is_listed_in_its_own_cell_alone() {
    for (rules, bits, count) in
        [("retail", 0x1000, 1), ("retail", 0, 2), ("retail", 0x1_1000, 2), ("openac", 0x1000, 2)]
    {
        let mut stage = Stage::new(&field(), rules);
        let place = outdoors([23.9, 12.0, SOLE]);
        stage.run(Spawn {
            state: Some(State(bits)),
            ..Spawn::new(MOVER, ModelId::HUMAN, Some(place))
        });
        assert_eq!(stage.cells(MOVER).len(), count, "{rules} {bits:x}");
        stage.step(walk(place, [0.0, 0.2]));
        assert_eq!(stage.cells(MOVER).len(), count, "{rules} {bits:x}, after a step");
    }
}

/// The board's gate sphere has a radius of just over 5 m.
#[test]
fn a_part_that_faces_the_camera_spans_its_square_around_its_own_origin_unshifted() {
    for (x, anchor, board_at, columns) in [
        (12.0, 0.0, 10.0, 2),
        (22.0, 0.0, -10.0, 1),
        // The anchor is in the first column to the east. The board's x of 181 is taken to be there
        // too, in the eighth; the seed makes nine.
        (191.0, 2.0, -10.0, 9),
    ] {
        let mut world = field();
        let (first, board) =
            (trinket(&mut world), world.gfx(Gfx::solid([-0.1, -5.0, 0.0], [0.1, 5.0, 1.0])));
        let table = world.degrade_table(&[(board, 2)]);
        world.gfx_objs.get_mut(&board).unwrap().degrade_table = Some(table);
        let parts = [(first, at([anchor, 0.0, 0.0])), (board, at([board_at, 0.0, 0.0]))];
        let setup = world.setup(Setup::posed(parts));
        let mut stage = Stage::new(&world, "retail");
        assert_eq!(
            stage.spawn(PROP, setup, outdoors([x, 12.0, 0.0])).cells(PROP).len(),
            columns,
            "{x}"
        );
    }
}

#[test]
fn turning_hidden_on_or_off_sets_how_collisions_are_reported() {
    let mut stage = Stage::new(&field(), "retail");
    stage.run(Spawn {
        state: Some(State(0x400C)),
        ..Spawn::new(PROP, ModelId::HUMAN, Some(outdoors([12.0, 12.0, SOLE])))
    });
    assert_eq!(stage.owner(PROP).part_array.state, State(0x4014), "a create is a change from off");
    let mut after = |word| {
        let state = stage.run(Event::State(PROP, State(word))).owner(PROP).part_array.state;
        let moved = stage.step(walk(outdoors([10.9, 12.0, SOLE]), [0.3, 0.0]));
        (state.0, !moved.hit.is_empty(), moved.place.origin.x > 11.1)
    };
    assert_eq!(after(0x0014), (0x000C, true, true), "shown and Ethereal: met, and passed");
    assert_eq!(after(0x400C), (0x4014, false, true), "hidden and Ethereal: not tested");
    assert_eq!(after(0x4008), (0x4008, true, false), "still hidden, so as sent; solid");
}

#[test]
fn a_damaged_env_cell_that_nothing_leads_to_is_noted_and_left_out() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let spare = world.room(TOWN, [40.0, 10.0, 10.0], [46.0, 16.0, 13.0]);
    for (damaged, loads) in [(spare, true), (east, false)] {
        let record = RecordId::cell(damaged.0);
        let cut_off = world.records()[&record][..20].to_vec();
        world.raw = [(record, cut_off)].into();
        let mut stage = Stage::empty(world.archive(), "retail");
        let mut enter = |cell| {
            stage.core.apply(Spawn::new(
                MOVER,
                ModelId::HUMAN,
                Some(within(cell, [13.0, 13.0, 10.1])),
            ))
        };
        assert_eq!(enter(west).is_ok(), loads);
        let refusal = enter(damaged).unwrap_err();
        assert!(
            matches!(refusal, Error::Data(DataError::Damaged { record: own, .. }) if own == record)
        );
        let is_noted = |fault: &String| fault.contains(&format!("{damaged} is damaged"));
        assert_eq!(stage.world.faults().iter().any(is_noted), loads);
    }
}

#[test]
fn a_bad_frame_is_an_error_only_in_a_placement_that_is_used() {
    let mut world = field();
    let slab = slab(&mut world, 1.0);
    let setup = world.setup(Setup::of([slab]).placement(3, &[at([f32::NAN; 3])]));
    let mut stage = Stage::empty(world.archive(), "retail");
    let spawn = Spawn::new(PROP, setup, Some(outdoors([12.0, 12.0, 0.0])));
    stage.core.apply(spawn.clone()).unwrap();
    assert_eq!(stage.cells(PROP), [FIRST]);
    assert_eq!(
        stage.world.faults(),
        [format!("placement 3 of Setup {setup} is damaged, and is left out")]
    );
    let selected = Position { placement: Some(3), ..Position::new(PROP, spawn.place.unwrap()) };
    for event in [Event::from(selected), Spawn { placement: 3, ..spawn }.into()] {
        assert!(matches!(stage.core.apply(event), Err(Error::Data(DataError::NotFinite(_)))));
    }
}
