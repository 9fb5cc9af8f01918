//! Bodies unlike those of the four original movers, which are all upright and turn freely.

use super::drawn;
use crate::world::{Setup, WorldBuilder};

const FIRST: u32 = 0x0200_1000;

/// A sphere's centre and radius.
type Ball = ([f32; 3], f32);

const FOOT: Ball = ([0.0, 0.0, 0.4], 0.4);
const HEAD_IN_FRONT: Ball = ([0.0, 0.6, 1.0], 0.4);
const SMALL_FOOT: Ball = ([0.0, 0.0, 0.2], 0.2);

pub fn add(world: &mut WorldBuilder) {
    let mut add = |spheres: &[Ball], step_up, step_down, turns_freely| {
        let setup = Setup { turns_freely, ..body(world, spheres).steps(step_up, step_down) };
        world.setup_from(FIRST, setup);
    };
    // Their steps are those of the original movers wherever they can be, so the galleries fit them.
    add(&[([0.0, 0.0, 0.5], 0.5)], 0.35, 0.9, false);
    add(&[FOOT, HEAD_IN_FRONT], 0.35, 0.6, false);
    add(&[FOOT, HEAD_IN_FRONT], 0.35, 0.6, true);
    add(&[([0.3, -0.2, 0.4], 0.4), ([0.0, 0.0, 1.1], 0.4)], 0.6, 0.9, false);
    // Against primitives the head reaches as far as the foot, whatever its own radius.
    add(&[([0.0, 0.0, 0.6], 0.6), ([0.0, 0.0, 1.5], 0.2)], 0.6, 0.9, false);
    add(&[([0.0, 0.0, 0.3], 0.3), ([0.0, 0.0, 1.3], 0.7)], 0.3, 0.6, false);
    // The placement search changes at a foot of 0.125 m.
    add(&[([0.0, 0.0, 0.12], 0.12)], 0.1, 0.2, false);
    add(&[([0.0, 0.0, 0.13], 0.13)], 0.1, 0.2, false);
    // A step down of over a diameter is halved with a head, and cut short without one.
    add(&[SMALL_FOOT], 0.3, 1.5, false);
    add(&[SMALL_FOOT, ([0.0, 0.0, 0.6], 0.2)], 0.3, 1.5, false);
    add(&[], 0.3, 0.6, false);
    // A missile, with its head at the tip.
    add(&[([0.0, 0.0, 0.0], 0.15), ([0.0, 0.7, 0.0], 0.15)], 0.0, 0.0, false);
    // The third sphere is an obstacle, but no part of the moving body.
    add(&[FOOT, ([0.0, 0.0, 1.1], 0.4), ([0.0, 0.0, 1.9], 0.5)], 0.6, 1.5, false);
    // Too large for the placement search to have a ring.
    add(&[([0.0, 0.0, 4.2], 4.2)], 1.0, 2.0, false);
}

/// A Setup of these spheres, with a drawn part and a sorting sphere around them.
pub fn body(world: &mut WorldBuilder, spheres: &[Ball]) -> Setup {
    let most = |measure: fn(&Ball) -> f32| spheres.iter().map(measure).fold(0.2, f32::max);
    let height = most(|&([_, _, z], radius)| z + radius);
    let radius = most(|&([x, y, _], radius)| x.abs().max(y.abs()) + radius);
    let bare = Setup { height, radius, ..Setup::of([drawn(world, radius, height)]) }
        .sorting([0.0, 0.0, height / 2.0], radius.max(height / 2.0));
    spheres.iter().fold(bare, |setup, &(centre, radius)| setup.sphere(centre, radius))
}
