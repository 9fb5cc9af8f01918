//! The details that the `walk` switch stands for.

use crate::geometry::EPSILON;
use crate::rules::Walk;

#[derive(Clone, Copy)]
pub struct WalkRules {
    /// An owner whose own cell is not loaded is listed nowhere.
    pub needs_loaded_seed: bool,
    /// A box walk adds no land cell unless the one under its first part is loaded.
    pub needs_loaded_anchor: bool,
    /// A flood that finds no cell is abandoned, and the owner keeps its pose and its cells.
    pub abandons_empty_floods: bool,
    /// A room with no bounding planes counts as not loaded.
    pub skips_unbounded_rooms: bool,
    /// A portal whose polygon has no area leads nowhere.
    pub skips_unsound_portals: bool,
    /// Spheres are carried into another landblock's frame. Retail leaves that out, so in practice
    /// they never reach the rooms of another.
    pub shifts_spheres: bool,
    /// A gate sphere that only just reaches a portal's plane does not pass.
    pub rejects_tangent_gates: bool,
    /// A part without a physics tree is gated by its drawing tree's bounds, not by its box.
    pub gates_by_drawing_bounds: bool,
    /// Outdoors, a part that faces the camera spans a square.
    pub squares_camera_facing_parts: bool,
    /// A particle emitter without HAS_PHYSICS_BSP is listed in its own cell alone.
    pub keeps_emitters_in_own_cell: bool,
    /// Added to a sphere's radius at a portal to a cell that is not loaded.
    pub unloaded_portal_padding: f32,
    /// How far a padded sphere must reach inside a room's planes.
    pub least_sphere_margin: f32,
}

impl WalkRules {
    pub const RETAIL: Self = Self {
        needs_loaded_seed: true,
        needs_loaded_anchor: true,
        abandons_empty_floods: false,
        skips_unbounded_rooms: false,
        skips_unsound_portals: false,
        shifts_spheres: false,
        rejects_tangent_gates: false,
        gates_by_drawing_bounds: true,
        squares_camera_facing_parts: true,
        keeps_emitters_in_own_cell: true,
        unloaded_portal_padding: EPSILON,
        least_sphere_margin: f32::MIN_POSITIVE,
    };

    const ACDREAM: Self = Self {
        needs_loaded_seed: false,
        needs_loaded_anchor: false,
        abandons_empty_floods: true,
        skips_unbounded_rooms: true,
        skips_unsound_portals: true,
        shifts_spheres: true,
        rejects_tangent_gates: true,
        gates_by_drawing_bounds: false,
        squares_camera_facing_parts: false,
        keeps_emitters_in_own_cell: false,
        unloaded_portal_padding: 0.02,
        least_sphere_margin: 0.0,
    };

    pub fn of(walk: Walk) -> &'static Self {
        match walk {
            Walk::Retail => &Self::RETAIL,
            Walk::Acdream => &Self::ACDREAM,
        }
    }
}
