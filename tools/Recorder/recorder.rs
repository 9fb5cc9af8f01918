//! Makes a client's own log a floodmark capture. Copy this file into the client; it needs
//! `serde_json`. Print each event as the client obeys it, and then the shapes and cells that came
//! of it. Ids are the server's, an origin is in the frame of its cell's landblock, and a rotation
//! is `[w, x, y, z]`.

use serde_json::{Value, json};

/// Gives each whole line to a function, such as `|line| eprintln!("{line}")`.
pub struct Recorder<F>(F);

impl<F: FnMut(String)> Recorder<F> {
    /// `more` names the results that are printed besides shapes and cells: `"ticks"`, `"placements"`.
    pub fn start(more: &[&str], print: F) -> Self {
        let reports = [&["shapes", "cells"], more].concat();
        let mut recorder = Self(print);
        recorder.print(json!({"ev": "trace", "version": 1, "landblocks": "explicit"}));
        recorder.print(json!({"obs": "start", "reports": reports, "owners": ["live"]}));
        recorder
    }

    pub fn load(&mut self, landblock: u32) {
        self.print(json!({"ev": "load", "landblock": hex(landblock)}));
    }

    pub fn unload(&mut self, landblock: u32) {
        self.print(json!({"ev": "unload", "landblock": hex(landblock)}));
    }

    /// Makes an object. It enters the world with its first [`Self::position`].
    pub fn spawn(
        &mut self,
        id: u32,
        setup: u32,
        scale: f32,
        state: u32,
        motion_table: Option<u32>,
        details: Details,
    ) {
        self.print(json!({
            "ev": "spawn", "id": hex(id), "setup": hex(setup), "scale": scale, "state": hex(state),
            "motion_table": motion_table.map(hex), "traits": details.traits,
            "velocity": details.velocity, "omega": details.omega, "friction": details.friction,
            "elasticity": details.elasticity, "motion": details.motion.map(hex),
        }));
        self.cells(id, &[]);
    }

    pub fn position(
        &mut self,
        id: u32,
        cell: u32,
        origin: [f32; 3],
        turn: [f32; 4],
        placement: u32,
    ) {
        self.pose(id, cell, origin, turn, placement, false);
    }

    /// Asks for the placement search from this pose. [`Self::placed`] answers it.
    pub fn place(&mut self, id: u32, cell: u32, origin: [f32; 3], turn: [f32; 4], placement: u32) {
        self.pose(id, cell, origin, turn, placement, true);
    }

    /// The cell and origin where the search ended. `None` if it found no room.
    pub fn placed(&mut self, id: u32, end: Option<(u32, [f32; 3])>, contact: Option<Value>) {
        self.print(json!({
            "obs": "placed", "id": hex(id), "ok": end.is_some(), "cell": end.map(|end| hex(end.0)),
            "origin": end.map(|end| end.1), "contact": contact,
        }));
    }

    /// Both are along the world's axes.
    pub fn velocity(&mut self, id: u32, velocity: [f32; 3], omega: [f32; 3]) {
        self.print(json!({"ev": "velocity", "id": hex(id), "velocity": velocity, "omega": omega}));
    }

    pub fn motion(&mut self, id: u32, command: u32, style: u32, speed: f32) {
        self.print(json!({
            "ev": "motion", "id": hex(id), "command": hex(command), "style": hex(style),
            "speed": speed,
        }));
    }

    /// One physics frame of one object, of at most 0.2 s. [`Self::ticked`] answers it.
    pub fn tick(&mut self, id: u32, dt: f32) {
        self.print(json!({"ev": "tick", "id": hex(id), "dt": dt}));
    }

    pub fn ticked(&mut self, id: u32, after: Ticked) {
        let hit: Vec<_> = after.hit.iter().copied().map(hex).collect();
        self.print(json!({
            "obs": "ticked", "id": hex(id), "cell": hex(after.cell), "origin": after.origin,
            "rotation": after.turn, "velocity": after.velocity, "state": hex(after.state),
            "contact": after.contact, "sliding": after.sliding, "hit": hit,
        }));
    }

    pub fn state(&mut self, id: u32, state: u32) {
        self.print(json!({"ev": "state", "id": hex(id), "state": hex(state)}));
    }

    /// Each swap is a part's index and its new GfxObj.
    pub fn appearance(&mut self, id: u32, swaps: &[(u32, u32)]) {
        let parts: Vec<_> = swaps.iter().map(|&(index, model)| (index, hex(model))).collect();
        self.print(json!({"ev": "appearance", "id": hex(id), "parts": parts}));
    }

    pub fn withdraw(&mut self, id: u32) {
        self.print(json!({"ev": "withdraw", "id": hex(id)}));
    }

    pub fn despawn(&mut self, id: u32) {
        self.print(json!({"ev": "despawn", "id": hex(id)}));
        self.print(json!({"obs": "gone", "id": hex(id)}));
    }

    pub fn cells(&mut self, id: u32, cells: &[u32]) {
        let cells: Vec<_> = cells.iter().copied().map(hex).collect();
        self.print(json!({"obs": "cells", "id": hex(id), "cells": cells}));
    }

    /// Cylinders or spheres first, then BSP parts; in the object's frame, and scaled.
    pub fn shapes(&mut self, id: u32, setup: u32, shapes: &[Value]) {
        self.print(json!({"obs": "shapes", "id": hex(id), "model": hex(setup), "shapes": shapes}));
    }

    fn pose(
        &mut self,
        id: u32,
        cell: u32,
        origin: [f32; 3],
        turn: [f32; 4],
        placement: u32,
        search: bool,
    ) {
        self.print(json!({
            "ev": "position", "id": hex(id), "cell": hex(cell), "origin": origin,
            "rotation": turn, "placement": placement, "place": search,
        }));
    }

    fn print(&mut self, line: Value) {
        (self.0)(format!("[floodmark] {line}"));
    }
}

/// What only some objects are made with.
#[derive(Default)]
pub struct Details<'a> {
    /// As a trace spells them, such as `"creature"` and `"as-sent"`.
    pub traits: &'a [&'a str],
    pub velocity: Option<[f32; 3]>,
    pub omega: Option<[f32; 3]>,
    pub friction: Option<f32>,
    pub elasticity: Option<f32>,
    /// The substate that it starts in, such as 0x4000000B for an open door.
    pub motion: Option<u32>,
}

/// An object's own values after a tick.
pub struct Ticked<'a> {
    pub cell: u32,
    pub origin: [f32; 3],
    pub turn: [f32; 4],
    pub velocity: [f32; 3],
    pub state: u32,
    /// From [`contact`].
    pub contact: Option<Value>,
    pub sliding: Option<[f32; 3]>,
    /// The live objects that this tick touched.
    pub hit: &'a [u32],
}

/// The plane that an object stands on, in the frame of `cell`'s landblock.
pub fn contact(normal: [f32; 3], d: f32, cell: u32, is_water: bool) -> Value {
    json!({"normal": normal, "d": d, "cell": hex(cell), "water": is_water})
}

pub fn sphere(centre: [f32; 3], radius: f32) -> Value {
    json!({"kind": "sphere", "origin": centre, "radius": radius})
}

pub fn cylinder(foot: [f32; 3], radius: f32, height: f32) -> Value {
    json!({"kind": "cylinder", "origin": foot, "radius": radius, "height": height})
}

/// `centre` and `radius` are those of the bounding sphere, in the part's frame.
pub fn bsp(
    model: u32,
    origin: [f32; 3],
    turn: [f32; 4],
    scale: f32,
    centre: [f32; 3],
    radius: f32,
) -> Value {
    json!({
        "kind": "bsp", "model": hex(model), "origin": origin, "rotation": turn, "scale": scale,
        "centre": centre, "radius": radius,
    })
}

fn hex(id: u32) -> String {
    format!("0x{id:08X}")
}
