//! What a movement's motion state means as a `motion`.

use floodmark_physics::event::Motion;
use floodmark_physics::id::{Command, ObjectId};
use floodmark_physics::limits;

use crate::capture::pcap::message::MotionState;

const STYLE_BIT: u32 = 0x8000_0000;

impl MotionState {
    /// The forward command. Any but the commonest stays a low half, for the motion table to complete.
    pub(super) fn command(self) -> Option<Command> {
        let low_half = u32::from(self.forward?);
        let mut known = [Command::READY, Command::ON, Command::OFF].into_iter();
        Some(known.find(|command| command.0 & 0xFFFF == low_half).unwrap_or(Command(low_half)))
    }

    /// `None` at a speed that the physics does not play, such as backwards.
    pub(super) fn motion(self, id: ObjectId) -> Option<Motion> {
        let style = self.stance.map(|stance| Command(STYLE_BIT | u32::from(stance)));
        let motion = Motion {
            id,
            command: self.command().unwrap_or(Command::READY),
            style: style.unwrap_or(Command::NON_COMBAT),
            speed: self.speed.unwrap_or(1.0),
        };
        limits::admit(&mut motion.into()).is_ok().then_some(motion)
    }
}
