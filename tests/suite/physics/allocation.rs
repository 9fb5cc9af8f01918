//! A resolve and a tick allocate nothing once their trees are laid out and their obstacles are posed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use floodmark_physics::Rules;
use floodmark_physics::event::{Place, Position, Spawn, Tick, Velocity};
use floodmark_physics::geometry::vec3;
use floodmark_physics::id::{CellId, ModelId};

use super::properties::SAMPLE;
use crate::support::stage::{MOVER, fly, walk};

thread_local! {
    /// Counted for each thread, since other tests run at the same time.
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_resolve_allocates_nothing() {
    let at_every_static = SAMPLE.places.iter().flat_map(|&Place { cell, origin }| {
        let place = Place { cell, origin: origin + vec3(-1.5, -0.5, 0.005) };
        [walk(place, [3.0, 1.0]), fly(place, origin + vec3(1.0, 0.0, -0.5))]
    });
    let steps: Vec<_> = at_every_static.collect();
    for (name, rules) in Rules::SETS {
        let before = ALLOCATIONS.get();
        let mut core = SAMPLE.loaded(rules);
        assert!(ALLOCATIONS.get() > before, "allocations are counted");
        core.perform(&Spawn::new(MOVER, ModelId::HUMAN, None).into()).unwrap();
        let mut collisions = || {
            let answers = steps.iter().map(|step| core.space.resolve(step).unwrap());
            answers.filter(|moved| moved.collision_normal.is_some()).count()
        };
        let (cold, before) = (collisions(), ALLOCATIONS.get());
        let (warm, after) = (collisions(), ALLOCATIONS.get());
        assert_eq!((after - before, warm), (0, cold), "{name}");
        assert!(warm > steps.len() / 4, "{name}: only {warm} of {} steps collide", steps.len());
    }
}

#[test]
fn a_tick_of_an_object_in_flight_allocates_nothing() {
    let mut core = SAMPLE.loaded(Rules::RETAIL);
    let start = Place::new(CellId(0xA9B4_0031), [160.0, 12.0, 100.0]);
    core.apply(Spawn::new(MOVER, ModelId::HUMAN, Some(start))).unwrap();
    // Over a cell's border, down to the ground, and along it.
    let mut fly = || {
        core.apply(Position::new(MOVER, start)).unwrap();
        core.apply(Velocity::new(MOVER, vec3(10.0, 0.0, 1.0))).unwrap();
        let before = ALLOCATIONS.get();
        let last = (0..90).map(|_| core.apply(Tick::new(MOVER, 1.0 / 30.0)).unwrap()).last();
        (ALLOCATIONS.get() - before, last.flatten().unwrap())
    };
    let (_cold, (allocations, end)) = (fly(), fly());
    assert!(end.contact.is_some() && end.place.cell != start.cell, "{end:?}");
    assert_eq!(allocations, 0);
}
