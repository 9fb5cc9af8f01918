//! Physics trees as obstacles: rooms, shells and the BSP parts of owners.

use super::descent::{self, Floors, Lift, Penetration, Strike};
use super::{FOOT, HEAD, NegPolyHit, Pass, Transition, TransitionState, TreeSpace, Walkable};
use crate::behaviour::Behaviour::*;
use crate::event::Contact;
use crate::geometry::{Lanes, Plane, Sphere, Vec3, land};
use crate::id::{CellId, LandblockId};
use crate::posed_shape::PosedTree;
use crate::rules::{MissileHead, PushOut};
use crate::watch::Watcher;
use crate::world::{Face, Layout};

/// How many times a mover is pushed before it counts as stuck in a wall.
const PUSHES: u32 = 20;

impl TreeSpace<'_> {
    /// A sphere of the landblock of `cell`, in the tree's space.
    #[inline]
    fn take(&self, cell: CellId, mut centre: Lanes, radius: f32) -> Sphere {
        if cell.landblock() != self.block {
            centre += land::shift(cell.landblock(), self.block).into();
        }
        let local = Sphere { centre: self.frame.to_local(centre), radius };
        if self.scale == 1.0 { local } else { local.scaled(1.0 / self.scale) }
    }
}

impl<'a, W: Watcher> Transition<'a, W> {
    #[inline]
    pub(super) fn foot_in(&self, space: &TreeSpace) -> Sphere {
        space.take(self.path.check_pos.id, self.path.posed_centre(FOOT), self.object.radius)
    }

    #[inline]
    fn head_in(&self, space: &TreeSpace) -> Option<Sphere> {
        self.object.mover.body.head.map(|head| {
            space.take(self.path.check_pos.id, self.path.posed_centre(HEAD), head.radius)
        })
    }

    /// The foot's motion in this stride, in a tree's space. The head uses it too.
    #[inline]
    fn motion_in(&self, space: &TreeSpace, foot: &Sphere) -> Vec3 {
        foot.centre
            - space.take(self.path.curr_pos.id, self.path.curr_foot, self.object.radius).centre
    }

    #[inline]
    fn floors_in(&self, space: &TreeSpace) -> Floors {
        Floors { up: space.frame.up_in_local(), walkable_allowance: self.path.walkable_allowance }
    }

    /// A part's tree, which is consulted only if the mover reaches its root's bounds.
    #[inline]
    pub(super) fn test_part(
        &mut self,
        part: &'a PosedTree,
        block: LandblockId,
        pass: Pass,
        centre_counts: bool,
    ) -> TransitionState {
        let (tree, space) =
            (part.tree.layout(), TreeSpace { frame: &part.frame, block, scale: part.scale });
        // A descent starts with the same test, except into a solid leaf. But a placement's shortcuts
        // cost more than the test, and a search asks hundreds of times.
        if !W::SHORTCUTS || pass == Pass::Placement || tree.is_one_leaf() {
            let reaches = |sphere: Sphere| part.tree.bounds().overlaps(&sphere);
            if !reaches(self.foot_in(&space)) && !self.head_in(&space).is_some_and(reaches) {
                return TransitionState::Ok;
            }
        }
        self.test_tree(tree, &space, pass, centre_counts)
    }

    pub(super) fn test_tree(
        &mut self,
        tree: &'a Layout,
        space: &TreeSpace<'a>,
        pass: Pass,
        centre_counts: bool,
    ) -> TransitionState {
        let blocked_if =
            |is_blocked| if is_blocked { TransitionState::Collided } else { TransitionState::Ok };
        let foot = self.foot_in(space);
        match pass {
            Pass::Placement => blocked_if(self.overlaps_tree(tree, space, foot, centre_counts)),
            Pass::CheckWalkable => blocked_if(descent::hits_walkable(
                tree,
                foot,
                self.floors_in(space),
                self.rules().footprint,
                &*self.watcher,
            )),
            Pass::StepDown | Pass::Collide => self.lift_onto(tree, space, foot, pass),
            Pass::Transition => self.collide_with_tree(tree, space, foot),
            Pass::InitialPlacement => self.placement_insert(tree, space, foot, centre_counts),
        }
    }

    #[inline(always)]
    fn overlaps_tree(
        &self,
        tree: &Layout,
        space: &TreeSpace,
        foot: Sphere,
        centre_counts: bool,
    ) -> bool {
        let watcher = &*self.watcher;
        let by_foot = descent::sphere_intersects_solid(tree, foot, centre_counts, watcher);
        if watcher.when(TreeOverlap, by_foot) {
            return true;
        }
        let by_head = match self.head_in(space) {
            Some(head) => descent::sphere_intersects_solid(tree, head, centre_counts, watcher),
            None => false,
        };
        watcher.when(TreeHeadOverlap, by_head)
    }

    /// Backs the foot along its step down or its flight, until it rests on a floor.
    #[inline(always)]
    fn lift_onto(
        &mut self,
        tree: &'a Layout,
        space: &TreeSpace<'a>,
        foot: Sphere,
        pass: Pass,
    ) -> TransitionState {
        let floors = self.floors_in(space);
        let motion = || match pass {
            Pass::Collide => self.motion_in(space, &foot),
            _ => {
                floors.up * -(self.path.step_down_amt * self.path.walk_interp) * (1.0 / space.scale)
            }
        };
        let Some(Lift { face, foot: lifted, walk_interp }) = descent::find_walkable(
            tree,
            foot,
            motion,
            floors,
            self.path.walk_interp,
            &*self.watcher,
        ) else {
            return TransitionState::Ok;
        };
        self.path.walk_interp = walk_interp;
        self.watcher.note(if self.path.step_down { TreeStepDown } else { TreeLand }, true);
        self.watcher.note(TreeScaledFloor, space.scale != 1.0);
        self.path
            .add_offset_to_check_pos(space.frame.rotate(lifted.centre - foot.centre) * space.scale);
        let normal = space.frame.rotate(face.plane.normal);
        let point = space.frame.to_outer(face.plane.normal * -face.plane.d)
            + self.path.shift_from(space.block);
        // Quirk: the scale multiplies the finished d, which on a scaled part means nothing.
        let plane = Plane { normal, d: space.scale * -normal.dot(point) };
        self.set_contact_plane(Contact { plane, cell: self.path.check_pos.id, water: false });
        self.path.walkable = Some(Walkable { face, foot: lifted, up: floors.up, space: *space });
        TransitionState::Adjusted
    }

    #[inline]
    fn collide_with_tree(
        &mut self,
        tree: &Layout,
        space: &TreeSpace,
        foot: Sphere,
    ) -> TransitionState {
        let motion = |transition: &Self| transition.motion_in(space, &foot);
        let normal = |face: &Face| space.frame.rotate(face.plane.normal);
        let by_foot = descent::sphere_intersects_poly(tree, foot, || motion(self), &*self.watcher);
        match by_foot {
            Some(Strike::Struck(face))
                if self.watcher.when(TreeFootStrikes, self.object.in_contact) =>
            {
                return self.step_sphere_up(normal(face));
            }
            _ if self.object.in_contact => {}
            Some(Strike::Struck(face) | Strike::Grazed(face))
                if self.watcher.either(
                    self.object.stops_at_first_hit,
                    TreeStopsMissile,
                    TreeAirborne,
                ) =>
            {
                self.set_collision_normal(normal(face));
                return TransitionState::Collided;
            }
            Some(Strike::Struck(face) | Strike::Grazed(face)) => {
                return self.path.set_collide(normal(face));
            }
            None if self.watcher.when(
                MissileHeadSkipsTrees,
                self.object.stops_at_first_hit
                    && self.object.has_head()
                    && self.rules().missile_head == MissileHead::Skipped,
            ) =>
            {
                return TransitionState::Ok;
            }
            None => {}
        }
        let Some(head) = self.head_in(space) else { return TransitionState::Ok };
        match (
            descent::sphere_intersects_poly(tree, head, || motion(self), &*self.watcher),
            by_foot,
        ) {
            (Some(Strike::Struck(face) | Strike::Grazed(face)), _)
                if self.watcher.when(TreeHeadAirborne, !self.object.in_contact) =>
            {
                self.set_collision_normal(normal(face));
                return TransitionState::Collided;
            }
            (Some(Strike::Struck(face)), _) => {
                self.watcher.note(TreeHeadStrikes, true);
                return self.slide_sphere(FOOT, normal(face));
            }
            (Some(Strike::Grazed(face)), _) => {
                self.path.neg_poly_hit = Some(NegPolyHit { sphere: HEAD, normal: -normal(face) })
            }
            (None, Some(Strike::Grazed(face))) => {
                self.path.neg_poly_hit = Some(NegPolyHit { sphere: FOOT, normal: -normal(face) })
            }
            (None, _) => {}
        }
        TransitionState::Ok
    }

    #[inline(never)]
    fn placement_insert(
        &mut self,
        tree: &Layout,
        space: &TreeSpace,
        start: Sphere,
        centre_counts: bool,
    ) -> TransitionState {
        let mut body = [Some(start), self.head_in(space)];
        let is_carried = self.rules().push_out == PushOut::Carried;
        let mut search = Penetration {
            watcher: &*self.watcher,
            tree,
            search_radius: start.radius,
            is_buried: false,
            found: None,
        };
        for push in 0..PUSHES {
            search.is_buried = false;
            let inside = body
                .into_iter()
                .flatten()
                .find(|sphere| search.sphere_intersects_solid_poly(sphere, centre_counts));
            let Some(sphere) = inside else {
                if push == 0 {
                    return TransitionState::Ok;
                }
                let foot = body[FOOT].unwrap_or(start);
                self.path.add_offset_to_check_pos(space.frame.rotate(foot.centre - start.centre));
                return TransitionState::Adjusted;
            };
            self.watcher.note(PlacePushedOut, true);
            self.watcher.note(PlacePushedAgain, push > 0);
            self.watcher.note(PlaceDeepInWall, search.found.is_none());
            let Some(face) = search.found else {
                search.search_radius *= 2.0;
                continue;
            };
            let height = face.plane.distance(sphere.centre);
            let (is_buried, is_behind) = (search.is_buried, height <= 0.0);
            let goes_behind = centre_counts
                && if is_carried { is_buried || is_behind } else { is_buried != is_behind };
            let wanted = if self.watcher.when(PlacePushedBehind, goes_behind) {
                -search.search_radius
            } else {
                search.search_radius
            };
            for sphere in body.iter_mut().flatten() {
                sphere.centre += face.plane.normal * (wanted - height);
            }
            if !is_carried {
                (search.found, search.search_radius) = (None, start.radius);
            }
        }
        self.watcher.note(PlaceStuck, true);
        TransitionState::Collided
    }
}
