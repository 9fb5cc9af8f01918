//! Values as bytes, for temporary files. Only the process that wrote them reads them, so there is no
//! version.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

pub use floodmark_physics::dat::reader::{Parsed, Reader};
use floodmark_physics::event::{Contact, Missing, PartSwap, Place};
use floodmark_physics::geometry::{Cylinder, Plane, Rotation, Sphere, Vec3};
use floodmark_physics::id::*;
use rustc_hash::FxHashMap;
use smallvec::{Array, SmallVec};

pub trait Codec: Sized {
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
    ($($kind:ty { $($field:tt),+ })+) => {const _: () = {
        use $crate::support::codec::{Codec, Parsed, Reader};
        $(impl Codec for $kind {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            #[inline]
            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                Ok(Self { $($field: Codec::take_from(reader)?),+ })
            }
        })+
    };};
}

macro_rules! enums {
    ($($kind:ident $(<$item:ident>)? {
        $($tag:literal $variant:ident $(($($field:ident),+))? $({$($named:ident),+})?),+
    })+) => {const _: () = {
        use $crate::support::codec::{Codec, Parsed, Reader};
        $(impl$(<$item: Codec>)? Codec for $kind$(<$item>)? {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($($field),+))? $({$($named),+})? => {
                        out.push($tag);
                        $($($field.put(out);)+)?
                        $($($named.put(out);)+)?
                    })+
                }
            }

            #[inline]
            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                match reader.u8()? {
                    $($tag => {
                        $($(let $field = Codec::take_from(reader)?;)+)?
                        $($(let $named = Codec::take_from(reader)?;)+)?
                        Ok(Self::$variant $(($($field),+))? $({$($named),+})?)
                    })+
                    _ => Err(reader.fault("it has an unknown tag")),
                }
            }
        })+
    };};
}

macro_rules! flags {
    ($($kind:ty),+) => {const _: () = {
        use $crate::support::codec::{Codec, Parsed, Reader};
        $(impl Codec for $kind {
            fn put(&self, out: &mut Vec<u8>) {
                self.bits().put(out);
            }

            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                Codec::take_from(reader).map(Self::from_bits_retain)
            }
        })+
    };};
}

/// Each is its length and then its items, which have this pattern.
macro_rules! collections {
    ($([$($bounds:tt)*] $kind:ty: $item:pat => $($part:ident),+;)+) => {$(
        impl<$($bounds)*> Codec for $kind {
            fn put(&self, out: &mut Vec<u8>) {
                (self.len() as u32).put(out);
                for $item in self {
                    $($part.put(out);)+
                }
            }

            fn take_from(reader: &mut Reader) -> Parsed<Self> {
                let count = reader.u32()?;
                reader.items(count, 1, Codec::take_from).map(Self::from_iter)
            }
        }
    )+};
}

pub(crate) use {enums, flags, structs};

numbers!(u8, u16, u32, u64, usize, f32, f64);

structs! {
    AnimationId { 0 }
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
    Cylinder { base, radius, height }
    Place { cell, origin }
    PartSwap { index, model }
    Contact { plane, cell, water }
    Range<u64> { start, end }
}

enums! {
    Option<T> { 0 None, 1 Some(value) }
    Missing { 0 Setup(id), 1 Cell(id) }
    OwnerKey { 0 Live(id), 1 Static(landblock, key) }
    StaticKey {
        0 LandblockObject { index }, 1 Scenery { i, j, index }, 2 CellObject { cell, index },
        3 Extra { index }, 4 Printed(id)
    }
}

collections! {
    [T: Codec] Vec<T>: item => item;
    [A: Array<Item: Codec>] SmallVec<A>: item => item;
    [T: Codec + Ord] BTreeSet<T>: item => item;
    [K: Codec + Ord, V: Codec] BTreeMap<K, V>: (key, value) => key, value;
    [K: Codec + Eq + Hash, V: Codec] FxHashMap<K, V>: (key, value) => key, value;
}

impl Codec for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        Ok(reader.u8()? != 0)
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

impl Codec for Arc<str> {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_string().put(out);
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        String::take_from(reader).map(Self::from)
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

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take_from(reader: &mut Reader) -> Parsed<Self> {
        Ok((A::take_from(reader)?, B::take_from(reader)?))
    }
}
