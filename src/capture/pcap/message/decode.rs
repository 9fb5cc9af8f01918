//! A message's bytes to its fields. Reading stops after the last field that is needed.

use floodmark_physics::dat::Malformed;
use floodmark_physics::dat::reader::{Parsed, Reader};
use floodmark_physics::id::CellId;

use super::*;

const GFX_OBJ_BASE: u32 = 0x0100_0000;
/// Far above any real name. It bounds what a parked message holds.
const MAX_NAME_CHARS: usize = 256;

/// Decodes a whole message, opcode first. `None` if it is not about the world.
pub fn decode(bytes: &[u8]) -> Result<Option<Message>, Malformed> {
    let reader = &mut Reader::new(bytes);
    Ok(Some(match reader.u32()? {
        CREATE => Message::Create(description(reader)?),
        UPDATE => Message::Update(description(reader)?),
        PLAYER => Message::Player(id(reader)?),
        GAME_EVENT => Message::Addressee(id(reader)?),
        REMOVE => Message::Remove(id(reader)?),
        TELEPORT => Message::Teleport(stamp(reader)?),
        LOG_OFF => Message::LogOff,
        ACTION => return Ok(report(reader)?.map(Message::Report)),
        opcode @ (DELETE
        | POSITION
        | POSITION_AND_MOVEMENT
        | PARENT
        | PICKUP
        | STATE
        | APPEARANCE
        | MOVEMENT
        | VECTOR) => {
            let id = id(reader)?;
            let (instance, change) = change(opcode, reader)?;
            Message::ObjectChange { id, instance, change }
        }
        _ => return Ok(None),
    }))
}

/// With its instance stamp.
fn change(opcode: u32, reader: &mut Reader) -> Parsed<(Stamp, ObjectChange)> {
    Ok(match opcode {
        DELETE => (stamp(reader)?, ObjectChange::Delete),
        PICKUP => (stamp(reader)?, ObjectChange::Pickup(stamp(reader)?)),
        STATE => {
            let state = State(reader.u32()?);
            (stamp(reader)?, ObjectChange::State(state, stamp(reader)?))
        }
        APPEARANCE => {
            let parts = part_swaps(reader)?;
            (stamp(reader)?, ObjectChange::Appearance(parts, stamp(reader)?))
        }
        MOVEMENT => (stamp(reader)?, ObjectChange::Movement(movement(reader)?)),
        VECTOR => {
            let (velocity, omega) = (reader.vector()?, reader.vector()?);
            (stamp(reader)?, ObjectChange::Vector { velocity, omega, stamp: stamp(reader)? })
        }
        PARENT => {
            let (child, location, placement) = (id(reader)?, reader.u32()?, reader.u32()?);
            (
                stamp(reader)?,
                ObjectChange::Hold { child, location, placement, stamp: stamp(reader)? },
            )
        }
        _ => position(reader, opcode == POSITION_AND_MOVEMENT)?,
    })
}

fn position(reader: &mut Reader, with_movement: bool) -> Parsed<(Stamp, ObjectChange)> {
    let flags = reader.u32()?;
    let place = place(reader)?;
    // A set bit means that the component is left out, and is 0.
    let mut component = |bit| reader.when(flags & bit == 0, Reader::f32);
    let rotation = [component(0x08)?, component(0x10)?, component(0x20)?, component(0x40)?].into();
    let velocity = reader.optional(flags & 0x01 != 0, Reader::vector)?;
    let placement = reader.optional(flags & 0x02 != 0, Reader::u32)?;
    let [instance, position, teleport, force_position] = stamps(reader)?;
    let update = PositionUpdate {
        pose: ObjectPose { place, rotation },
        contact: flags & 0x04 != 0,
        velocity,
        placement,
        position,
        teleport,
        force_position,
        movement: reader.optional(with_movement, movement)?,
    };
    Ok((instance, ObjectChange::Position(update)))
}

fn movement(reader: &mut Reader) -> Parsed<Movement> {
    let [stamp, server_control] = stamps(reader)?;
    let _autonomous = reader.u8()?;
    reader.align()?;
    Ok(Movement { stamp, server_control, motion: motion_state(reader)? })
}

/// Reads a movement body. `None` if it is of another kind.
fn motion_state(reader: &mut Reader) -> Parsed<Option<MotionState>> {
    let (kind, _options, _stance) = (reader.u8()?, reader.u8()?, reader.u16()?);
    reader.optional(kind == 0, |reader| {
        let bits = reader.u32()?;
        let mut command = |bit: u32| reader.optional(bits & bit != 0, Reader::u16);
        let [stance, forward, _sidestep, _turn] =
            [command(0x1)?, command(0x2)?, command(0x8)?, command(0x20)?];
        Ok(MotionState { stance, forward, speed: reader.optional(bits & 0x4 != 0, Reader::f32)? })
    })
}

fn description(reader: &mut Reader) -> Parsed<Box<Description>> {
    let mut object = Box::<Description>::default();
    object.id = id(reader)?;
    object.parts = part_swaps(reader)?;
    physics(reader, &mut object)?;
    object.header_fields = reader.u32()?;
    object.name = reader.string()?.chars().take(MAX_NAME_CHARS).collect();
    object.class = match u32::from(reader.u16()?) {
        short @ ..0x8000 => short,
        high => (high & 0x7FFF) << 16 | u32::from(reader.u16()?),
    };
    let _icon = reader.packed_id(0)?;
    object.item_type = reader.u32()?;
    object.flags = reader.u32()?;
    Ok(object)
}

/// The fields are not in the order of their presence bits.
fn physics(reader: &mut Reader, object: &mut Description) -> Parsed<()> {
    let present = reader.u32()?;
    let has = |bit: u32| present & bit != 0;
    let words = |bits: u32| 4 * (present & bits).count_ones() as usize;
    let link = |reader: &mut Reader| Ok((id(reader)?, reader.u32()?));
    object.state = State(reader.u32()?);
    if has(0x1_0000) {
        let length = reader.u32()?;
        object.moving = length > 0;
        // The body has its own length, so the rest is sound even if it is not.
        let body = reader.take(length as usize)?;
        object.motion = motion_state(&mut Reader::new(body)).ok().flatten();
        let _autonomous = reader.when(object.moving, Reader::u32)?;
    } else {
        object.placement = reader.optional(has(0x2_0000), Reader::u32)?;
    }
    object.pose = reader.optional(has(0x8000), pose)?;
    object.motion_table = reader.optional(has(0x2), Reader::u32)?.map(MotionTableId);
    let _sound_and_effect_tables = reader.take(words(0x800 | 0x1000))?;
    object.setup = reader.optional(has(0x1), Reader::u32)?.map(ModelId);
    object.parent = reader.optional(has(0x20), link)?;
    object.children = reader.optional(has(0x40), |reader| reader.list(8, link))?;
    object.scale = reader.optional(has(0x80), Reader::f32)?;
    object.friction = reader.optional(has(0x100), Reader::f32)?;
    object.elasticity = reader.optional(has(0x200), Reader::f32)?;
    let _translucency = reader.take(words(0x4_0000))?;
    object.velocity = reader.optional(has(0x4), Reader::vector)?;
    let _acceleration = reader.take(3 * words(0x8))?;
    object.omega = reader.optional(has(0x10), Reader::vector)?;
    let _script_and_intensity = reader.take(words(0x2000 | 0x4000))?;
    let [position, movement, state, vector, teleport] = stamps(reader)?;
    let [server_control, force_position, appearance, instance] = stamps(reader)?;
    object.stamps = Stamps {
        position,
        movement,
        state,
        vector,
        teleport,
        server_control,
        force_position,
        appearance,
        instance,
    };
    reader.align()
}

/// Of all the changes to an object's look, only these matter to collision.
fn part_swaps(reader: &mut Reader) -> Parsed<Vec<PartSwap>> {
    let &[_version, palettes, textures, parts] = reader.array()?;
    let _base_palette = reader.when(palettes > 0, |reader| reader.packed_id(0))?;
    for _ in 0..palettes {
        let (_palette, _range) = (reader.packed_id(0)?, reader.u16()?);
    }
    for _ in 0..textures {
        let (_part, _old, _new) = (reader.u8()?, reader.packed_id(0)?, reader.packed_id(0)?);
    }
    let swaps = reader.items(parts.into(), 3, |reader| {
        Ok(PartSwap { index: reader.u8()?.into(), model: ModelId(reader.packed_id(GFX_OBJ_BASE)?) })
    })?;
    reader.align()?;
    Ok(swaps)
}

fn report(reader: &mut Reader) -> Parsed<Option<Report>> {
    let (_counter, code) = (reader.u32()?, reader.u32()?);
    let mut jump = None;
    match code {
        AUTONOMOUS_POSITION => {}
        JUMP => jump = Some(Action::Jump { extent: reader.f32()?, velocity: reader.vector()? }),
        MOVE_TO_STATE => {
            // The keys held: a word for each of eleven bits, then a count of 8-byte actions.
            let bits = reader.u32()?;
            reader.take((4 * (bits & 0x7FF).count_ones() + 8 * (bits >> 11 & 31)) as usize)?;
        }
        _ => return Ok(None),
    }
    let pose = pose(reader)?;
    let [instance, server_control, teleport, force_position] = stamps(reader)?;
    let contact = reader.when(jump.is_none(), Reader::u8)? & 1 != 0;
    let action = jump.unwrap_or(match code {
        MOVE_TO_STATE => Action::MoveToState { contact },
        _ => Action::AutonomousPosition { contact },
    });
    Ok(Some(Report { action, pose, instance, server_control, teleport, force_position }))
}

fn id(reader: &mut Reader) -> Parsed<ObjectId> {
    reader.u32().map(ObjectId)
}

fn stamp(reader: &mut Reader) -> Parsed<Stamp> {
    reader.u16().map(Stamp)
}

fn stamps<const N: usize>(reader: &mut Reader) -> Parsed<[Stamp; N]> {
    let pairs = reader.chunks(N as u32)?;
    Ok(std::array::from_fn(|n| Stamp(u16::from_le_bytes(pairs[n]))))
}

fn place(reader: &mut Reader) -> Parsed<Place> {
    Ok(Place { cell: CellId(reader.u32()?), origin: reader.vector()? })
}

fn pose(reader: &mut Reader) -> Parsed<ObjectPose> {
    Ok(ObjectPose { place: place(reader)?, rotation: reader.floats()?.into() })
}
