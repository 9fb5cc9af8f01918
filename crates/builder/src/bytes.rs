//! Little-endian bytes from values, written without any of the parsers' code.

use floodmark_physics::geometry::{Cylinder, Frame, Plane, Sphere, Vec3};
use floodmark_physics::id::{CellId, ModelId};

/// The bytes of each value in turn. A bare integer takes four bytes, and so does a bare float.
#[doc(hidden)]
#[macro_export]
macro_rules! bytes_of {
    ($($value:expr),* $(,)?) => {{
        let mut out = Vec::<u8>::new();
        $($crate::bytes::Put::put(&$value, &mut out);)*
        out
    }};
}
#[doc(inline)]
pub use bytes_of as bytes;

pub trait Put {
    fn put(&self, out: &mut Vec<u8>);
}

macro_rules! put_as {
    ($($($type:ty),+ => |$value:ident| $bytes:expr;)*) => {$($(
        impl Put for $type {
            fn put(&self, out: &mut Vec<u8>) {
                let $value = self;
                out.extend($bytes);
            }
        }
    )+)*};
}

put_as! {
    u8, u16, i16, u32, i32, f32 => |number| number.to_le_bytes();
    usize => |count| (*count as u32).to_le_bytes();
    bool => |flag| u32::from(*flag).to_le_bytes();
    ModelId, CellId => |id| id.0.to_le_bytes();
    Vec3 => |vector| bytes![vector.to_array()];
    Plane => |plane| bytes![plane.normal, plane.d];
    Sphere => |sphere| bytes![sphere.centre, sphere.radius];
    Cylinder => |cylinder| bytes![cylinder.base, cylinder.radius, cylinder.height];
    Frame => |frame| bytes![frame.origin, frame.rotation().to_array()];
    &str => |text| aligned(bytes![text.len() as u16, text.as_bytes().to_vec()]);
}

impl<T: Put> Put for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }
}

impl<T: Put, const N: usize> Put for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }
}

impl<T: Put> Put for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }
}

impl<A: Put, B: Put> Put for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend(bytes![self.0, self.1]);
    }
}

/// The items one after another.
pub fn each<T: Put>(items: impl IntoIterator<Item = T>) -> Vec<u8> {
    bytes![items.into_iter().collect::<Vec<_>>()]
}

/// A 32-bit count, then the items.
pub fn list<T: Put>(items: impl IntoIterator<Item = T>) -> Vec<u8> {
    let items: Vec<T> = items.into_iter().collect();
    bytes![items.len(), items]
}

/// Padded to a multiple of four. The padding is not zeros, since readers must ignore it.
pub fn aligned(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), 0xCD);
    bytes
}

/// A tree node's tag, which is stored backwards.
pub fn tag(name: &[u8; 4]) -> u32 {
    u32::from_be_bytes(*name)
}
