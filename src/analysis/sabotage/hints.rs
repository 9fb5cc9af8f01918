//! What a trace must hold for a fault to show.

pub(super) fn hint(switch: &str, value: &str) -> &'static str {
    match (switch, value) {
        ("emission", "base-parts") => {
            "a live object with a primitive, whose part swap adds its first BSP part or takes its last"
        }
        ("flag", "derived") => {
            "a walk into the primitive of an object with a BSP part, whose state lacks HAS_PHYSICS_BSP"
        }
        ("emission", "by-flag" | "by-parts") | ("flag", _) => {
            "a live object with a primitive and a BSP part, whose state lacks HAS_PHYSICS_BSP"
        }
        ("emission", _) => "a live object with both a primitive and a BSP part, such as a door",
        ("priority", _) => {
            "a live object with a cylinder and a BSP part, of which only one crosses a cell's border"
        }
        ("bsp-flood", _) => "a long, thin BSP object that stands beside a cell's border",
        ("bounds-centre", "unscaled") => "a scaled object with an off-centre BSP part",
        ("bounds-centre", "unrotated") => "an object with an off-centre BSP part that is turned",
        ("bounds-centre", "live-only") => "a static with an off-centre BSP part",
        ("bounds-centre", _) => "an object with a BSP part whose bounds are off its origin",
        ("cap", "none") => {
            "an object with over ten cylinders, where only a later one crosses a cell's border"
        }
        ("cap", _) => {
            "an object with over ten BSP parts, where only a later one crosses a cell's border"
        }
        ("live-fallback", _) => "a creature or other object with only spheres, at a cell's border",
        ("static-fallback", _) => "a static with only spheres, at a cell's border",
        ("flood-scale", _) => {
            "a scaled object that crosses a cell's border only at one of its sizes"
        }
        ("static-spheres", _) => "a static with spheres and no cylinder or BSP part",
        ("degenerate", _) => "an object with a cylinder of no height, or a primitive of no radius",
        ("shapeless", _) => "an object with no primitive and no BSP part",
        ("walk", _) => {
            "an object that reaches over a landblock's edge into a building, or an unload"
        }
        ("pose", _) => {
            "a BSP object with a default animation, or spawned in a placement other than Resting"
        }
        ("default-scale", _) => "a live object with a BSP part that has a default scale",
        ("detail-level", _) => "a BSP part whose degrade table starts with another GfxObj",
        ("markers", _) => "a room that holds editor markers, with and without a physics BSP",
        ("outdoor-seed", _) => "a static or building whose origin is outside its own landblock",
        ("hidden", _) => "a live object whose state gets the Hidden bit, 0x4000",
        ("query-dispatch", _) => {
            "a walk into the primitive of an object with HAS_PHYSICS_BSP, clear of its BSP parts"
        }
        ("reach", _) => "a walk into a BSP part, over 2 m further from its origin than its radius",
        _ => unreachable!("a test asks for every hint"),
    }
}
