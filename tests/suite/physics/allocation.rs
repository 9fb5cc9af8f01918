//! A resolve allocates nothing once its trees are laid out and its obstacles are posed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use floodmark_physics::Rules;
use floodmark_physics::event::{Place, Spawn};
use floodmark_physics::geometry::vec3;
use floodmark_physics::id::ModelId;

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
