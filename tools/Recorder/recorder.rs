//! Makes a client's own log a floodmark capture. Copy this file into the client; it needs
//! `serde_json`. Print each event as the client obeys it, and then the shapes and cells that came
//! of it. Ids are the server's, an origin is in the frame of its cell's landblock, and a rotation
//! is `[w, x, y, z]`.

use serde_json::{Value, json};

/// Gives each whole line to a function, such as `|line| eprintln!("{line}")`.
pub struct Recorder<F>(F);

impl<F: FnMut(String)> Recorder<F> {
    pub fn start(print: F) -> Self {
        let mut recorder = Self(print);
        recorder.print(json!({"ev": "trace", "version": 1, "landblocks": "explicit"}));
        recorder.print(json!({"obs": "start", "reports": ["shapes", "cells"], "owners": ["live"]}));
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
        is_creature: bool,
    ) {
        self.print(json!({
            "ev": "spawn", "id": hex(id), "setup": hex(setup), "scale": scale, "state": hex(state),
            "motion_table": motion_table.map(hex), "traits": is_creature.then_some(["creature"]),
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
        self.print(json!({
            "ev": "position", "id": hex(id), "cell": hex(cell), "origin": origin,
            "rotation": turn, "placement": placement,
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

    fn print(&mut self, line: Value) {
        (self.0)(format!("[floodmark] {line}"));
    }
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
