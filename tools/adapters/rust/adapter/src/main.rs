//! Connects your engine to floodmark. `Engine` in protocol.rs says what each method must do.

#[rustfmt::skip]
mod protocol;
// YOUR ENGINE: depend on it in Cargo.toml, and delete this module.
#[path = "../../stand-in/land_cells.rs"]
mod land_cells;

use land_cells::LandCells;
use protocol::*;

/// YOUR ENGINE: hold it here, and call it in each method.
struct Adapter(LandCells);

fn main() -> Outcome {
    // YOUR ENGINE: open client_portal.dat and client_cell_1.dat in this folder.
    serve(|_world| Ok(Adapter(LandCells::default())))
}

impl Engine for Adapter {
    /// Add Shapes, Statics, Moves, Placements and Ticks as you reach them. Until then, their methods
    /// are not called and may be left out.
    const STAGES: &'static [Stage] = &[Stage::Cells];

    fn reset(&mut self) {
        self.0 = LandCells::default();
    }

    fn load(&mut self, landblock: Id) {
        self.0.loaded.insert(landblock.0);
    }

    fn unload(&mut self, landblock: Id) {
        self.0.loaded.remove(&landblock.0);
    }

    fn spawn(&mut self, spawn: &Spawn) {
        let point = self.0.point(spawn.id.0);
        (point.rotation, point.velocity) = (spawn.rotation, spawn.velocity);
        point.state = spawn.state.0;
    }

    fn position(&mut self, to: &Position) {
        self.0.point(to.id.0).put(to.cell.0, to.origin, to.rotation);
    }

    fn set_state(&mut self, id: Id, state: Id) {
        self.0.point(id.0).state = state.0;
    }

    fn set_parts(&mut self, _id: Id, _parts: &[PartSwap]) {}

    fn withdraw(&mut self, id: Id) {
        self.0.point(id.0).withdraw();
    }

    fn despawn(&mut self, id: Id) {
        self.0.points.remove(&id.0);
    }

    // Cells

    fn cells(&mut self, id: Id) -> Vec<Id> {
        self.0.cell(id.0).map(Id).into_iter().collect()
    }

    // Shapes

    fn shapes(&mut self, _id: Id) -> Vec<Shape> {
        vec![Shape::Sphere { origin: [0.0; 3], radius: land_cells::RADIUS }]
    }

    // Statics

    fn statics(&mut self, landblock: Id) -> Vec<Static> {
        let (model, origin, cell) = land_cells::post(landblock.0);
        vec![Static { model: Id(model), origin, shapes: Vec::new(), cells: vec![Id(cell)] }]
    }

    // Moves

    fn step(&mut self, step: &Move) -> Moved {
        let point = self.0.point(step.id.0);
        if let Some(from) = &step.from {
            point.put(from.cell.0, from.origin, from.rotation);
        }
        let ok = point.go(step.target, step.rotation);
        let (cell, origin, rotation) = (Id(point.cell), point.origin, point.rotation);
        Moved { ok, cell, origin, rotation, ..Moved::default() }
    }

    // Placements

    fn place(&mut self, near: &Position) -> Option<Placed> {
        self.position(near);
        let point = self.0.point(near.id.0);
        Some(Placed { cell: Id(point.cell), origin: point.origin, contact: None })
    }

    // Ticks

    fn set_velocity(&mut self, new: &Velocity) {
        self.0.point(new.id.0).velocity = new.velocity;
    }

    fn perform(&mut self, _motion: &Motion) {}

    fn tick(&mut self, tick: &Tick) -> Ticked {
        let point = self.0.point(tick.id.0);
        point.drift(tick.dt);
        Ticked {
            cell: Id(point.cell),
            origin: point.origin,
            rotation: point.rotation,
            velocity: point.velocity,
            state: Id(point.state),
            ..Ticked::default()
        }
    }
}
