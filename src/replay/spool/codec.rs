//! A prepared event as bytes. Only the process that wrote them reads them, so there is no version.

use floodmark_physics::dat::reader::{Parsed, Reader};
use floodmark_physics::event::*;
use floodmark_physics::geometry::{Plane, Rotation, Sphere, Vec3};
use floodmark_physics::id::{
    CellId, Command, LandblockId, ModelId, MotionTableId, ObjectId, State,
};

pub(super) trait Codec: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take_from(reader: &mut Reader) -> Parsed<Self>;
}

macro_rules! numbers {
    ($($kind:ty),+) => {$(
        impl Codec for $kind {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                reader.array().copied().map(Self::from_le_bytes)
            }
        }
    )+};
}

/// A field that is left out here does not compile.
macro_rules! structs {
    ($($kind:ident { $($field:tt),+ })+) => {$(
        impl Codec for $kind {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            #[inline]
            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                Ok(Self { $($field: Codec::take_from(reader)?),+ })
            }
        }
    )+};
}

macro_rules! enums {
    ($($kind:ident $(<$item:ident>)? {
        $($tag:literal $variant:ident $(($($field:ident),+))?),+
    })+) => {$(
        impl$(<$item: Codec>)? Codec for $kind$(<$item>)? {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($($field),+))? => {
                        out.push($tag);
                        $($($field.put(out);)+)?
                    })+
                }
            }

            #[inline]
            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                match reader.u8()? {
                    $($tag => {
                        $($(let $field = Codec::take_from(reader)?;)+)?
                        Ok(Self::$variant $(($($field),+))?)
                    })+
                    _ => Err(reader.fault("it has an unknown tag")),
                }
            }
        }
    )+};
}

numbers!(u8, u16, u32, u64, f32, f64);

structs! {
    CellId { 0 }
    Command { 0 }
    LandblockId { 0 }
    ModelId { 0 }
    MotionTableId { 0 }
    ObjectId { 0 }
    State { 0 }
    Vec3 { x, y, z }
    Rotation { w, x, y, z }
    Plane { normal, d }
    Sphere { centre, radius }
    Place { cell, origin }
    PartSwap { index, model }
    Spawn {
        id, setup, place, rotation, scale, state, motion_table, placement, parts, name, search,
        traits, velocity, omega, friction, elasticity, motion
    }
    Position { id, place, rotation, placement, search }
    Move { id, target, velocity, rotation, aim, body, from, derived }
    Velocity { id, velocity, omega }
    Motion { id, command, style, speed }
    Tick { id, dt, derived }
    Body { foot, head, step_up, step_down }
    Start { place, rotation, footing }
    ContactState { contact, on_walkable, sliding, stall }
    Contact { plane, cell, water }
    Prepared { at, time, event, missing }
}

enums! {
    Option<T> { 0 None, 1 Some(value) }
    MotionTable { 0 OfSetup, 1 None, 2 Named(id) }
    Missing { 0 Setup(id), 1 Cell(id) }
    Event {
        0 Load(id), 1 Unload(id), 2 Spawn(spawn), 3 Position(position), 4 Move(step),
        5 State(id, state), 6 Appearance(id, parts), 7 Withdraw(id), 8 Despawn(id), 9 Mark(name),
        10 Velocity(velocity), 11 Motion(motion), 12 Tick(tick)
    }
}

impl Codec for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        Ok(reader.u8()? != 0)
    }
}

impl Codec for Traits {
    fn put(&self, out: &mut Vec<u8>) {
        self.bits().put(out);
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        Codec::take_from(reader).map(Self::from_bits_retain)
    }
}

impl Codec for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        Self::from_utf8(Codec::take_from(reader)?).map_err(|error| reader.fault(error.to_string()))
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        (0..reader.u32()?).map(|_| T::take_from(reader)).collect()
    }
}

impl<T: Codec> Codec for Box<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        T::take_from(reader).map(Self::new)
    }
}
