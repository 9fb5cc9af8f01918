//! Client logs, written from the probes' grammars, on a world that the tests build.

mod against_builds;
mod reading;
pub mod recorder;
mod two_runs;

use floodmark_physics::dat::RecordId;
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::project::{Project, Run};
use crate::support::world::{Gfx, SceneObject, Setup, WorldBuilder, at};

const TOWN: LandblockId = LandblockId(0xA9B4);
const YARD: CellId = CellId(0xA9B4_0001);
const TOTALS: &str = "lb 0xA9B4FFFF: scenery tried=141 (outdoorNone=58)";

/// The landblock lists a post, an empty entry, a wall and a post. Its one room lists an editor's
/// marker and two posts. Its scenery is trees.
struct Town {
    project: Project,
    world: TempDir,
    room: CellId,
    slab: ModelId,
    /// A sphere and the slab.
    door: ModelId,
    /// Two spheres.
    person: ModelId,
    /// A cylinder each.
    post: ModelId,
    tree: ModelId,
}

impl Town {
    fn new() -> Self {
        let mut world = WorldBuilder::new();
        let solid = || Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.0]);
        let (slab, drawn) = (world.gfx(solid()), world.gfx(solid().without_physics()));
        // Two levels that reach no distance, the second of no model.
        let (table, levels) = (0x1100_0001, [2, drawn.0, 1, 0, 0, 0, 0, 1, 0, 0, 0]);
        let record = [table].into_iter().chain(levels).flat_map(u32::to_le_bytes);
        world.raw.insert(RecordId::portal(table), record.collect());
        let marker = world.gfx(solid().without_physics().degrades_by(table));
        let door = world.setup(Setup::of([slab]).sphere([0.0; 3], 0.1));
        let person = Setup::of([drawn]).sphere([0.0, 0.0, 0.5], 0.5).sphere([0.0, 0.0, 1.5], 0.5);
        let person = world.setup(person);
        let [post, tree] =
            [0.25, 0.5].map(|r| world.setup(Setup::of([drawn]).cylinder([0.0; 3], r, 2.0)));

        let scene = world.scene(&[SceneObject::always(tree, at([6.0, 6.0, 0.0]))]);
        let wood = world.region.scenery(1, 0, &[scene]);
        let land = world.land(TOWN).flat(0.0);
        land.terrain[3][3] = wood;
        for (model, x) in [(post, 30.0), (ModelId(0), 40.0), (slab, 50.0), (post, 60.0)] {
            land.object(model, at([x, 30.0, 0.0]));
        }
        let room = world.room(TOWN, [100.0, 100.0, 0.0], [110.0, 110.0, 3.0]);
        for (model, x) in [(marker, 102.0), (post, 104.0), (post, 106.0)] {
            world.cell(room).object(model, at([x, 105.0, 0.0]));
        }
        Self {
            project: Project::bare(),
            world: world.folder(),
            room,
            slab,
            door,
            person,
            post,
            tree,
        }
    }

    /// What a sound client prints as it loads the landblock. Its tree has another number than ours.
    fn statics(&self) -> Vec<String> {
        let Self { post, slab, tree, .. } = *self;
        vec![
            primitive(0xCA9B_4000, post, "Cylinder"),
            format!(
                "[entity-source] id=0xCA9B4001 entityId=0xCA9B4001 src={slab} gfxObj={slab} \
                 lb=0xA9B4FFFF type=BSP note=multipart-part0 hasPhys=true state=0x00000000 flags=None"
            ),
            primitive(0xCA9B_4002, post, "Cylinder"),
            primitive(0x4A9B_4000, post, "Cylinder"),
            primitive(0x4A9B_4001, post, "Cylinder"),
            primitive(0x8A9B_4007, tree, "Cylinder"),
            TOTALS.to_owned(),
        ]
    }

    fn write(&self, name: &str, parts: &[&[String]]) {
        self.project.write(name, parts.concat().join("\r\n") + "\r\n");
    }

    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> Run {
        Run::of(self.project.command(arguments).arg("--world").arg(self.world.path()), code)
    }

    /// Each changed owner's id and aspects.
    #[track_caller]
    fn changed(&self, arguments: &str) -> Vec<String> {
        let found = self.run(&format!("{arguments} --format json"), 1).json();
        let line = |owner: &Value| format!("{} {}", owner["id"], owner["aspects"]).replace('"', "");
        found["changed"].as_array().unwrap().iter().map(line).collect()
    }
}

fn primitive(id: u32, model: ModelId, kind: &str) -> String {
    let landblock = CellId(id << 4 | 0xFFFF);
    format!(
        "[entity-source] id=0x{id:08X} entityId=0x{id:08X} src={model} gfxObj={model} \
         lb={landblock} type={kind} note=setup-part0 state=0x00000000 flags=None"
    )
}

/// The `serial`th live object of a run.
fn live(serial: u32, setup: ModelId, cell: CellId, shapes: &str, flags: &str) -> String {
    let id = 1_000_000 + serial;
    format!(
        "[entity-source] id=0x{id:08X} entityId=0x{id:08X} src={setup} gfxObj={setup} lb={cell} \
         shapes={shapes} note=server-spawn-root state=0x00010008 flags={flags}"
    )
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}
