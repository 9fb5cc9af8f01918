//! An owner's parts during a box walk. Each is posed when a test first needs it.

use crate::geometry::{Frame, Lanes, OrientedBox, Sphere, Vec3, WideBox};
use crate::id::CellId;
use crate::rules::BoxRefit;
use crate::shapes::{PartBox, RoughBox};
use crate::world::{EnvCell, PortalFilter};

/// All the parts, in the frame of the seed's landblock.
pub struct Parts<'a> {
    owner: &'a Frame,
    boxes: &'a [PartBox],
    states: &'a mut [PartState],
}

/// One of them.
pub struct Part<'a> {
    owner: &'a Frame,
    own: &'a PartBox,
    state: &'a mut PartState,
}

/// What the walk has worked out about a part.
#[derive(Clone, Default)]
pub struct PartState {
    rough: RoughBox,
    posed: Option<PosedBox>,
}

#[derive(Clone)]
struct PosedBox {
    bounds: OrientedBox,
    gate_centre: Lanes,
    /// The box in the space of the room that was asked about last.
    local_bounds: (CellId, WideBox),
}

#[inline(always)]
fn refit(bounds: &OrientedBox, corners: BoxRefit) -> WideBox {
    match corners {
        BoxRefit::EightCorners => bounds.bounds(),
        BoxRefit::SevenCorners => bounds.bounds_of_seven_corners(),
    }
}

impl<'a> Parts<'a> {
    /// `states` is only room to work in.
    #[inline(always)]
    pub fn new(owner: &'a Frame, boxes: &'a [PartBox], states: &'a mut Vec<PartState>) -> Self {
        if states.len() < boxes.len() {
            states.resize(boxes.len(), PartState::default());
        }
        let (is_unit, is_upright) = (owner.rotation().is_unit(), owner.rotation().is_upright());
        let states = &mut states[..boxes.len()];
        for (state, PartBox { rough, .. }) in states.iter_mut().zip(boxes) {
            (state.rough, state.posed) =
                (RoughBox { centre: owner.to_outer(rough.centre), ..*rough }, None);
        }
        // A tilted box has no level radius, and one that is stretched has no radius at all.
        if !(is_unit && is_upright) {
            for PartState { rough, .. } in states.iter_mut() {
                rough.radius = if is_unit { rough.radius } else { f32::INFINITY };
                rough.level_radius = rough.radius;
            }
        }
        Self { owner, boxes, states }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    #[inline]
    pub fn origin(&self, index: usize) -> Vec3 {
        self.owner.to_outer(self.boxes[index].part_frame.origin)
    }

    #[inline(always)]
    pub fn each(&mut self) -> impl Iterator<Item = Part<'_>> {
        let (owner, both) = (self.owner, self.boxes.iter().zip(self.states.iter_mut()));
        both.map(move |(own, state)| Part { owner, own, state })
    }

    /// The parts that might pass a portal, each with its index.
    #[inline(always)]
    pub fn near(
        &mut self,
        filter: Option<&PortalFilter>,
        portal: usize,
    ) -> impl Iterator<Item = (usize, Part<'_>)> {
        let beyond = filter.map(|filter| filter.beyond(portal));
        let is_near = move |part: &Part| {
            let RoughBox { centre, radius, level_radius } = part.state.rough;
            beyond.is_none_or(|beyond| {
                let radius = if beyond.is_upright() { level_radius } else { radius };
                beyond.might_reach(&Sphere { centre, radius })
            })
        };
        self.each().enumerate().filter(move |(_, part)| is_near(part))
    }
}

impl Part<'_> {
    #[inline(always)]
    fn posed(&mut self) -> &mut PosedBox {
        let Self { owner, own, .. } = *self;
        self.state.posed.get_or_insert_with(|| {
            let (frame, gate) = (own.frame(owner), own.gate.unwrap_or_default());
            PosedBox {
                bounds: frame.carry(own.bounds.into()),
                gate_centre: frame.offset(gate.centre).from(frame.origin.into()),
                local_bounds: Default::default(),
            }
        })
    }

    #[inline]
    pub fn faces_camera(&self) -> bool {
        self.own.faces_camera
    }

    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.owner.to_outer(self.own.part_frame.origin)
    }

    #[inline]
    pub fn gate_radius(&self) -> f32 {
        self.own.gate.map_or(0.0, |gate| gate.radius)
    }

    /// Whether what it spans outdoors is plainly within a rectangle.
    #[inline(always)]
    pub fn is_within(&self, rectangle: &WideBox) -> bool {
        let RoughBox { centre, level_radius: radius, .. } = self.state.rough;
        !self.faces_camera() && rectangle.holds_circle(&Sphere { centre, radius })
    }

    #[inline(always)]
    pub fn bounds(&mut self, corners: BoxRefit) -> WideBox {
        refit(&self.posed().bounds, corners)
    }

    #[inline(always)]
    pub fn gate_in(&mut self, env_cell: &EnvCell, shift: Vec3) -> Option<Sphere> {
        let (radius, mut centre) = (self.own.gate?.radius, self.posed().gate_centre);
        centre += shift.into();
        Some(Sphere { centre: env_cell.frame.to_local(centre), radius })
    }

    /// Always refitted from the part's own box, never from one that was refitted before.
    #[inline(always)]
    pub fn bounds_in(&mut self, env_cell: &EnvCell, shift: Vec3, corners: BoxRefit) -> WideBox {
        let posed = self.posed();
        if posed.local_bounds.0 != env_cell.id {
            posed.local_bounds =
                (env_cell.id, refit(&posed.bounds.seen_from(&env_cell.frame, shift), corners));
        }
        posed.local_bounds.1
    }
}
