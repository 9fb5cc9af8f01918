//! A polygon's edges, tested four at a time.

use super::Vec3;
use super::wide::{f32x4, lanes, spread};
use crate::rules::Footprint;

/// Four edges in order. A polygon's last group is filled up by repeating its last edge.
#[derive(Debug, Clone, Copy)]
pub struct Edges {
    /// The x, y and z of each.
    from: [f32x4; 3],
    along: [f32x4; 3],
    /// In the polygon's plane, and as long as the edge.
    inward: [f32x4; 3],
    along_squared: f32x4,
    inward_squared: f32x4,
}

#[inline]
fn dot(a: &[f32x4; 3], b: &[f32x4; 3]) -> f32x4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Edges {
    /// From the last vertex to the first, then in winding order.
    pub fn of_polygon(vertices: &[Vec3], normal: Vec3) -> impl Iterator<Item = Self> {
        let count = vertices.len();
        (0..count).step_by(4).map(move |first| {
            let ends = [0, 1, 2, 3].map(|lane| (first + lane).min(count - 1));
            let from = ends.map(|end| vertices[(end + count - 1) % count]);
            let along = [0, 1, 2, 3].map(|lane| vertices[ends[lane]] - from[lane]);
            let [from, along, inward] =
                [from, along, along.map(|along| normal.cross(along))].map(|vectors| {
                    let [axes @ .., _] = f32x4::transpose(vectors.map(lanes));
                    axes
                });
            Self {
                from,
                along,
                inward,
                along_squared: dot(&along, &along),
                inward_squared: dot(&inward, &inward),
            }
        })
    }

    #[inline]
    fn offsets(&self, point: &[f32x4; 3]) -> [f32x4; 3] {
        [point[0] - self.from[0], point[1] - self.from[1], point[2] - self.from[2]]
    }

    /// The game's test of whether a disc in a polygon's plane meets it. The first edge that the
    /// disc is clear of or lies across decides; failing that, whether its centre is inside.
    /// `scalar_tests::meets_disc` says the same one edge at a time.
    #[inline(always)]
    pub fn meet_disc(
        groups: &[Self],
        centre: Vec3,
        radius_squared: f32,
        footprint: Footprint,
    ) -> bool {
        let (centre, radius_squared) = (spread(lanes(centre)), f32x4::splat(radius_squared));
        let mut is_inside = true;
        for edges in groups {
            let offsets = edges.offsets(&centre);
            let sides = dot(&offsets, &edges.inward);
            let outside = sides.simd_lt(f32x4::ZERO);
            if groups.len() == 1 && outside.none() {
                break;
            }
            let progress = dot(&offsets, &edges.along);
            let beside =
                outside & progress.simd_ge(f32x4::ZERO) & progress.simd_le(edges.along_squared);
            let mut clear = (outside
                & (edges.inward_squared * radius_squared).simd_lt(sides * sides))
            .to_bitmask();
            if footprint == Footprint::FirstEdge {
                clear |= outside.to_bitmask() & !beside.to_bitmask();
            }
            let deciding =
                clear | (beside | dot(&offsets, &offsets).simd_le(radius_squared)).to_bitmask();
            if deciding != 0 {
                return deciding.trailing_zeros() < clear.trailing_zeros();
            }
            is_inside &= outside.none();
        }
        is_inside
    }

    /// The inward vector of the first edge, not the nearest, that a point in the plane is outside.
    pub fn first_outside(groups: &[Self], point: Vec3) -> Option<Vec3> {
        groups.iter().find_map(|edges| {
            let sides = dot(&edges.offsets(&spread(lanes(point))), &edges.inward);
            let lane = sides.to_array().into_iter().position(|side| side < 0.0)?;
            Some(edges.inward.map(|axis| axis.to_array()[lane]).into())
        })
    }
}
