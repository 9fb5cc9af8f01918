//! Counts and sums over every record of a world, as other readers publish them for the real files.
//!
//! A bit sum adds the bit patterns of floats. It catches swapped fields, which reaching the last
//! byte of a record does not.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use floodmark_physics::dat::*;

/// Each figure, under its record type or kind of tree.
#[derive(Default)]
pub struct Totals {
    figures: BTreeMap<(&'static str, String), u64>,
    group: &'static str,
}

const TAGS: [&str; 12] = [
    "LEAF", "PORT", "BPnN", "BPIN", "BPnn", "BPIn", "BpIN", "BpnN", "BpIn", "BPOL", "BPFL", "other",
];

impl Totals {
    pub fn of(archive: &Archive) -> Result<Self> {
        let mut totals = Self::default();
        for file in File::BOTH {
            for id in archive.ids(file, 0..=u32::MAX)? {
                let id = RecordId { file, id };
                if !id.type_name().ends_with("record") {
                    totals.add_record(id, &archive.read(id)?.context(id)?).context(id)?;
                }
            }
        }
        Ok(totals)
    }

    pub fn get(&self, group: &'static str, figure: &str) -> u64 {
        self.figures.get(&(group, figure.to_owned())).copied().unwrap_or(0)
    }

    /// Fails with every figure that differs.
    #[track_caller]
    pub fn assert(&self, group: &'static str, expected: &[(&str, u64)]) {
        let differs = |&(figure, expected): &(&str, u64)| {
            let found = self.get(group, figure);
            (found != expected).then(|| format!("{group}, {figure}: {found}, not {expected}"))
        };
        let differences: Vec<_> = expected.iter().filter_map(differs).collect();
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }

    pub fn add_record(&mut self, record: RecordId, bytes: &[u8]) -> Result<(), Malformed> {
        let id = record.id;
        self.group = record.type_name();
        self.add("records", 1);
        match self.group {
            "GfxObj" => self.gfx_obj(&Record::parse(id, bytes)?),
            "Setup" => self.setup(&Record::parse(id, bytes)?),
            "degrade table" => self.degrade_table(&Record::parse(id, bytes)?),
            "Animation" => self.animation(&Record::parse(id, bytes)?),
            "PhysicsScript" => self.hooks(&PhysicsScript::parse(id, bytes)?.hooks),
            "MotionTable" => self.motion_table(&Record::parse(id, bytes)?),
            "Environment" => {
                Environment::parse(id, bytes)?.structures.iter().for_each(|s| self.structure(s));
            }
            "Region" => self.add("terrain types", Region::parse(id, bytes)?.terrain_types.len()),
            "Scene" => self.scene(&Record::parse(id, bytes)?),
            "LandBlock" => self.land_block(&Record::parse(id, bytes)?),
            "LandBlockInfo" => self.info(&Record::parse(id, bytes)?),
            "EnvCell" => self.env_cell(&Record::parse(id, bytes)?),
            other => panic!("there is no parser for a {other}"),
        }
        Ok(())
    }

    fn add(&mut self, figure: &str, amount: impl TryInto<u64, Error: std::fmt::Debug>) {
        *self.figures.entry((self.group, figure.to_owned())).or_default() +=
            amount.try_into().unwrap();
    }

    fn bits(&mut self, floats: impl IntoIterator<Item = f32>) {
        self.add("bit sum", floats.into_iter().map(|x| u64::from(x.to_bits())).sum::<u64>());
    }

    fn mesh(&mut self, vertices: &Vertices, drawn: &Polygons, physics: &Polygons) {
        self.add("vertices", vertices.positions.len());
        self.add("texture coordinates", vertices.texture_coordinates);
        self.add("drawn polygons", drawn.len());
        self.add("physics polygons", physics.len());
        for polygons in [drawn, physics] {
            self.add("vertex numbers", polygons.vertices.len());
            self.add("front texture indices", polygons.texture_indices[0]);
            self.add("back texture indices", polygons.texture_indices[1]);
        }
    }

    fn tree(&mut self, counts: &TreeCounts) {
        TAGS.iter().zip(counts.nodes).for_each(|(tag, count)| self.add(tag, count));
        self.add("polygon numbers", counts.polygon_numbers);
        self.add("portal pairs", counts.portal_pairs);
        self.add("bit sum", counts.bit_sum);
    }

    fn gfx_obj(&mut self, gfx: &GfxObj) {
        self.add(&format!("flags {:#X}", gfx.flags), 1);
        self.add("surfaces", gfx.surfaces.len());
        self.mesh(&gfx.vertices, &gfx.drawn_polygons, &gfx.physics_polygons);
        if let Some(tree) = &gfx.physics_tree {
            self.group = "GfxObj physics tree";
            self.tree(&tree.counts);
            self.add("solid leaves", solid_leaves(tree));
        }
        if let Some(tree) = &gfx.drawing_tree {
            self.group = "GfxObj drawing tree";
            self.tree(&tree.counts);
        }
    }

    fn setup(&mut self, setup: &Setup) {
        self.add("parts", setup.parts.len());
        self.add("placements", setup.placements.count);
        self.add("lights", setup.lights.len());
        self.add("with a cylinder", !setup.cylinders.is_empty());
        self.add("with spheres only", setup.cylinders.is_empty() && !setup.spheres.is_empty());
        self.hooks(&setup.placements.hooks);
    }

    fn hooks<T>(&mut self, hooks: &[(T, Hook)]) {
        self.add("hooks", hooks.len());
        hooks.iter().for_each(|(_, hook)| self.add(&format!("hook {}", hook.kind), 1));
    }

    fn degrade_table(&mut self, table: &DegradeInfo) {
        for level in &table.levels {
            self.add("levels", 1);
            self.add("sum of ids", level.model.0);
            self.add("sum of modes", level.mode);
        }
    }

    fn animation(&mut self, Animation { flags, root_motion, poses }: &Animation) {
        self.add(&format!("flags {flags:#X}"), 1);
        self.add("parts", poses.parts);
        self.add("poses", poses.count);
        self.add("frames", poses.frames.len());
        self.add("root frames", root_motion.len());
        self.hooks(&poses.hooks);
        self.bits(root_motion.iter().flat_map(|frame| [frame.origin.x, frame.rotation.w]));
        self.bits(poses.frames.iter().flat_map(|frame| [frame.origin.z, frame.rotation.x]));
    }

    fn motion_table(&mut self, table: &MotionTable) {
        let linked = table.links.iter().flat_map(|link| &link.motions);
        self.add("style defaults", table.style_defaults.len());
        self.add("cycles", table.cycles.len());
        self.add("modifiers", table.modifiers.len());
        self.add("link groups", table.links.len());
        self.add("linked motions", linked.clone().count());
        self.add("clips", table.clips.len());
        self.bits(table.clips.iter().map(|clip| clip.rate));
        for motion in table.cycles.iter().chain(&table.modifiers).chain(linked) {
            self.add("velocities", motion.velocity.is_some());
            self.add("angular velocities", motion.angular_velocity.is_some());
            self.bits(motion.velocity.map(|velocity| velocity.y));
            self.bits(motion.angular_velocity.map(|velocity| velocity.z));
        }
    }

    fn structure(&mut self, structure: &CellStructure) {
        self.add("structures", 1);
        self.add("drawing trees", structure.drawing_tree.is_some());
        self.add("portals", structure.portal_polygons.len());
        self.mesh(&structure.vertices, &structure.drawn_polygons, &structure.physics_polygons);
        let drawing = structure.drawing_tree.iter().map(|tree| ("drawing nodes", &tree.counts));
        let cell = ("cell nodes", &structure.cell_tree.counts);
        for (figure, counts) in
            drawing.chain([cell, ("physics nodes", &structure.physics_tree.counts)])
        {
            self.add(figure, nodes(counts));
            self.tree(counts);
        }
    }

    fn scene(&mut self, scene: &Scene) {
        self.add("objects", scene.objects.len());
        self.bits(scene.objects.iter().flat_map(|o| [o.frequency, o.base.origin.x, o.max_slope]));
    }

    fn land_block(&mut self, land: &LandBlock) {
        self.add("with info", land.has_info);
        self.add("sum of heights", land.heights.map(u64::from).iter().sum::<u64>());
        self.add("sum of terrain words", land.terrain.map(u64::from).iter().sum::<u64>());
    }

    fn info(&mut self, info: &LandBlockInfo) {
        self.add("cells", info.cell_count);
        self.add("objects", info.objects.len());
        self.add("buildings", info.buildings.len());
        self.add("portals", info.buildings.iter().flat_map(|building| &building.portals).count());
        self.add("restrictions", info.restrictions.len());
    }

    fn env_cell(&mut self, cell: &EnvCell) {
        self.add("surfaces", cell.surface_count);
        self.add("portals", cell.portals.len());
        self.add("visible cells", cell.visible_cells.len());
        self.add("objects", cell.objects.len());
        self.add("seen outside", cell.is_seen_outside());
        self.add("restricted", cell.restriction.is_some());
        let heights = cell.objects.iter().map(|object| object.frame.origin.z);
        self.bits(heights.chain([cell.frame.origin.x, cell.frame.rotation.w]));
    }
}

pub fn nodes(counts: &TreeCounts) -> u32 {
    counts.nodes.iter().sum()
}

pub fn solid_leaves(tree: &PhysicsTree) -> usize {
    tree.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Leaf { solid: true, .. })).count()
}
