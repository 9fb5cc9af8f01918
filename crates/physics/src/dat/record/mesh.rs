//! Vertices and polygons, which GfxObjs and Environments share.

use crate::dat::reader::{Parsed, Reader, floats};
use crate::geometry::Vec3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    /// How many texture coordinates were passed over.
    pub texture_coordinates: u32,
}

impl Vertices {
    pub(super) fn read(reader: &mut Reader) -> Parsed<Self> {
        let kind = reader.u32()?;
        if kind != 1 {
            return Err(reader.fault(format!("its vertices are of the unknown type {kind}")));
        }
        let mut texture_coordinates = 0;
        let positions = reader.list(28, |reader| {
            let vertex = reader.array::<28>()?;
            let count = u16::from_le_bytes([vertex[2], vertex[3]]);
            reader.take(8 * usize::from(count))?;
            texture_coordinates += u32::from(count);
            Ok(Vec3::from_array(floats(&vertex[4..])))
        })?;
        Ok(Self { positions, texture_coordinates })
    }
}

/// A list of polygons, numbered by position. Every vertex number is inside the vertex list.
/// A polygon may have any number of vertices and no area.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Polygons {
    /// The vertex numbers of every polygon in turn, in winding order.
    pub vertices: Vec<u16>,
    /// Where each polygon's numbers end in `vertices`.
    pub ends: Vec<u32>,
    /// How many texture indices were passed over, for front and back faces.
    pub texture_indices: [u32; 2],
}

impl Polygons {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The vertex numbers of one polygon.
    #[inline]
    pub fn get(&self, polygon: usize) -> Option<&[u16]> {
        (polygon < self.len()).then(|| self.at(polygon))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u16]> {
        (0..self.len()).map(|polygon| self.at(polygon))
    }

    #[inline]
    fn at(&self, polygon: usize) -> &[u16] {
        let start = polygon.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.vertices[start as usize..self.ends[polygon] as usize]
    }

    pub(super) fn read(reader: &mut Reader, count: u32, over: &Vertices) -> Parsed<Self> {
        let mut vertices = Vec::with_capacity(4 * reader.fit(count, 12)?);
        let mut texture_indices = [0; 2];
        let ends = reader.items(count, 12, |reader| {
            let &[_, _, corners, stippling, s0, s1, s2, s3, ..] = reader.array::<12>()?;
            for &number in reader.chunks(corners.into())? {
                let number = u16::from_le_bytes(number);
                if usize::from(number) >= over.positions.len() {
                    let cause = format!("a polygon names vertex {number}, which does not exist");
                    return Err(reader.fault(cause));
                }
                vertices.push(number);
            }
            let has_back = u32::from_le_bytes([s0, s1, s2, s3]) == 2;
            let front = if stippling & 0x4 == 0 { corners } else { 0 };
            let back = if has_back && stippling & 0x8 == 0 { corners } else { 0 };
            reader.take(usize::from(front) + usize::from(back))?;
            texture_indices[0] += u32::from(front);
            texture_indices[1] += u32::from(back);
            Ok(vertices.len() as u32)
        })?;
        Ok(Self { vertices, ends, texture_indices })
    }
}
