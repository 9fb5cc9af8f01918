//! Whether a step took a body through an owner's collision geometry.

use floodmark_physics::Owner;
use floodmark_physics::event::{Body, Place};
use floodmark_physics::geometry::{Sphere, unit};

/// Of a sphere's radius. A body that slides round a corner, or steps onto one, stays farther away.
const INTO: f32 = 0.5;
/// In metres: a step that ends so near its line went along it.
const ON_LINE: f32 = 0.05;

/// A step from `start` towards `goal` ended at `end`. Only its ends are known, so a long one is
/// taken as straight only if it was not turned aside, and may have climbed over what is low.
pub fn is_crossed(owner: &Owner, body: &Body, [start, goal, end]: [Place; 3]) -> bool {
    let from_start =
        |place: Place| (place.in_frame_of(start.cell.landblock()) - start.origin).with_z(0.0);
    let (way, gone) = (unit(from_start(goal)).unwrap_or_default(), from_start(end));
    if gone.length() <= body.foot.radius {
        return owner.is_in_path(body, [start, end], INTO);
    }
    let slope = (end.origin.z - start.origin.z).abs() / 2.0;
    let raise = |Sphere { centre, radius }| Sphere {
        centre: centre.with_z(centre.z.max(body.step_up + radius) + slope),
        radius,
    };
    let raised = Body { foot: raise(body.foot), head: body.head.map(raise), ..*body };
    owner.is_in_path(body, [end, end], INTO)
        || (gone.cross(way).length() < ON_LINE && owner.is_in_path(&raised, [start, end], INTO))
}
