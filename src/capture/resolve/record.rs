//! One record to a mover, its step and the result that the client got.

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::{Body, Contact, ContactState, Move, Place, Spawn, Start, Traits};
use floodmark_physics::geometry::{EPSILON, Plane, Sphere, Vec3, land, vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId, State};
use floodmark_physics::limits::MAX_SCALE;
use floodmark_physics::results::{Moved, Unknown};
use floodmark_physics::world::World;

use super::wire::{self, Record, flag, transient};

/// A client that writes this height uses the spheres of the human Setup, and does not say so.
const HUMAN_HEIGHT: f32 = 1.835;
const HUMAN_RADIUS: f32 = 0.48;
const HUMAN_CENTRES: [f32; 2] = [0.475, 1.35];
/// The Setup's own radius, which is wider than its spheres. It is written for other players.
const HUMAN_SETUP_RADIUS: f32 = 0.678_822_5;

/// The one frame of a record's positions. Its centre is a landblock that the file does not name,
/// and moves with each teleport.
#[derive(Clone, Copy)]
pub(super) struct SessionFrame {
    landblock: LandblockId,
    /// Where that landblock's corner is.
    corner: Vec3,
}

impl SessionFrame {
    /// Finds it from where the start cell is. `None` if the world lacks that cell.
    pub fn of(input: &wire::Input, world: Option<&World>) -> Result<Option<Self>> {
        let (cell, landblock) = (input.cell_id, input.cell_id.landblock());
        let nearby = if cell.is_indoor() {
            let world = world.with_context(|| {
                format!(
                    "this step starts indoors, in {cell}, and only the data files tell which \
                     frame its positions are in; give --world"
                )
            })?;
            let block = world.landblock(landblock)?;
            let Some(room) = block.as_ref().and_then(|block| block.env_cell(cell)) else {
                return Ok(None);
            };
            // A room's origin need not be near its walls.
            let wall = room.faces().flatten().next();
            room.frame.to_outer(wall.unwrap_or_default())
        } else {
            if world
                .map(|world| world.landblock(landblock))
                .transpose()?
                .is_some_and(|b| b.is_none())
            {
                return Ok(None);
            }
            land::corner(cell) + land::CELL_SIDE / 2.0
        };
        let blocks = ((Vec3::from(input.current_pos) - nearby) / land::BLOCK_SIDE).round();
        Ok(Some(Self { landblock, corner: blocks.with_z(0.0) * land::BLOCK_SIDE }))
    }

    /// For a step that cannot be replayed anyway.
    pub fn centred_on(cell: CellId) -> Self {
        Self { landblock: cell.landblock(), corner: Vec3::ZERO }
    }

    fn corner_of(self, cell: CellId) -> Vec3 {
        self.corner + land::shift(cell.landblock(), self.landblock)
    }

    fn place(self, cell: CellId, point: wire::Vector) -> Place {
        Place { cell, origin: Vec3::from(point) - self.corner_of(cell) }
    }

    /// The plane that a body holds. The client leaves its cell at 0 where that is the mover's own.
    fn contact(self, body: &wire::Body, own: CellId) -> Option<Contact> {
        let cell = Some(body.contact_plane_cell_id).filter(|cell| cell.is_valid()).unwrap_or(own);
        let normal = Vec3::from(body.contact_plane.normal);
        let moved_by = normal.dot(self.corner_of(cell));
        let plane = Plane { normal, d: body.contact_plane.d + moved_by };
        let contact = Contact { plane, cell, water: body.contact_plane_is_water };
        body.contact_plane_valid.then_some(contact)
    }
}

impl wire::Body {
    fn has(&self, bit: u32) -> bool {
        self.transient_state & bit != 0
    }

    fn sliding(&self) -> Option<Vec3> {
        let normal = Vec3::from(self.sliding_normal);
        (self.has(transient::SLIDING) && normal.length() > EPSILON).then_some(normal)
    }
}

impl Record {
    fn has(&self, flags: u32) -> bool {
        self.input.mover_flags & flags != 0
    }

    /// The mover, out of the world. The record names no Setup, and the step brings its own body.
    pub fn mover(&self) -> Result<Spawn> {
        let own = self.body_before.as_ref().map(|body| body.state).unwrap_or_default();
        let is_missile = own.has(State::MISSILE);
        ensure!(
            !self.has(flag::VIEWER | flag::PERFECT_CLIP)
                && (is_missile || !self.has(flag::PATH_CLIPPED)),
            "`moverFlags` has IsViewer, PerfectClip or PathClipped, so this is a move of the \
             camera, whose exact clipping is not built; remove the camera's records"
        );
        let traits = [
            (flag::PLAYER, Traits::PLAYER | Traits::CREATURE),
            (flag::IMPENETRABLE, Traits::IMPENETRABLE),
            (flag::PK, Traits::PK),
            (flag::PK_LITE, Traits::PK_LITE),
            (flag::BYPASS, Traits::BYPASS),
        ];
        let state = State::default()
            .with(State::GRAVITY, own.has(State::GRAVITY))
            .with(State::MISSILE, is_missile)
            .with(State::EDGE_SLIDE, self.has(flag::EDGE_SLIDE));
        Ok(Spawn {
            scale: self.human_scale().unwrap_or(1.0),
            state: Some(state),
            traits: traits.into_iter().filter(|pair| self.has(pair.0)).map(|pair| pair.1).collect(),
            ..Spawn::new(self.input.moving_entity_id, ModelId::HUMAN, None)
        })
    }

    pub fn step(&self, frame: SessionFrame) -> Move {
        let input = &self.input;
        let place = frame.place(input.cell_id, input.current_pos);
        let velocity = self.body_before.as_ref().map(|body| body.velocity.into());
        Move {
            velocity: velocity.unwrap_or_default(),
            body: Some(self.body()),
            from: Some(Start { place, rotation: None, footing: self.footing(frame) }),
            ..Move::new(input.moving_entity_id, frame.place(place.cell, input.target_pos).origin)
        }
    }

    /// The mover's scale, if its radius and height are those that a client writes for a human.
    fn human_scale(&self) -> Option<f32> {
        let wire::Input { sphere_radius: radius, sphere_height: height, .. } = self.input;
        if (radius, height) == (HUMAN_RADIUS, HUMAN_HEIGHT) {
            return Some(1.0);
        }
        // Rounding gives back the 1.1 that was sent, where dividing leaves 1.0999999.
        let scale = (height / HUMAN_HEIGHT * 1e5).round() / 1e5;
        let fits = (radius / scale - HUMAN_SETUP_RADIUS).abs() <= EPSILON;
        (fits && scale > 0.0 && scale <= MAX_SCALE).then_some(scale)
    }

    /// The radius is neither a human's nor the client's stock one, so it is another Setup's, whose
    /// spheres the record does not give.
    pub fn hides_its_spheres(&self) -> bool {
        self.input.sphere_radius != HUMAN_RADIUS && self.human_scale().is_none()
    }

    fn body(&self) -> Body {
        let wire::Input { sphere_radius: radius, sphere_height: height, .. } = self.input;
        let (radius, centres) = match self.human_scale() {
            Some(scale) => (HUMAN_RADIUS * scale, HUMAN_CENTRES.map(|z| z * scale)),
            None => (radius, [radius, height - radius]),
        };
        let [foot, head] = centres.map(|z| Sphere { centre: vec3(0.0, 0.0, z), radius });
        Body {
            foot,
            head: (height > 0.0).then_some(head),
            step_up: self.input.step_up_height,
            step_down: self.input.step_down_height,
        }
    }

    fn footing(&self, frame: SessionFrame) -> ContactState {
        let Some(body) = &self.body_before else {
            let on_walkable = self.input.is_on_ground || self.has(flag::ON_WALKABLE);
            return ContactState { on_walkable, ..ContactState::default() };
        };
        let contact =
            frame.contact(body, self.input.cell_id).filter(|_| body.has(transient::CONTACT));
        let stall = transient::STALLS.into_iter().rposition(|bit| body.has(bit));
        ContactState {
            contact,
            on_walkable: contact.is_some() && body.has(transient::ON_WALKABLE),
            sliding: body.sliding(),
            stall: stall.map_or(0, |index| index as u8 + 1),
        }
    }

    /// A call that fails leaves the body as it was, so the body then says nothing of the result.
    fn may_have_failed(&self) -> bool {
        let start = Vec3::from(self.input.current_pos);
        self.input.target_pos != self.input.current_pos
            && !self.result.collision_normal_valid
            && self.body_after == self.body_before
            && (Vec3::from(self.result.position) - start).with_z(0.0).length() <= EPSILON
    }

    pub fn result(&self, frame: SessionFrame) -> Moved {
        let result = &self.result;
        let body = self.body_after.as_ref().filter(|_| !self.may_have_failed());
        let mut unknown = Unknown::OK | Unknown::HIT;
        unknown.set(Unknown::SLIDING, body.is_none());
        unknown.set(Unknown::CONTACT, body.is_none() && result.is_on_ground);
        Moved {
            ok: true,
            place: frame.place(result.cell_id, result.position),
            // In the air, the body's plane is one that it only remembers.
            contact: (body.filter(|_| result.is_on_ground))
                .and_then(|body| frame.contact(body, result.cell_id)),
            sliding: body.and_then(wire::Body::sliding),
            collision_normal: result.collision_normal_valid.then(|| result.collision_normal.into()),
            unknown,
            ..Moved::default()
        }
    }
}
