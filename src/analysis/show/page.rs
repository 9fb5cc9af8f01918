//! A description as a page of drawings, which needs no script and no other file.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use floodmark_physics::PosedShape;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::CellId;
use floodmark_physics::results::Shape;

use super::Description;
use super::area::Area;
use super::cell::{Detailed, LandCell, Room};
use super::figure::{Figure, View};
use super::landblock::Landblock;
use super::measures::Bounds;
use super::model::{Model, extremes};
use super::plan::{Plan, storeys};
use super::portal::Portal;
use crate::snapshot::ShapeText;

/// Pixels to the metre at which the names of rooms can be told apart.
const ROOM_SCALE: f32 = 9.0;
const MAP_KEY: [(&str, &str); 12] = [
    ("floor", "floor"),
    ("ramp", "sloping floor"),
    ("water", "water"),
    ("steep", "too steep"),
    ("building", "building"),
    ("static", "static"),
    ("scenery", "scenery"),
    ("doorway", "doorway"),
    ("opening", "other opening"),
    ("hatch", "hatch"),
    ("stand", "pose in a cell"),
    ("approach", "pose at a portal"),
];
const MODEL_KEY: [(&str, &str); 4] = [
    ("solid", "retail collides with it"),
    ("unused", "not collided with"),
    ("part", "a part's box"),
    ("origin", "origin"),
];
/// The faces of a box, as indices of its corners.
const BOX: [[usize; 4]; 4] = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6]];

/// Nothing in a description is a user's text, so nothing needs escaping.
pub struct Page<'a>(pub &'a Description);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let text = anstream::adapter::strip_str(&self.0.to_string()).to_string();
        let (heading, text) = text.split_once('\n').unwrap_or_default();
        // The title marks the page as one that may be replaced.
        writeln!(
            f,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>floodmark</title>"
        )?;
        writeln!(f, "<meta name=\"viewport\" content=\"width=device-width\">")?;
        writeln!(f, "<style>\n{}</style>\n<h1>{heading}</h1>", include_str!("page.css"))?;
        let is_model = matches!(self.0, Description::Setup(_) | Description::Gfxobj(_));
        key(f, if is_model { &MODEL_KEY } else { &MAP_KEY })?;
        match self.0 {
            Description::World(_) => Ok(()),
            Description::Landblock(it) => landblock(f, &it.area, &it.described),
            Description::Room(it) => room(f, &it.area, &it.described),
            Description::LandCell(it) => land_cell(f, &it.area, &it.described),
            Description::Setup(it) | Description::Gfxobj(it) => model(f, it),
        }?;
        writeln!(f, "<h2>As text</h2>\n<pre>{text}</pre>\n</html>")
    }
}

fn key(f: &mut Formatter, entries: &[(&str, &str)]) -> fmt::Result {
    writeln!(f, "<p class=\"key\">")?;
    for (class, meaning) in entries {
        let swatch = format!("<path class=\"{class}\" d=\"M2 2h10v10H2Z\"/>");
        writeln!(f, "<span><svg width=\"14\" height=\"14\">{swatch}</svg>{meaning}</span>")?;
    }
    writeln!(f, "</p>\n<p>Lengths are in metres. Point at anything to see its id, or its pose.</p>")
}

fn views(f: &mut Formatter, figures: impl IntoIterator<Item = Figure>) -> fmt::Result {
    writeln!(f, "<div class=\"views\">")?;
    figures.into_iter().try_for_each(|figure| figure.fmt(f))?;
    writeln!(f, "</div>")
}

fn poses(f: &mut Formatter, lines: impl Iterator<Item = String>) -> fmt::Result {
    writeln!(
        f,
        "<details><summary>Poses to copy</summary><pre>{}</pre></details>",
        String::from_iter(lines)
    )
}

fn landblock(f: &mut Formatter, area: &Area, block: &Landblock) -> fmt::Result {
    if block.has_outdoors() {
        outdoors(f, area, block)?;
    }
    let mut housed = BTreeSet::<CellId>::new();
    for building in &block.buildings {
        let rooms = block.rooms.iter().filter(|room| building.rooms.contains(&room.id));
        let heading = format!("Building B{}", building.index);
        indoors(f, area, block, &heading, rooms.filter(|room| housed.insert(room.id)).collect())?;
    }
    let heading = if block.dungeon { "Rooms" } else { "Rooms that no building leads to" };
    indoors(
        f,
        area,
        block,
        heading,
        block.rooms.iter().filter(|it| !housed.contains(&it.id)).collect(),
    )
}

fn outdoors(f: &mut Formatter, area: &Area, block: &Landblock) -> fmt::Result {
    let bounds = block.land_cells.iter().flat_map(|cell| cell.bounds.ends());
    let bounds = bounds.chain(block.buildings.iter().map(|building| building.origin.0));
    let mut plan =
        Plan::new(area, View::Plan, Bounds::around(bounds.map(|at| at.with_z(0.0))), 1.1, 4.0);
    block.land_cells.iter().for_each(|cell| plan.land_cell(cell));
    block.buildings.iter().for_each(|building| plan.building(building));
    block
        .scenery
        .iter()
        .chain(&block.statics)
        .filter(|it| it.is_outdoors())
        .for_each(|it| plan.object(it));
    block
        .portals
        .iter()
        .filter(|it| it.to.is_none_or(|to| !to.is_indoor()))
        .for_each(|it| plan.portal(it));
    block.land_cells.iter().for_each(|cell| plan.standing(&cell.standing));
    writeln!(f, "<h2>Outdoors</h2>")?;
    views(f, [plan.figure])?;
    poses(f, block.land_cells.iter().map(|cell| format!("{}  {}\n", cell.id, cell.standing)))
}

/// One plan for each storey, so that no room hides another.
fn indoors(
    f: &mut Formatter,
    area: &Area,
    block: &Landblock,
    heading: &str,
    rooms: Vec<&Room>,
) -> fmt::Result {
    if rooms.is_empty() {
        return Ok(());
    }
    let bounds =
        Bounds::around(rooms.iter().flat_map(|room| room.bounds.ends()).map(|at| at.with_z(0.0)));
    let share = if bounds.size().max_element() < 20.0 { 0.55 } else { 1.0 };
    writeln!(f, "<h2>{heading}</h2>\n<div class=\"views\">")?;
    let mut lines = Vec::new();
    for (height, storey) in storeys(rooms) {
        let ids: BTreeSet<_> = storey.iter().map(|room| room.id).collect();
        let is_here = |cell: Option<CellId>| cell.is_some_and(|cell| ids.contains(&cell));
        let portals: Vec<_> =
            block.portals.iter().filter(|it| is_here(Some(it.from)) || is_here(it.to)).collect();
        // The storeys of a house share their bounds, so that they can be compared.
        let own = Bounds::around(
            storey.iter().flat_map(|room| room.bounds.ends()).map(|at| at.with_z(0.0)),
        );
        let bounds = if share < 1.0 { bounds } else { own };
        let mut plan = Plan::new(area, View::Plan, bounds.grown(1.0), share, ROOM_SCALE);
        let statics = block.statics.iter().filter(|object| is_here(object.cell));
        plan.rooms(&storey, &portals, statics);
        writeln!(f, "<section><h3>Storey at z {height}</h3>\n{}</section>", plan.figure)?;
        lines.extend(storey.iter().map(|room| format!("{}  {}\n", room.id, room.standing)));
        lines.extend(portals.iter().filter(|it| ids.contains(&it.from)).map(ToString::to_string));
    }
    writeln!(f, "</div>")?;
    poses(f, lines.into_iter())
}

/// A cell's bounds, and the poses around it.
fn with_poses(area: &Area, bounds: Bounds, portals: &[Portal]) -> Bounds {
    let poses =
        portals.iter().flat_map(|portal| [portal.sides.front, portal.sides.behind]).flatten();
    Bounds::around(poses.map(|pose| pose.place().in_frame_of(area.block.id)).chain(bounds.ends()))
}

fn room(f: &mut Formatter, area: &Area, room: &Detailed<Room>) -> fmt::Result {
    let bounds = with_poses(area, room.cell.bounds, &room.portals);
    let figures = [View::Plan, View::FromSouth, View::FromEast].map(|view| {
        let mut plan = Plan::new(area, view, bounds, 0.6, ROOM_SCALE);
        plan.rooms(&[&room.cell], &Vec::from_iter(&room.portals), room.statics.iter());
        room.portals.iter().filter(|_| view == View::Plan).for_each(|it| plan.destination(it));
        plan.figure
    });
    views(f, figures)
}

fn land_cell(f: &mut Formatter, area: &Area, cell: &Detailed<LandCell>) -> fmt::Result {
    let shells = cell.buildings.iter().flat_map(|building| &building.shell).flat_map(extremes);
    let points = shells.chain(with_poses(area, cell.cell.bounds, &cell.portals).ends());
    let mut plan =
        Plan::new(area, View::Plan, Bounds::around(points.map(|at| at.with_z(0.0))), 0.8, 4.0);
    plan.land_cell(&cell.cell);
    cell.buildings.iter().for_each(|building| plan.building(building));
    cell.statics.iter().for_each(|object| plan.object(object));
    cell.portals.iter().for_each(|portal| plan.portal(portal));
    plan.standing(&cell.cell.standing);
    views(f, [plan.figure])
}

fn model(f: &mut Formatter, model: &Model) -> fmt::Result {
    let unused = model.unused().filter_map(|shape| match *shape {
        Shape::Sphere(sphere) => Some((shape, PosedShape::Sphere(sphere))),
        Shape::Cylinder(cylinder) => Some((shape, PosedShape::Cylinder(cylinder))),
        Shape::Bsp(_) => None,
    });
    let unused: Vec<_> = unused.collect();
    let ends = [model.bounds, model.solid_bounds].into_iter().flatten().flat_map(|it| it.ends());
    let bounds = Bounds::around(
        ends.chain(unused.iter().flat_map(|it| extremes(&it.1))).chain([Vec3::ZERO]),
    );
    let figures = [View::Plan, View::FromSouth, View::FromEast].map(|view| {
        let mut figure = Figure::new(view, bounds, 0.5, 0.01);
        for (part, mesh) in model.parts.iter().filter_map(|it| Some((it, it.mesh.as_ref()?))) {
            let faces = BOX.map(|face| face.map(|corner| mesh.corners[corner]).into());
            figure.polygons("part", faces, &format!("part {}", part.index));
        }
        for (shape, solid) in model.collides_with.iter().zip(&model.solids) {
            figure.solid("solid", solid, &ShapeText(shape).to_string());
        }
        for (shape, solid) in &unused {
            figure.solid("unused", solid, &ShapeText(shape).to_string());
        }
        figure.circle("origin", Vec3::ZERO, 3.0, "origin");
        figure
    });
    views(f, figures)
}
