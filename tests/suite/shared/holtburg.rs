//! A world of the cells and models that OpenAC dumped from Holtburg, read at test time.

use std::path::Path;

use floodmark_physics::dat::{
    Archive, EnvCell, Environment, GfxObj, LandBlockInfo, Polygons, Vertices,
};
use floodmark_physics::geometry::{Frame, Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use serde_json::Value;

use crate::support::shared;
use crate::support::world::{Cell, Gfx, Polygon, Portal, WorldBuilder, turned};

pub const HOLTBURG: LandblockId = LandblockId(0xA9B4);

/// The dumped cells and GfxObjs under their real ids, flat terrain at 94 m, and both cottages.
///
/// The dumps have no trees, so a cell's planes come from its faces, and physics polygons share one
/// leaf. The east cottage's shell is unknown and has no collision. Each cell that was not dumped
/// is a sealed closet far underground, which a test may replace. There are no ramps and no door.
pub fn holtburg() -> WorldBuilder {
    let mut world = WorldBuilder::new();
    world.land(HOLTBURG).flat(94.0);
    for low in CellId::FIRST_INDOOR..=0x0175 {
        world.cells.insert(HOLTBURG.cell(low), Cell::room([0.0, 0.0, -999.0], [1.0, 1.0, -998.0]));
    }
    for dump in dumps("cells") {
        world.cells.insert(CellId(word(&dump["CellId"])), cell(&dump));
    }
    for dump in dumps("gfxobjs") {
        let mut gfx = Gfx::surfaces(polygons(&dump["ResolvedPolygons"]));
        let centre = vector(&dump["BoundingSphereOrigin"]);
        gfx.bounds = Sphere { centre, radius: float(&dump["BoundingSphereRadius"]) };
        world.gfx_objs.insert(ModelId(word(&dump["GfxObjId"])), gfx);
    }
    for building in items(&facts()["surroundings"]["buildings"]) {
        let origin: [f32; 3] = parsed(&building["origin"]);
        let frame = turned(origin, parsed(&building["yaw_degrees"]));
        let [first, last]: [CellId; 2] = parsed(&building["cells"]);
        let cells: Vec<_> = (first.0..=last.0).map(CellId).collect();
        match parsed(&building["model"]) {
            Some(shell) => world.building(HOLTBURG, shell, frame, &cells),
            None => world.house(frame, &cells),
        };
    }
    world
}

/// Holds a world's records against every dump: physics polygons, portals, origins and bounds.
pub fn assert_has_the_dumps(archive: &Archive) {
    let corners = |polygons: &Polygons, vertices: &Vertices| -> Vec<Polygon> {
        let position = |&number: &u16| vertices.positions[usize::from(number)];
        polygons.iter().map(|numbers| numbers.iter().map(position).collect()).collect()
    };
    let (cells, models) = (dumps("cells"), dumps("gfxobjs"));
    assert_eq!((cells.len(), models.len()), (13, 4));
    for dump in cells {
        let (id, dumped) = (CellId(word(&dump["CellId"])), cell(&dump));
        let cell: EnvCell = archive.get(id.0).unwrap().unwrap_or_else(|| panic!("no cell {id}"));
        assert_eq!(cell.frame.origin, dumped.frame.origin, "{id}");
        let environment: Environment = archive.get(cell.environment).unwrap().unwrap();
        let structure = &environment.structures[usize::from(cell.structure)];
        let physics = corners(&structure.physics_polygons, &structure.vertices);
        assert_eq!(Some(physics), dumped.one_leaf, "{id}");
        let drawn = corners(&structure.drawn_polygons, &structure.vertices);
        let found = cell.portals.iter().map(|p| (p.flags, &drawn[usize::from(p.polygon)]));
        assert!(found.eq(dumped.portals.iter().map(|p| (p.flags, &p.polygon))), "{id}");
    }
    for dump in models {
        let gfx: GfxObj = archive.get(word(&dump["GfxObjId"])).unwrap().unwrap();
        let physics = corners(&gfx.physics_polygons, &gfx.vertices);
        assert_eq!(physics, polygons(&dump["ResolvedPolygons"]));
        let radius = gfx.physics_tree.unwrap().nodes[0].bounds.radius;
        assert_eq!(radius, float(&dump["BoundingSphereRadius"]));
    }
}

/// The figures that come with the dumps.
pub fn facts() -> Value {
    read(&shared("real/client/facts.json"))
}

/// Every dump of one kind: `cells` or `gfxobjs`.
fn dumps(kind: &str) -> Vec<Value> {
    let folder = std::fs::read_dir(shared(&format!("real/client/{kind}"))).unwrap();
    folder.map(|entry| read(&entry.unwrap().path())).collect()
}

fn polygons(list: &Value) -> Vec<Polygon> {
    items(list).map(|polygon| items(&polygon["Vertices"]).map(vector).collect()).collect()
}

fn cell(dump: &Value) -> Cell {
    let faces = polygons(&dump["PortalPolygons"]);
    let face_of = |portal: &Value| word(&portal["PolygonId"]) as usize;
    let portal = |portal: &Value| Portal {
        polygon: faces[face_of(portal)].clone(),
        to: Some(HOLTBURG.cell(parsed(&portal["OtherCellId"]))).filter(|to| to.is_valid()),
        flags: parsed(&portal["Flags"]),
    };
    let is_wall = |face: &usize| items(&dump["Portals"]).all(|portal| face_of(portal) != *face);
    Cell {
        frame: frame(&dump["WorldTransform"]),
        walls: (0..faces.len()).filter(is_wall).map(|face| faces[face].clone()).collect(),
        portals: items(&dump["Portals"]).map(portal).collect(),
        one_leaf: Some(polygons(&dump["ResolvedPolygons"])),
        visible: Some(parsed(&dump["VisibleCellIds"])),
        ..Cell::default()
    }
}

/// The frame of a matrix for row vectors that turns about z alone.
fn frame(matrix: &Value) -> Frame {
    assert_eq!(float(&matrix["M33"]), 1.0);
    let angle = libm::atan2(parsed(&matrix["M12"]), parsed(&matrix["M11"]));
    turned(["M41", "M42", "M43"].map(|key| float(&matrix[key])), angle.to_degrees())
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn word(value: &Value) -> u32 {
    parsed(value)
}

pub fn float(value: &Value) -> f32 {
    parsed(value)
}

fn vector(value: &Value) -> Vec3 {
    vec3(float(&value["X"]), float(&value["Y"]), float(&value["Z"]))
}

#[test]
#[ignore = "needs ../shared"]
fn the_rebuilt_cells_hold_the_points_that_retail_found_in_them() {
    let archive = holtburg().archive();
    let holds = |low: u16, point: Vec3| {
        let cell: EnvCell = archive.get(HOLTBURG.cell(low).0).unwrap().unwrap();
        let environment: Environment = archive.get(cell.environment).unwrap().unwrap();
        let local = Frame::new(cell.frame.origin, cell.frame.rotation).to_local(point);
        environment.structures[0].cell_tree.planes.iter().all(|plane| plane.distance(local) >= 0.0)
    };
    let log = shared("real/client/captures/find-cell-list-threshold.log");
    let log = std::fs::read_to_string(log).unwrap();
    assert_eq!(log.lines().count(), 19);
    for line in log.lines() {
        let fields: Vec<_> = line.split(' ').filter_map(|f| Some(f.split_once('=')?.1)).collect();
        let feet = Vec3::from_array([1, 2, 3].map(|n| fields[n].parse().unwrap()));
        let picked = Some(fields[4].parse::<CellId>().unwrap()).filter(|cell| cell.is_indoor());
        let holders = (0x0100..=0x0175).filter(|&low| holds(low, feet + 0.475 * Vec3::Z));
        assert_eq!(Vec::from_iter(holders), Vec::from_iter(picked.map(CellId::low)), "{line}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_cottages_lead_in_and_the_dumps_read_back() {
    let archive = holtburg().archive();
    let info: LandBlockInfo = archive.get(HOLTBURG.info_record()).unwrap().unwrap();
    let entries = info.buildings.iter().flat_map(|building| &building.portals);
    let entries: Vec<_> = entries.map(|portal| (portal.entry_cell, portal.entry_portal)).collect();
    assert_eq!(entries, [(0x0145, 0), (0x0170, 0)]);
    assert_has_the_dumps(&archive);
}
