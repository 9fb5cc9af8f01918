//! Tells the observations of one capture from those of another with as many events.

use xxhash_rust::xxh3::Xxh3Default;

use floodmark_physics::event::{Event, Prepared};

/// A hash of which objects the events name, and where they send them. Files hold it, so what goes
/// into it may not change.
#[derive(Default)]
pub struct CaptureDigest(Xxh3Default);

impl CaptureDigest {
    pub fn add(&mut self, Prepared { at, event, .. }: &Prepared) {
        let Some(id) = event.object() else { return };
        let place = event.place().unwrap_or_default();
        let (target, setup) = match event {
            Event::Move(step) => (step.target.to_array(), 0),
            Event::Velocity(new) => (new.velocity.to_array(), 0),
            Event::Motion(motion) => ([motion.speed; 3], motion.command.0),
            Event::Tick(tick) => ([tick.dt; 3], 0),
            Event::Spawn(spawn) => ([0.0; 3], spawn.setup.0),
            _ => ([0.0; 3], 0),
        };
        // Adding zero makes -0 and 0 the same, as a trace writes them.
        let bits = |point: [f32; 3]| point.map(|part| (part + 0.0).to_bits());
        let words = [[id.0, setup, place.cell.0], bits(place.origin.to_array()), bits(target)];
        self.0.update(&at.to_le_bytes());
        self.0.update(words.map(|three| three.map(u32::to_le_bytes)).as_flattened().as_flattened());
    }

    pub fn finish(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}
