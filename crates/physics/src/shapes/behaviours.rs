//! The behaviours that an inventory and its flood volumes came of. They are read off the result,
//! since shapes are also built where nobody can watch.

use super::{CAP, CollisionShapes, PartArray, Playing, Reason};
use crate::behaviour::Behaviour::*;
use crate::event::RESTING;
use crate::id::StaticKey;
use crate::results::{Route, Shape};
use crate::rules::Rules;
use crate::watch::Watcher;
use crate::world::FirstLevel;

impl CollisionShapes {
    #[inline]
    pub(crate) fn note_behaviours<W: Watcher>(&self, of: &PartArray, rules: &Rules, watcher: &W) {
        if !W::BEHAVIOURS {
            return;
        }
        let (model, parts) = (&of.model, of.parts(rules));
        watcher.note(ShapesNone, self.shapes.is_empty());
        watcher.note(ShapesScaled, !self.shapes.is_empty() && of.scale != 1.0);
        for shape in &self.shapes {
            let (kind, is_degenerate) = match shape {
                Shape::Bsp(_) => (ShapesBsp, false),
                Shape::Cylinder(one) => (ShapesCylinders, one.radius <= 0.0 || one.height <= 0.0),
                Shape::Sphere(one) => (ShapesSpheres, one.radius <= 0.0),
            };
            watcher.note(kind, true);
            watcher.note(ShapesDegenerate, is_degenerate);
        }
        let has_tree = parts.iter().any(|part| part.gfx_obj.tree.is_some());
        watcher.note(ShapesFlagWithoutBsp, self.flag && !has_tree);
        watcher.note(ShapesBspWithoutFlag, !self.flag && has_tree);
        watcher.note(ShapesScenery, matches!(of.static_key, Some(StaticKey::Scenery { .. })));
        watcher.note(
            ShapesMarker,
            of.is_cell_object() && parts.iter().any(|part| part.gfx_obj.is_marker),
        );
        if !self.follows_parts() {
            return;
        }
        watcher.note(ShapesSwap, of.swaps.iter().any(|swap| (swap.0 as usize) < model.parts.len()));
        watcher.note(ShapesDefaultScale, parts.iter().any(|part| part.default_scale != 1.0));
        for (_, named) in model.parts_after(&of.swaps) {
            watcher.note(ShapesDetailLevel, !matches!(named.first_level, FirstLevel::Same));
        }
        let is_animated = match of.playing {
            Playing::FirstFrame => of.motion.is_some() || model.default_pose.is_some(),
            Playing::Frame(_) => true,
            Playing::Nothing => false,
        };
        let has_placement = model.placement(of.placement).is_some();
        watcher.note(ShapesAnimatedPose, is_animated);
        watcher.note(ShapesPlacement, !is_animated && has_placement && of.placement != RESTING);
        watcher.note(ShapesPlacementFallback, !is_animated && !has_placement);
        watcher.note(ShapesUnposedPart, of.poses(rules)[0].len() < model.parts.len());
    }

    #[inline]
    pub(crate) fn note_flood_behaviours<W: Watcher>(&self, of: &PartArray, watcher: &W) {
        if !W::BEHAVIOURS {
            return;
        }
        let is_from_cylinders = self.route == Route::Cylspheres;
        watcher.note(FloodFromBoxes, self.route == Route::Box && self.reason != Reason::Fallback);
        watcher.note(FloodStaticBoxes, self.route == Route::Box && self.reason == Reason::Fallback);
        watcher.note(FloodFromCylinders, is_from_cylinders);
        watcher.note(FloodCap, is_from_cylinders && of.model.cylinders.len() > CAP);
        watcher.note(FloodFromSortingSphere, self.route == Route::SortingSphere);
        watcher.note(FloodEmitter, self.route == Route::OwnCell);
        watcher.note(FloodIgnoresScale, of.scale != 1.0);
    }
}
