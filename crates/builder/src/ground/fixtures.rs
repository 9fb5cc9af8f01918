//! Things to walk into, onto and off. Each stands on z = 0, within 4 m of the origin.

use crate::world::{Solid, cuboid, prism};

/// Solids that do not overlap.
pub type Fixture = Vec<Solid>;

/// The step-up heights of the four original movers.
pub const STEP_UPS: [f32; 4] = [0.3, 0.35, 0.6, 1.0];
/// Those, their step-down heights, and the short drop of a mover that is not on walkable ground.
pub const STEPS: [f32; 8] = [0.04, 0.3, 0.35, 0.6, 0.9, 1.0, 1.5, 2.0];

/// A centimetre under and a centimetre over each length.
pub fn either_side(lengths: &[f32]) -> impl Iterator<Item = f32> {
    lengths.iter().flat_map(|length| [length - 0.01, length + 0.01])
}

/// A profile in x and z, 4 m wide.
fn section(profile: &[[f32; 2]]) -> Solid {
    prism(&Vec::from_iter(profile.iter().map(|&[x, z]| [x, -2.0, z])), [0.0, 4.0, 0.0])
}

/// An outline in x and y, raised from the floor.
fn pillar(outline: &[[f32; 2]], height: f32) -> Solid {
    prism(&Vec::from_iter(outline.iter().map(|&[x, y]| [x, y, 0.0])), [0.0, 0.0, height])
}

fn tan(degrees: f64) -> f32 {
    libm::tan(degrees.to_radians()) as f32
}

pub fn platform(height: f32) -> Fixture {
    vec![cuboid([-2.0, -2.0, 0.0], [2.0, 2.0, height])]
}

/// It rises eastwards to a landing that starts at x = 1.
pub fn ramp(degrees: f64) -> Fixture {
    let run = (2.5 / tan(degrees)).min(4.0);
    let height = run * tan(degrees);
    vec![section(&[[1.0 - run, 0.0], [1.0, height], [3.0, height], [3.0, 0.0]])]
}

/// Two slopes that meet at the floor along x = 0.
pub fn gully(degrees: f64) -> Fixture {
    let run = (3.0 / tan(degrees)).min(3.0);
    let height = run * tan(degrees);
    let bank = |side: f32| {
        section(&[[0.0, 0.0], [side * run, height], [side * 4.0, height], [side * 4.0, 0.0]])
    };
    vec![bank(-1.0), bank(1.0)]
}

/// A slab that hangs level at a height.
pub fn overhang(height: f32) -> Fixture {
    vec![cuboid([-2.0, -2.0, height], [2.0, 2.0, height + 0.3])]
}

/// A ceiling that comes down to the floor.
pub fn eave() -> Fixture {
    vec![section(&[[-3.0, 3.5], [3.0, 3.5], [3.0, 0.0]])]
}

/// A ramp of one in four under a slab that is this high above its two ends.
pub fn covered_ramp(at_foot: f32, at_top: f32) -> Fixture {
    let (low, high) = (at_foot, 1.5 + at_top);
    vec![
        section(&[[-3.0, 0.0], [3.0, 1.5], [3.0, 0.0]]),
        section(&[[-3.0, low], [3.0, high], [3.0, high + 0.3], [-3.0, low + 0.3]]),
    ]
}

/// Two walls that meet at x = 3, and open westwards at this angle.
pub fn corner(degrees: f64) -> Fixture {
    let depth = (3.0 / tan(degrees / 2.0)).min(6.0);
    let (mouth, half_width) = (3.0 - depth, depth * tan(degrees / 2.0));
    let wall = |y: f32| pillar(&[[3.0, 0.0], [mouth, y], [3.0, y]], 3.5);
    vec![wall(-half_width), wall(half_width)]
}

/// Two blocks with a slot between them, to be walked through or fallen into.
pub fn gap(width: f32) -> Fixture {
    let half = width / 2.0;
    vec![cuboid([-2.0, -3.0, 0.0], [2.0, -half, 2.5]), cuboid([-2.0, half, 0.0], [2.0, 3.0, 2.5])]
}

/// A square hole in a platform.
pub fn pit(width: f32) -> Fixture {
    let half = width / 2.0;
    let end = |from, to| cuboid([from, -half, 0.0], [to, half, 2.5]);
    [gap(width), vec![end(-2.0, -half), end(half, 2.0)]].concat()
}

pub fn wall(thickness: f32, height: f32) -> Fixture {
    vec![cuboid([-thickness / 2.0, -3.0, 0.0], [thickness / 2.0, 3.0, height])]
}

/// A platform with a sharp corner, where a footprint is near two edges at once.
pub fn point(height: f32) -> Fixture {
    vec![pillar(&[[-3.0, -1.5], [-3.0, 1.5], [3.0, 0.0]], height)]
}

/// A thin plank with room under it, which a long step down could pass through.
pub fn plank() -> Fixture {
    vec![cuboid([-3.0, -2.0, 0.0], [0.0, 2.0, 1.3]), cuboid([0.0, -2.0, 1.0], [3.0, 2.0, 1.02])]
}

/// A kerb just before a wall: a step up that grazes the one is blocked by the other.
pub fn kerb_and_wall() -> Fixture {
    vec![cuboid([-0.3, -3.0, 0.0], [0.0, 3.0, 0.2]), cuboid([0.0, -3.0, 0.0], [1.0, 3.0, 3.5])]
}

/// A step that a human can climb, under a slab that then leaves no room for the head.
pub fn step_under_overhang() -> Fixture {
    [platform(0.25), overhang(2.0)].concat()
}

/// A flight that rises eastwards from x = −3.
pub fn stairs(count: u8, tread: f32, rise: f32) -> Fixture {
    let edge = |step: u8| -3.0 + f32::from(step) * tread;
    let step = |n| cuboid([edge(n), -1.0, 0.0], [edge(n + 1), 1.0, f32::from(n + 1) * rise]);
    (0..count).map(step).collect()
}
