//! What a trace must hold for a fault to show.

use floodmark_physics::rules::SwitchId::{self, *};

pub(super) fn hint(switch: SwitchId, value: &str) -> &'static str {
    match (switch, value) {
        (Emission, "base-parts") => {
            "a live object with a primitive, whose part swap adds its first BSP part or takes its last"
        }
        (Flag, "setup") => "a live object whose state and Setup disagree about HAS_PHYSICS_BSP",
        (Emission, "by-flag" | "by-parts") | (Flag, _) => {
            "a live object with a primitive and a BSP part, whose state lacks HAS_PHYSICS_BSP"
        }
        (Emission, _) => "a live object with both a primitive and a BSP part, such as a door",
        (Priority, _) => {
            "a live object with a cylinder and a BSP part, of which only one crosses a cell's border"
        }
        (AfterStep, _) => {
            "a walk that ends where a creature's sorting sphere crosses a cell's border and its body does not"
        }
        (BspFlood, _) => "a long, thin BSP object that stands beside a cell's border",
        (BoundsCentre, "unscaled") => "a scaled object with an off-centre BSP part",
        (BoundsCentre, "unrotated") => "an object with an off-centre BSP part that is turned",
        (BoundsCentre, "live-only") => "a static with an off-centre BSP part",
        (BoundsCentre, _) => "an object with a BSP part whose bounds are off its origin",
        (Cap, "none") => {
            "an object with over ten cylinders, where only a later one crosses a cell's border"
        }
        (Cap, _) => {
            "an object with over ten BSP parts, where only a later one crosses a cell's border"
        }
        (LiveFallback, _) => "a creature or other object with only spheres, at a cell's border",
        (StaticFallback, _) => "a static with only spheres, at a cell's border",
        (FloodScale, _) => "a scaled object that crosses a cell's border only at one of its sizes",
        (StaticSpheres, _) => "a static with spheres and no cylinder or BSP part",
        (Degenerate, _) => "an object with a cylinder of no height, or a primitive of no radius",
        (Shapeless, _) => "an object with no primitive and no BSP part",
        (Walk, _) => "an object that reaches over a landblock's edge into a building, or an unload",
        (Pose, _) => {
            "a door that opens, or a BSP object with a default animation or spawned in a placement other than Resting"
        }
        (DefaultScale, _) => "a live object with a BSP part that has a default scale",
        (DetailLevel, _) => "a BSP part whose degrade table starts with another GfxObj",
        (Markers, _) => "a room that holds editor markers, with and without a physics BSP",
        (OutdoorSeed, _) => "a static or building whose origin is outside its own landblock",
        (Hidden, _) => "a live object whose state gets the Hidden bit, 0x4000",
        (Scenery, _) => "a load of a landblock that has scenery",
        (SceneryTilt, _) => "a walk into scenery that has a tilted base and a heading",
        (OutdoorAnchor, _) => "a BSP object whose parts have their origins in different land cells",
        (OutdoorExtent, _) => "a BSP object that overhangs its landblock's border",
        (BoxRefit, _) => "a tilted BSP object of which only a tip crosses a cell's border",
        (BuildingEntry, _) => "a BSP object in a land cell, with a part that is wholly indoors",
        (FloodList, _) => "a BSP object that is moved to another cell",
        (QueryDispatch, _) => {
            "a walk into the primitive of an object with HAS_PHYSICS_BSP, clear of its BSP parts"
        }
        (Reach, _) => "a walk into a BSP part, over 2 m further from its origin than its radius",
        (Normals, _) => "a walk into a sloping wall, or a fall along one",
        (Footprint, _) => "a walk with EdgeSlide over the corner of a floor",
        (SphereLanding, _) => "a body of one sphere that lands in a cell with a round object",
        (CylinderContact, _) => "a step down onto a cylinder in another cell than the last ground",
        (SteepTerrain, _) => "a walk into a steep hillside",
        (ObjectOrder, _) => "a walk into two objects at once",
        (StepCells, _) => "a move of several strides that leaves a cell",
        (StepPruning, _) => "a walk out of a building's door",
        (ProbeSave, _) => "a walk with EdgeSlide to a ledge that has no ground close below",
        (EdgeSlide, _) => "a walk with EdgeSlide, at a slant, to the edge of a floor",
        (StaticPose, _) => "a static whose Setup has a motion table that moves a BSP part",
        (HiddenPortals, _) => {
            "an object at a portal to a room that its own room's visible list lacks"
        }
        (SecondBuilding, _) => "an object at the door of one of two buildings in a land cell",
        (Emitters, _) => "a live object whose state has the ParticleEmitter bit, 0x1000",
        (ObjectRemoval, _) => {
            "a walk into two objects at once, after an older one has left their cell"
        }
        (ShellFrame, _) => "a walk into a building whose first part is off its origin",
        (SealedRooms, _) => "a placement in a room that has no portal",
        (LongMoves, _) => "a move of over a thousand times the radius of the mover's foot",
        (TurnBlend, _) => {
            "a move of several strides with a wide turn, which is blocked part of the way"
        }
        (Overhang, _) => "a walk whose head meets a ceiling that is parallel to the ground",
        (CylinderHead, _) => "a walk whose head meets the end of a cylinder",
        (MissileHead, _) => "a missile of two spheres, of which only the upper meets a polygon",
        (MissileObstacle, _) => "a player who walks into a missile",
        (HouseEntry, _) => "a player who starts a move in a restricted cell",
        (EtherealStatics, _) => "a placement inside an object that is both Static and Ethereal",
        (PushOut, _) => "a placement whose centre is inside a wall",
        (PlacementTries, _) => "a placement on sloping ground, inside an object",
        (Sleds, _) => "ticks of an object whose state has the Sledding bit, on the ground",
        (AimPitch, _) => "ticks of an object with AlignPath that climbs or falls",
        (Spin, _) => "ticks of an object that spins about a tilted axis",
        (MissileReport, _) => "ticks of a missile that hits a wall",
        (DefaultAnimation, _) => "ticks of a BSP object with a default animation",
        (EtherealHook, _) => "ticks of a door that opens",
        (UnposedParts, _) => "a BSP object whose animation has frames for only some of its parts",
        (EntrancePlane, _) => {
            "a BSP object at the door of a room that orders its portals otherwise than its structure"
        }
        (UnloadedCells, _) => "an object that reaches over the edge of the loaded landblocks",
        (HiddenBits, _) => "a tick of an object whose state has the Hidden bit, 0x4000",
        (LostTick, _) => "ticks of an object that flies off the loaded landblocks",
    }
}
