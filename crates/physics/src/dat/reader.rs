//! A checked cursor over one record's bytes, and the primitives that records are made of.

use std::ops::Range;

use crate::geometry::{Plane, Sphere, Vec3};

/// Bytes that do not follow their record's layout.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset}, {cause}")]
pub struct Malformed {
    /// Counted from the start of the record.
    pub offset: usize,
    pub cause: Box<str>,
}

pub type Parsed<T> = Result<T, Malformed>;

pub struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
}

/// Reads a record that starts with its id and must end where `body` stops.
pub(super) fn whole<T>(
    id: u32,
    bytes: &[u8],
    body: impl FnOnce(&mut Reader) -> Parsed<T>,
) -> Parsed<T> {
    let mut reader = Reader::new(bytes);
    let stored = reader.u32()?;
    if stored != id {
        return Err(Reader::new(bytes).fault(format!("it has the id 0x{stored:08X}")));
    }
    let record = body(&mut reader)?;
    reader.finish()?;
    Ok(record)
}

/// What has been added to a flat list since it had `start` items.
pub(super) fn since<T>(start: usize, list: &[T]) -> Range<u32> {
    start as u32..list.len() as u32
}

/// The items of a flat list that a range from [`since`] names.
#[inline]
pub(super) fn span<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

/// The floats at the start of `bytes`.
#[inline]
pub(super) fn floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    let words = &bytes.as_chunks().0[..N];
    std::array::from_fn(|n| f32::from_le_bytes(words[n]))
}

/// The 32-bit word at `offset`.
#[inline]
pub(super) fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..offset + 4].as_chunks().0[0])
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len() }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    #[cold]
    pub fn fault(&self, cause: impl Into<Box<str>>) -> Malformed {
        Malformed { offset: self.offset(), cause: cause.into() }
    }

    #[cold]
    fn too_short(&self) -> Malformed {
        self.fault("it ends too soon")
    }

    pub fn finish(&self) -> Parsed<()> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(self.fault(format!("it should end, but has {left} more bytes"))),
        }
    }

    pub fn skip_rest(&mut self) {
        self.rest = &[];
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| self.too_short())
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Parsed<&'a [u8; N]> {
        let (array, rest) = self.rest.split_first_chunk().ok_or_else(|| self.too_short())?;
        self.rest = rest;
        Ok(array)
    }

    /// Skips to the next multiple of four from the start of the record.
    #[inline]
    pub fn align(&mut self) -> Parsed<()> {
        self.take(self.offset().wrapping_neg() % 4).map(drop)
    }

    #[inline]
    pub fn u8(&mut self) -> Parsed<u8> {
        self.array().map(|&[byte]| byte)
    }

    #[inline]
    pub fn u16(&mut self) -> Parsed<u16> {
        self.array().copied().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn i16(&mut self) -> Parsed<i16> {
        self.u16().map(u16::cast_signed)
    }

    #[inline]
    pub fn u32(&mut self) -> Parsed<u32> {
        self.array().copied().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn i32(&mut self) -> Parsed<i32> {
        self.u32().map(u32::cast_signed)
    }

    #[inline]
    pub fn f32(&mut self) -> Parsed<f32> {
        self.u32().map(f32::from_bits)
    }

    pub fn f64(&mut self) -> Parsed<f64> {
        self.array().copied().map(f64::from_le_bytes)
    }

    #[inline]
    pub fn floats<const N: usize>(&mut self) -> Parsed<[f32; N]> {
        self.take(4 * N).map(floats)
    }

    #[inline]
    pub fn vector(&mut self) -> Parsed<Vec3> {
        self.floats().map(Vec3::from_array)
    }

    #[inline]
    pub fn plane(&mut self) -> Parsed<Plane> {
        self.floats().map(|[x, y, z, d]| Plane { normal: Vec3::new(x, y, z), d })
    }

    #[inline]
    pub fn sphere(&mut self) -> Parsed<Sphere> {
        self.floats().map(|[x, y, z, radius]| Sphere { centre: Vec3::new(x, y, z), radius })
    }

    /// A count of one, two or four bytes. The last two of four are little-endian.
    pub fn compact_count(&mut self) -> Parsed<u32> {
        Ok(match u32::from(self.u8()?) {
            first @ ..0x80 => first,
            first @ ..0xC0 => (first - 0x80) << 8 | u32::from(self.u8()?),
            first => (first - 0xC0) << 24 | u32::from(self.u8()?) << 16 | u32::from(self.u16()?),
        })
    }

    /// An id's offset from its type's first id, in two or four bytes.
    pub fn packed_id(&mut self, base: u32) -> Parsed<u32> {
        Ok(match u32::from(self.u16()?) {
            short @ ..0x8000 => base + short,
            high => base + ((high & 0x3FFF) << 16) + u32::from(self.u16()?),
        })
    }

    pub fn string(&mut self) -> Parsed<String> {
        let length = match self.u16()? {
            0xFFFF => self.u32()?,
            short => short.into(),
        };
        let bytes = self.take(length as usize)?;
        self.align()?;
        Ok(encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
    }

    /// Refuses a count that the rest of the record could not hold, before anything is allocated.
    #[inline]
    pub fn fit(&self, count: u32, least_size: usize) -> Parsed<usize> {
        if (count as usize).saturating_mul(least_size) <= self.rest.len() {
            Ok(count as usize)
        } else {
            Err(self.too_short_for(count))
        }
    }

    #[cold]
    fn too_short_for(&self, count: u32) -> Malformed {
        self.fault(format!("it is too short for the {count} items that it counts"))
    }

    /// `count` items of `N` bytes each.
    #[inline]
    pub fn chunks<const N: usize>(&mut self, count: u32) -> Parsed<&'a [[u8; N]]> {
        Ok(self.take(self.fit(count, N)? * N)?.as_chunks().0)
    }

    /// A 32-bit count, then that many items of `N` bytes.
    #[inline]
    pub fn chunk_list<const N: usize>(&mut self) -> Parsed<&'a [[u8; N]]> {
        let count = self.u32()?;
        self.chunks(count)
    }

    #[inline]
    pub fn u16s(&mut self, count: u32) -> Parsed<Vec<u16>> {
        Ok(self.chunks(count)?.iter().copied().map(u16::from_le_bytes).collect())
    }

    #[inline]
    pub fn items<T>(
        &mut self,
        count: u32,
        least_size: usize,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::with_capacity(self.fit(count, least_size)?);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A 32-bit count, then that many items.
    #[inline]
    pub fn list<T>(
        &mut self,
        least_size: usize,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let count = self.u32()?;
        self.items(count, least_size, item)
    }

    /// A field that is there only if `present`; otherwise its type's default.
    #[inline]
    pub fn when<T: Default>(
        &mut self,
        present: bool,
        field: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if present { field(self) } else { Ok(T::default()) }
    }

    #[inline]
    pub fn optional<T>(
        &mut self,
        present: bool,
        field: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        present.then(|| field(self)).transpose()
    }
}
