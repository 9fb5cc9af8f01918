//! What a description means as a spawn, and which messages are too damaged to obey.

use std::mem;

use floodmark_physics::event::{MotionTable, RESTING, Spawn, Traits, Velocity};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ModelId, ObjectId, State};
use floodmark_physics::limits::{self, Violation};

use crate::capture::names::FIXTURE_IDS;
use crate::capture::pcap::message::{
    Description, Message, MotionState, ObjectChange, ObjectPose, Report,
};

const CREATURE_TYPE: u32 = 0x10;
const FIXED_IN_PLACE: u32 = 0x4;
const STORAGE_CLASS: u32 = 9687;
/// A hook's type, and the types of item that it takes. An item that can hang on one has the first.
const HOOK_FIELDS: u32 = 0x3000_0000;
const CORPSE: u32 = 0x2000;
const TRAIT_FLAGS: [(u32, Traits); 6] = [
    (CORPSE, Traits::AS_SENT),
    (0x8, Traits::PLAYER),
    (0x20, Traits::PK),
    (0x200_0000, Traits::PK_LITE),
    (0x20_0000, Traits::IMPENETRABLE),
    (0x40_0000, Traits::BYPASS),
];
/// The state of a player who is in the world.
const PLAYER_STATE: State = State(0x40_0408);

/// Holds a message to the limits of the events that it could become. This comes before any stamp
/// is stored, so that a damaged message cannot make a good one look stale.
pub(in crate::capture::pcap) fn admit(mut message: Message) -> Result<Message, Violation> {
    let pose = match &mut message {
        Message::Create(object) | Message::Update(object) => {
            limits::check_model(object.setup.unwrap_or_default(), object.scale.unwrap_or(1.0))?;
            object.drop_absurd_dynamics();
            // A held item often carries its holder's position, and a cell of 0 is no position.
            let is_held = object.holder().is_some();
            object.pose.take_if(|pose| is_held || pose.place.cell.0 == 0);
            object.pose.as_mut()
        }
        Message::ObjectChange { change: ObjectChange::Position(update), .. } => {
            Some(&mut update.pose)
        }
        &mut Message::ObjectChange {
            id,
            change: ObjectChange::Vector { velocity, omega, .. },
            ..
        } => {
            limits::admit(&mut Velocity { id, velocity, omega }.into())?;
            None
        }
        Message::Report(Report { pose, .. }) => Some(pose),
        _ => None,
    };
    if let Some(ObjectPose { place, rotation }) = pose {
        limits::admit_pose(*place, Some(rotation))?;
    }
    Ok(message)
}

/// The player of a recording that lacks his description.
pub(super) fn human(id: ObjectId) -> Spawn {
    Spawn {
        state: Some(PLAYER_STATE),
        traits: Traits::CREATURE | Traits::PLAYER,
        ..Spawn::new(id, ModelId::HUMAN, None)
    }
}

impl Description {
    pub(super) fn holder(&self) -> Option<ObjectId> {
        self.parent.map(|(id, _)| id).filter(|id| id.0 != 0)
    }

    pub(super) fn effective_placement(&self) -> u32 {
        self.placement.unwrap_or(if self.moving { RESTING } else { 0 })
    }

    /// One of a landblock's own doors, signs and chests, which stand where they were built. Most
    /// have Gravity, and a hanging sign is even sent with the velocity that it has built up.
    pub(super) fn is_built_in(&self) -> bool {
        FIXTURE_IDS.contains(&self.id.0) && self.flags & FIXED_IN_PLACE != 0
    }

    /// The object is still an obstacle without them, so they do not condemn the message.
    fn drop_absurd_dynamics(&mut self) {
        let is_sound = |value: f32| value.abs() <= limits::MAX_VELOCITY;
        for vector in [&mut self.velocity, &mut self.omega] {
            vector.take_if(|vector| !vector.to_array().into_iter().all(is_sound));
        }
        for number in [&mut self.friction, &mut self.elasticity] {
            number.take_if(|number| !is_sound(*number));
        }
    }

    /// Takes the name and the parts.
    pub(super) fn take_spawn(&mut self) -> Spawn {
        let flagged = TRAIT_FLAGS.into_iter().filter(|&(flags, _)| self.flags & flags == flags);
        let mut traits: Traits = flagged.map(|(_, meaning)| meaning).collect();
        traits.set(Traits::CREATURE, self.item_type & CREATURE_TYPE != 0);
        if self.class == STORAGE_CLASS || self.header_fields & HOOK_FIELDS == HOOK_FIELDS {
            traits |= Traits::AS_SENT;
        }
        let motion_table = self.motion_table.filter(|table| table.0 != 0);
        Spawn {
            id: self.id,
            setup: self.setup.unwrap_or_default(),
            place: self.pose.map(|pose| pose.place),
            rotation: self.pose.map(|pose| pose.rotation).unwrap_or_default(),
            scale: self.scale.unwrap_or(1.0),
            state: Some(self.state),
            motion_table: motion_table.map_or(MotionTable::None, MotionTable::Named),
            placement: self.effective_placement(),
            parts: mem::take(&mut self.parts),
            name: Some(mem::take(&mut self.name)).filter(|name| !name.is_empty()),
            search: false,
            traits,
            velocity: self.velocity.unwrap_or(Vec3::ZERO),
            omega: self.omega.unwrap_or(Vec3::ZERO),
            friction: self.friction,
            elasticity: self.elasticity,
            motion: self.motion.and_then(MotionState::command),
        }
    }
}
