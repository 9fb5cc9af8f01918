//! Rule sets: one value for each switch, read by the one code path of the physics.
//!
//! ```
//! use floodmark_physics::rules::{BoundsCentre, Rules};
//!
//! let faulty = Rules { bounds_centre: BoundsCentre::Dropped, ..Rules::OPENAC };
//! assert_eq!("openac+bounds-centre=dropped".parse(), Ok(faulty));
//! for (name, rules) in Rules::SETS {
//!     println!("{name} departs from retail on {} switches", rules.differences(Rules::RETAIL).count());
//! }
//! ```

use std::fmt;
use std::str::FromStr;

/// A point on which builds differ.
pub struct Switch {
    pub id: SwitchId,
    pub name: &'static str,
    pub meaning: &'static str,
    pub values: &'static [Value],
    get: fn(&Rules) -> usize,
    set: fn(&mut Rules, usize),
}

/// One setting of a [`Switch`].
#[derive(Debug, PartialEq, Eq)]
pub struct Value {
    pub name: &'static str,
    pub meaning: &'static str,
}

macro_rules! switches {
    ($($field:ident: $kind:ident $name:literal $meaning:literal {
        $($variant:ident $value:literal $says:literal,)+
    })+) => {
        $(
            #[doc = $meaning]
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
            pub enum $kind { $(#[doc = $says] $variant),+ }
        )+

        /// A value for each switch. Any combination is defined.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct Rules { $(#[doc = $meaning] pub $field: $kind),+ }

        /// Names a switch in code.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum SwitchId { $(#[doc = $meaning] $kind),+ }

        /// Every switch, in the order of the physics: shapes, floods, steps and then ticks.
        pub static SWITCHES: &[Switch] = &[$(Switch {
            id: SwitchId::$kind,
            name: $name,
            meaning: $meaning,
            values: &[$(Value { name: $value, meaning: $says }),+],
            get: |rules| rules.$field as usize,
            set: |rules, index| rules.$field = [$($kind::$variant),+][index],
        }),+];
    };
}

switches! {
    emission: Emission "emission" "Which shapes a live object gets" {
        Additive "additive" "Its primitives and its BSP parts together",
        ByParts "by-parts" "Its BSP parts if it has any after swaps, else its primitives",
        ByFlag "by-flag" "Its BSP parts when HAS_PHYSICS_BSP is set, else its primitives",
        BaseParts "base-parts" "Decides from the Setup's own parts, but emits from the swapped ones",
        PrimitivesFirst "primitives-first" "Its primitives if it has any, so a door keeps its small sphere and loses its slab",
    }
    flag: Flag "flag" "Where a live object's HAS_PHYSICS_BSP comes from" {
        Wire "wire" "The server's state word. The client derives the bit when it builds the parts, but a create's word and every later one then replace the whole state",
        Derived "derived" "The Setup's own parts, whatever is swapped or sent. This is the older reading of the client, which saw the derivation and not the word that overwrites it; an engine written from it behaves so",
        Setup "setup" "The Setup record's own flag, whatever its parts are and whatever is sent",
    }
    priority: Priority "priority" "Which shapes a flood starts from when there are several kinds" {
        Cylinders "cylinders" "Cylinders before all else",
        Bsp "bsp" "BSP parts before all else",
        Flag "flag" "BSP parts when HAS_PHYSICS_BSP is set, else cylinders",
    }
    bsp_flood: BspFlood "bsp-flood" "What stands for the parts in a BSP flood" {
        Spheres "spheres" "The bounding sphere of each BSP part",
        Boxes "boxes" "The box of every part",
    }
    bounds_centre: BoundsCentre "bounds-centre" "Where a BSP shape's bounding sphere is centred" {
        Dropped "dropped" "On the part's origin",
        Kept "kept" "Where the tree's root says",
        Unscaled "unscaled" "Kept, but the object's scale is forgotten",
        Unrotated "unrotated" "Kept, but the part's rotation is forgotten",
        LiveOnly "live-only" "Kept for live objects, dropped for statics",
    }
    cap: Cap "cap" "Which lists of flood spheres are cut after ten" {
        All "all" "Every list",
        Cylinders "cylinders" "Only a list of cylinders",
        None "none" "No list",
    }
    live_fallback: LiveFallback "live-fallback" "What a live object with no BSP and no cylspheres floods from" {
        Shapes "shapes" "Its spheres",
        Boxes "boxes" "The box of every part",
        SortingSphere "sorting-sphere" "The Setup's sorting sphere",
    }
    static_fallback: StaticFallback "static-fallback" "What a static with no BSP and no cylspheres floods from" {
        Shapes "shapes" "Its shapes",
        Boxes "boxes" "The box of every part",
    }
    flood_scale: FloodScale "flood-scale" "Whether an object's scale enlarges its flood volumes" {
        Scaled "scaled" "It scales all of them",
        Authored "authored" "It only moves part origins, and for scenery not even those",
    }
    static_spheres: StaticSpheres "static-spheres" "What a static's spheres become" {
        Cylinders "cylinders" "Cylinders as tall as they are wide",
        Spheres "spheres" "Spheres",
    }
    degenerate: Degenerate "degenerate" "What happens to primitives of no radius or no height" {
        Repaired "repaired" "No radius: dropped. No height: four radii tall",
        Authored "authored" "They are used as they stand",
    }
    shapeless: Shapeless "shapeless" "Whether an object with no shapes is listed in cells" {
        Unregistered "unregistered" "It is listed nowhere",
        Flooded "flooded" "It is flooded like any other",
    }
    walk: Walk "walk" "The details of the walk from cell to cell" {
        Acdream "acdream" "Spheres enter buildings in other landblocks, unloaded seeds and anchors flood, parts without a BSP are gated by their box, and an empty flood changes nothing",
        Retail "retail" "Spheres stay out of buildings in other landblocks, unloaded seeds and anchors do not flood, camera-facing parts span a square, particle emitters stay in their own cell, and an empty flood unlists",
    }
    pose: Pose "pose" "Which frames the parts stand in" {
        Resting "resting" "The server's motion table, else the Resting placement",
        Selected "selected" "The server's motion table, else the selected placement",
        Playing "playing" "The current frame of the animation that is playing, else the selected placement",
    }
    static_pose: StaticPose "static-pose" "Whether a static takes the pose of its Setup's motion table" {
        MotionTable "motion-table" "It does",
        Placement "placement" "It stands in its placement",
    }
    unposed_parts: UnposedParts "unposed-parts" "Where a part stands when the pose has no frame for it" {
        Origin "origin" "At its object's origin",
        Corner "corner" "At the corner of the landblock",
    }
    default_scale: DefaultScale "default-scale" "How a part's default scale enters its BSP shape" {
        StaticX "static-x" "Its x component, for statics only",
        AllZ "all-z" "Its z component, for every object",
    }
    detail_level: DetailLevel "detail-level" "When a degrade table's first level replaces the named part" {
        Live "live" "For live objects",
        Never "never" "Never. The table is not read, so no part faces the camera either",
        Always "always" "Always",
    }
    markers: Markers "markers" "What happens to editor markers among a cell's objects" {
        Dropped "dropped" "They are dropped",
        SolidKept "solid-kept" "Those without a physics BSP are dropped",
        Kept "kept" "They are kept",
    }
    outdoor_seed: OutdoorSeed "outdoor-seed" "The land cell of a static or building whose origin is outside its landblock" {
        Clamped "clamped" "The nearest one of that landblock",
        LookedUp "looked-up" "None: it is discarded",
    }
    hidden: Hidden "hidden" "Whether a hidden object stays in its cells" {
        Suspended "suspended" "It is listed nowhere until it is shown and moved",
        Listed "listed" "It stays listed, and ignores collisions",
    }
    hidden_bits: HiddenBits "hidden-bits" "Whether turning Hidden on or off changes other bits, under `hidden=listed`" {
        Implied "implied" "It sets or clears IgnoreCollisions, and does the opposite to ReportCollisions",
        AsSent "as-sent" "The word stays as it was sent",
    }
    after_step: AfterStep "after-step" "Where a live object without HAS_PHYSICS_BSP is listed after a step or a placement search" {
        Reflood "reflood" "It is flooded afresh, like any other",
        Carried "carried" "In the last cell list of the step, which comes from its first two spheres",
    }
    scenery: Scenery "scenery" "Whether a landblock has its trees, rocks and other scenery" {
        Made "made" "It does",
        None "none" "It has none, so a mover passes through them",
    }
    scenery_tilt: SceneryTilt "scenery-tilt" "How scenery with a tilted base leans once it is given a heading" {
        Pitch "pitch" "It pitches about its own x axis",
        WorldY "world-y" "It tilts about the world's y axis, so it blocks where it is not drawn",
    }
    outdoor_anchor: OutdoorAnchor "outdoor-anchor" "Which parts anchor a box walk's rectangle of land cells" {
        FirstPart "first-part" "The first, and its landblock must be loaded",
        EveryPart "every-part" "Each in turn, with the widest reach found so far, which adds cells",
    }
    outdoor_extent: OutdoorExtent "outdoor-extent" "Whether a box walk lists land cells of other landblocks" {
        Crossing "crossing" "It does",
        OwnLandblock "own-landblock" "It stops at the border, so what overhangs is not solid",
    }
    box_refit: BoxRefit "box-refit" "Which corners of a part's box give its bounds in another space" {
        EightCorners "eight-corners" "All of them",
        SevenCorners "seven-corners" "The minimum ignores the greatest corner and the maximum the least, so a tilted part can lose its tip",
    }
    building_entry: BuildingEntry "building-entry" "On which side of a building's doorway a box must reach to enter" {
        Inward "inward" "The room's side",
        Reversed "reversed" "The outdoor side, so a part that is wholly indoors is not solid",
    }
    entrance_plane: EntrancePlane "entrance-plane" "Which polygon a box must cross to enter a building" {
        OwnPortal "own-portal" "That of the room's portal which the building names",
        ByIndex "by-index" "The one with that index among the portals of the room's structure",
    }
    flood_list: FloodList "flood-list" "What a live object's flood starts from" {
        Emptied "emptied" "An empty list",
        Accumulated "accumulated" "The cells of all its earlier floods, which it visits again and stays listed in",
    }
    hidden_portals: HiddenPortals "hidden-portals" "Whether a walk follows a portal to a room that is not in the visible list" {
        Followed "followed" "It does",
        Ignored "ignored" "The portal leads nowhere",
    }
    second_building: SecondBuilding "second-building" "Which of two buildings a land cell keeps" {
        First "first" "The first",
        Last "last" "The last",
    }
    emitters: Emitters "emitters" "Where a particle emitter is listed" {
        Listed "listed" "In its own cell, or as `walk` says",
        Unlisted "unlisted" "Nowhere",
    }
    unloaded_cells: UnloadedCells "unloaded-cells" "Whether a cell that is not loaded lists the live objects that reach it" {
        Listing "listing" "It does",
        Empty "empty" "It does not",
    }
    query_dispatch: QueryDispatch "query-dispatch" "Whether a mover tests the primitives of an owner with HAS_PHYSICS_BSP" {
        Flag "flag" "It passes over them",
        None "none" "It tests them",
    }
    reach: Reach "reach" "Which shapes a mover discards as too far away" {
        PartOrigin "part-origin" "Those whose origin is over 2 m out of reach",
        BoundsCentre "bounds-centre" "Those whose bounding sphere is over 2 m out of reach",
        None "none" "None",
    }
    normals: Normals "normals" "The length of collision and sliding normals" {
        Unit "unit" "They are normalised",
        Raw "raw" "They stay as they were found, which weakens sliding in the air",
    }
    footprint: Footprint "footprint" "Which edges of a floor can hold a foot that is outside it" {
        AllEdges "all-edges" "Any edge or corner",
        FirstEdge "first-edge" "Only the first that it is outside, so footing is lost sooner at a corner",
    }
    sphere_landing: SphereLanding "sphere-landing" "Which spheres a mover with no head tries to land on" {
        Overlapping "overlapping" "Those that it overlaps",
        Any "any" "All in the cells that it tests, so a distant one can spoil the landing",
    }
    cylinder_contact: CylinderContact "cylinder-contact" "The cell of the contact plane after a step down onto a cylinder" {
        TrialCell "trial-cell" "The mover's",
        LastCell "last-cell" "That of the step's latest contact plane, or 0",
    }
    steep_terrain: SteepTerrain "steep-terrain" "What terrain that is too steep says to a walker" {
        Entered "entered" "It lets the walker in, who then slides along it",
        Refused "refused" "It asks for another try until the stride is refused, so the walker stops",
    }
    object_order: ObjectOrder "object-order" "The order in which a mover tests a cell's owners" {
        OldestFirst "oldest-first" "As they were listed",
        NewestFirst "newest-first" "The last one listed comes first",
    }
    step_cells: StepCells "step-cells" "When a step empties its list of cells" {
        Rebuilt "rebuilt" "For every position that it tries",
        Accumulated "accumulated" "Only at its start, so cells that it has left are still tested",
    }
    step_pruning: StepPruning "step-pruning" "Whether a step that is indoors cuts down its list of cells" {
        None "none" "It does not",
        Visible "visible" "To its room and those that this sees, so the stride out of a door ignores the outdoors",
    }
    probe_save: ProbeSave "probe-save" "Where the probe for ground below a ledge keeps the position that it returns to" {
        Private "private" "In a copy of its own",
        Shared "shared" "In the slot that the step restores from, so that backing out returns there too",
    }
    edge_slide: EdgeSlide "edge-slide" "What becomes of a slide along a cliff or a ledge" {
        Applied "applied" "It moves the walker",
        Discarded "discarded" "Backing out undoes it, so the walker sticks",
    }
    object_removal: ObjectRemoval "object-removal" "What a cell's order of owners becomes when one leaves" {
        LastFillsGap "last-fills-gap" "The last takes its place",
        OrderKept "order-kept" "The others keep their order",
    }
    shell_frame: ShellFrame "shell-frame" "Where a building's shell stands" {
        Part "part" "Where its first part does",
        Building "building" "At the building's own frame",
    }
    sealed_rooms: SealedRooms "sealed-rooms" "Whether a room with no portal holds the points inside it" {
        Empty "empty" "It holds none",
        Occupied "occupied" "It holds them",
    }
    long_moves: LongMoves "long-moves" "What becomes of a move of over 1,000 strides" {
        Taken "taken" "It is taken",
        Failed "failed" "It fails, so a small mover cannot go far in one step",
    }
    turn_blend: TurnBlend "turn-blend" "How a mover's rotation goes from start to end" {
        Spherical "spherical" "At an even rate",
        Linear "linear" "By a linear blend, and a turn alone does not count as progress",
    }
    overhang: Overhang "overhang" "What an obstacle that faces straight down at the ground does to a slide" {
        Blocks "blocks" "It refuses the stride",
        Passes "passes" "It lets the mover go on",
    }
    cylinder_head: CylinderHead "cylinder-head" "Which sphere's travel decides whether a head met a cylinder's top or its base" {
        Head "head" "The head's",
        Foot "foot" "The foot's offset is compared with the head's",
    }
    missile_head: MissileHead "missile-head" "Whether trees test a missile's head" {
        Skipped "skipped" "They do not",
        Tested "tested" "They do",
    }
    missile_obstacle: MissileObstacle "missile-obstacle" "Whom a missile blocks" {
        Nobody "nobody" "Nobody",
        Players "players" "Players",
    }
    house_entry: HouseEntry "house-entry" "When a restricted cell is asked whether a player may enter" {
        Always "always" "Whenever it is tested",
        Once "once" "Until one lets him in, and never in the cell where the step began",
    }
    ethereal_statics: EtherealStatics "ethereal-statics" "Whether an Ethereal static leaves room for a step down or a placement" {
        Solid "solid" "It does not",
        Passed "passed" "It does",
    }
    push_out: PushOut "push-out" "How a placement pushes a body out of a wall" {
        Fresh "fresh" "Each push starts afresh",
        Carried "carried" "Each push keeps the last one's polygon and doubled radius, and a buried centre always goes behind",
    }
    placement_tries: PlacementTries "placement-tries" "What a placement forgets after a point with no room" {
        All "all" "All that it found",
        Hits "hits" "Only the objects that it hit, so the ground there steers the next point",
    }
    sleds: Sleds "sleds" "How an object that is Sledding slides" {
        Downhill "downhill" "It keeps its gravity on the ground, glides on slopes over 10° and faces along its level velocity",
        Level "level" "It has no gravity on the ground, glides only on the level and faces along its whole velocity",
    }
    aim_pitch: AimPitch "aim-pitch" "The axis about which a missile or a sled pitches as it is aimed" {
        X "x" "Its x axis, so that it points along its way",
        Y "y" "Its y axis, so that it rolls instead",
    }
    spin: Spin "spin" "How spin turns an object" {
        Axis "axis" "About the axis that it points along",
        Euler "euler" "As three Euler angles",
    }
    lost_tick: LostTick "lost-tick" "What a tick does when its step ends in no cell" {
        Leaves "leaves" "The object leaves the world there",
        Stays "stays" "The object stays where it was",
    }
    missile_report: MissileReport "missile-report" "What ends a missile's flight" {
        Whole "whole" "A report clears Missile, AlignPath and PathClipped",
        Partial "partial" "The environment clears only Missile, and every Inelastic stop is reported",
    }
    default_animation: DefaultAnimation "default-animation" "Whether a Setup's default animation plays" {
        Plays "plays" "It does, at 30 frames a second",
        Still "still" "It stays in its first frame",
    }
    ethereal_hook: EtherealHook "ethereal-hook" "Whether an animation's hook makes its object Ethereal or solid" {
        Run "run" "It does",
        Skipped "skipped" "Only a new state word does",
    }
}

impl Rules {
    /// The ACE server.
    pub const ACE: Self = Self {
        flag: Flag::Setup,
        detail_level: DetailLevel::Never,
        scenery_tilt: SceneryTilt::WorldY,
        outdoor_anchor: OutdoorAnchor::EveryPart,
        outdoor_extent: OutdoorExtent::OwnLandblock,
        box_refit: BoxRefit::SevenCorners,
        building_entry: BuildingEntry::Reversed,
        flood_list: FloodList::Accumulated,
        normals: Normals::Raw,
        footprint: Footprint::FirstEdge,
        sphere_landing: SphereLanding::Any,
        cylinder_contact: CylinderContact::LastCell,
        steep_terrain: SteepTerrain::Refused,
        object_order: ObjectOrder::NewestFirst,
        step_cells: StepCells::Accumulated,
        step_pruning: StepPruning::Visible,
        probe_save: ProbeSave::Shared,
        edge_slide: EdgeSlide::Discarded,
        static_pose: StaticPose::Placement,
        hidden_portals: HiddenPortals::Ignored,
        second_building: SecondBuilding::Last,
        emitters: Emitters::Unlisted,
        object_removal: ObjectRemoval::OrderKept,
        shell_frame: ShellFrame::Building,
        sealed_rooms: SealedRooms::Occupied,
        long_moves: LongMoves::Failed,
        turn_blend: TurnBlend::Linear,
        overhang: Overhang::Passes,
        cylinder_head: CylinderHead::Foot,
        missile_head: MissileHead::Tested,
        missile_obstacle: MissileObstacle::Players,
        house_entry: HouseEntry::Once,
        ethereal_statics: EtherealStatics::Passed,
        push_out: PushOut::Carried,
        placement_tries: PlacementTries::Hits,
        sleds: Sleds::Level,
        aim_pitch: AimPitch::Y,
        spin: Spin::Euler,
        missile_report: MissileReport::Partial,
        default_animation: DefaultAnimation::Still,
        ethereal_hook: EtherealHook::Skipped,
        unposed_parts: UnposedParts::Corner,
        entrance_plane: EntrancePlane::ByIndex,
        unloaded_cells: UnloadedCells::Empty,
        hidden_bits: HiddenBits::AsSent,
        lost_tick: LostTick::Stays,
        ..Self::RETAIL
    };

    /// The September 2013 game client.
    pub const RETAIL: Self = Self {
        emission: Emission::ByFlag,
        live_fallback: LiveFallback::SortingSphere,
        flood_scale: FloodScale::Authored,
        degenerate: Degenerate::Authored,
        shapeless: Shapeless::Flooded,
        walk: Walk::Retail,
        pose: Pose::Playing,
        default_scale: DefaultScale::AllZ,
        detail_level: DetailLevel::Always,
        markers: Markers::Kept,
        outdoor_seed: OutdoorSeed::LookedUp,
        after_step: AfterStep::Carried,
        ..Self::OPENAC
    };

    /// OpenAC's C# client.
    pub const OPENAC: Self = Self {
        priority: Priority::Flag,
        bsp_flood: BspFlood::Boxes,
        live_fallback: LiveFallback::Boxes,
        static_fallback: StaticFallback::Boxes,
        static_spheres: StaticSpheres::Spheres,
        pose: Pose::Selected,
        detail_level: DetailLevel::Never,
        markers: Markers::SolidKept,
        hidden: Hidden::Listed,
        reach: Reach::None,
        ..Self::ACDREAM_B52967DE
    };

    /// acdream once bounding spheres kept their centres.
    pub const ACDREAM_B52967DE: Self = Self {
        priority: Priority::Bsp,
        bounds_centre: BoundsCentre::Kept,
        cap: Cap::Cylinders,
        ..Self::ACDREAM_4ABD1B5E
    };

    /// acdream once an object had either primitives or BSP parts.
    pub const ACDREAM_4ABD1B5E: Self =
        Self { emission: Emission::ByParts, ..Self::ACDREAM_0D62A5FF };

    /// acdream before those two fixes.
    pub const ACDREAM_0D62A5FF: Self = Self {
        emission: Emission::Additive,
        flag: Flag::Wire,
        priority: Priority::Cylinders,
        bsp_flood: BspFlood::Spheres,
        bounds_centre: BoundsCentre::Dropped,
        cap: Cap::All,
        live_fallback: LiveFallback::Shapes,
        static_fallback: StaticFallback::Shapes,
        flood_scale: FloodScale::Scaled,
        static_spheres: StaticSpheres::Cylinders,
        degenerate: Degenerate::Repaired,
        shapeless: Shapeless::Unregistered,
        walk: Walk::Acdream,
        pose: Pose::Resting,
        default_scale: DefaultScale::StaticX,
        detail_level: DetailLevel::Live,
        markers: Markers::Dropped,
        outdoor_seed: OutdoorSeed::Clamped,
        hidden: Hidden::Suspended,
        after_step: AfterStep::Reflood,
        query_dispatch: QueryDispatch::Flag,
        reach: Reach::PartOrigin,
        scenery: Scenery::Made,
        scenery_tilt: SceneryTilt::Pitch,
        outdoor_anchor: OutdoorAnchor::FirstPart,
        outdoor_extent: OutdoorExtent::Crossing,
        box_refit: BoxRefit::EightCorners,
        building_entry: BuildingEntry::Inward,
        flood_list: FloodList::Emptied,
        normals: Normals::Unit,
        footprint: Footprint::AllEdges,
        sphere_landing: SphereLanding::Overlapping,
        cylinder_contact: CylinderContact::TrialCell,
        steep_terrain: SteepTerrain::Entered,
        object_order: ObjectOrder::OldestFirst,
        step_cells: StepCells::Rebuilt,
        step_pruning: StepPruning::None,
        probe_save: ProbeSave::Private,
        edge_slide: EdgeSlide::Applied,
        static_pose: StaticPose::MotionTable,
        hidden_portals: HiddenPortals::Followed,
        second_building: SecondBuilding::First,
        emitters: Emitters::Listed,
        object_removal: ObjectRemoval::LastFillsGap,
        shell_frame: ShellFrame::Part,
        sealed_rooms: SealedRooms::Empty,
        long_moves: LongMoves::Taken,
        turn_blend: TurnBlend::Spherical,
        overhang: Overhang::Blocks,
        cylinder_head: CylinderHead::Head,
        missile_head: MissileHead::Skipped,
        missile_obstacle: MissileObstacle::Nobody,
        house_entry: HouseEntry::Always,
        ethereal_statics: EtherealStatics::Solid,
        push_out: PushOut::Fresh,
        placement_tries: PlacementTries::All,
        sleds: Sleds::Downhill,
        aim_pitch: AimPitch::X,
        spin: Spin::Axis,
        missile_report: MissileReport::Whole,
        default_animation: DefaultAnimation::Plays,
        ethereal_hook: EtherealHook::Run,
        unposed_parts: UnposedParts::Origin,
        entrance_plane: EntrancePlane::OwnPortal,
        unloaded_cells: UnloadedCells::Listing,
        hidden_bits: HiddenBits::Implied,
        lost_tick: LostTick::Leaves,
    };

    /// The named rule sets, from the oldest acdream build to retail, and then the server.
    pub const SETS: [(&str, Self); 6] = [
        ("acdream-0d62a5ff", Self::ACDREAM_0D62A5FF),
        ("acdream-4abd1b5e", Self::ACDREAM_4ABD1B5E),
        ("acdream-b52967de", Self::ACDREAM_B52967DE),
        ("openac", Self::OPENAC),
        ("retail", Self::RETAIL),
        ("ace", Self::ACE),
    ];

    /// The switches on which two rule sets differ.
    pub fn differences(self, other: Self) -> impl Iterator<Item = &'static Switch> {
        SWITCHES.iter().filter(move |switch| switch.value(&self) != switch.value(&other))
    }
}

impl SwitchId {
    /// Its name and values.
    pub fn switch(self) -> &'static Switch {
        &SWITCHES[self as usize]
    }
}

impl Switch {
    /// Its value in a rule set.
    pub fn value(&self, rules: &Rules) -> &'static Value {
        &self.values[(self.get)(rules)]
    }

    /// `rules` with this switch set to the value of that name, if it has one.
    pub fn set(&self, mut rules: Rules, value: &str) -> Option<Rules> {
        (self.set)(&mut rules, self.values.iter().position(|known| known.name == value)?);
        Some(rules)
    }

    /// `rules` with this switch as `other` has it.
    pub fn set_as_in(&self, mut rules: Rules, other: &Rules) -> Rules {
        (self.set)(&mut rules, (self.get)(other));
        rules
    }
}

impl fmt::Debug for Switch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A name that is no rule set, switch or value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is not {wanted}: choose from {}", choices.join(", "))]
pub struct UnknownRule {
    name: String,
    wanted: String,
    choices: Vec<&'static str>,
}

impl FromStr for Rules {
    type Err = UnknownRule;

    /// Reads a rule set's name, then any number of `+switch=value`.
    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let unknown = |name: &str, wanted: &str, choices| UnknownRule {
            name: name.to_owned(),
            wanted: wanted.to_owned(),
            choices,
        };
        let mut words = text.split('+').map(str::trim);
        let name = words.next().unwrap_or_default();
        let (_, base) = Self::SETS
            .into_iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| unknown(name, "a rule set", Self::SETS.map(|set| set.0).to_vec()))?;
        words.try_fold(base, |rules, change| {
            let (name, value) = change.split_once('=').unwrap_or((change, ""));
            let switch = SWITCHES.iter().find(|switch| switch.name == name).ok_or_else(|| {
                unknown(name, "a switch", SWITCHES.iter().map(|switch| switch.name).collect())
            })?;
            switch.set(rules, value).ok_or_else(|| {
                let values = switch.values.iter().map(|value| value.name).collect();
                unknown(value, &format!("a value of {name}"), values)
            })
        })
    }
}
