//! A description as text. The page repeats its entries.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, ModelId, ObjectId, State};

use super::Description;
use super::cell::{Detailed, Ground, LandCell, Room, Standing, Static};
use super::index::{Index, Kind, Summary};
use super::landblock::{Building, Landblock, MOST_PORTALS, MOST_ROOMS};
use super::measures::{Point, array, to_millimetre};
use super::model::{Model, Part};
use super::portal::{self, Portal};
use crate::analysis::explain::words;
use crate::analysis::geometry::{round, round_vector};
use crate::diff::describe::inventory;
use crate::snapshot::ShapeText;
use crate::support::text::{BOLD, DIM, aligned, counted, grouped, listed};

/// Of statics, shapes, parts, buildings or a cell's portals.
const MOST_LINES: usize = 12;
const MOST_IN_LINE: usize = 6;

/// With the commands that go on from it.
pub struct Text<'a> {
    pub description: &'a Description,
    /// Options that a further command needs to see the same world, each after a space.
    pub flags: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.description)?;
        let next = self.description.next();
        if !next.is_empty() {
            writeln!(f)?;
        }
        next.iter().try_for_each(|id| writeln!(f, "Next: floodmark show {id}{}", self.flags))
    }
}

impl Display for Description {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::World(index) => world(f, index),
            Self::Landblock(it) => landblock(f, &it.described),
            Self::Room(it) => room(f, &it.described),
            Self::LandCell(it) => land_cell(f, &it.described),
            Self::Setup(it) | Self::Gfxobj(it) => model(f, it),
        }
    }
}

impl Description {
    /// What to show next, as it would be typed.
    fn next(&self) -> Vec<String> {
        let cell = |id: CellId| {
            let may_be_model = ModelId(id.0).is_setup() || ModelId(id.0).is_gfx_obj();
            format!("{id}{}", if may_be_model { " --cell" } else { "" })
        };
        match self {
            Self::World(index) => {
                let sound = index.landblocks.iter().filter(|block| !block.damaged);
                let block = sound.rev().max_by_key(|block| (block.buildings > 0, block.rooms));
                let setup = index.setups.iter().find(|(kind, _)| **kind != Kind::Damaged);
                let setup = setup.map(|(_, ids)| ids[0].to_string());
                block.map(|block| cell(block.id.cell(0xFFFF))).into_iter().chain(setup).collect()
            }
            Self::Landblock(it) => {
                let block = &it.described;
                let room = block.rooms.first().map(|room| room.id);
                let outside =
                    block.portals.iter().filter_map(|it| it.to).find(|it| !it.is_indoor());
                let land =
                    outside.filter(|id| id.landblock() == block.id).unwrap_or(block.id.cell(1));
                room.into_iter().chain(block.has_outdoors().then_some(land)).map(cell).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    counted(number as u64, noun)
}

/// Those that are not 0.
fn counts<const N: usize>(counts: [(usize, &str); N]) -> String {
    let some = counts.into_iter().filter(|&(number, _)| number > 0);
    some.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(", ")
}

fn in_line(items: impl IntoIterator<Item = impl ToString>) -> String {
    listed(&Vec::from_iter(items.into_iter().map(|item| item.to_string())), MOST_IN_LINE)
}

/// A cell within a landblock that has been named: `0x0102`.
fn low(cell: CellId) -> String {
    format!("0x{:04X}", cell.low())
}

fn size(size: Vec3) -> String {
    let [x, y, z] = round_vector(size, 2).to_array();
    format!("{x} × {y} × {z} m")
}

/// A heading, the first `most` entries of `all`, and how many are left out. Nothing if there are none.
fn section(
    f: &mut Formatter,
    heading: &str,
    entries: impl IntoIterator<Item = impl Display>,
    [most, all]: [usize; 2],
) -> fmt::Result {
    if all == 0 {
        return Ok(());
    }
    writeln!(f, "\n{BOLD}{heading}{BOLD:#}")?;
    for entry in entries.into_iter().take(most) {
        entry.to_string().lines().try_for_each(|line| writeln!(f, "  {}", line.trim_end()))?;
    }
    if all > most {
        writeln!(f, "  … and {} more: see all with --format json", grouped((all - most) as u64))?;
    }
    Ok(())
}

fn list(f: &mut Formatter, heading: &str, entries: &[impl Display]) -> fmt::Result {
    section(f, heading, entries, [MOST_LINES, entries.len()])
}

/// Rows with their columns aligned.
fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().collect();
    let columns: [_; N] = std::array::from_fn(|n| aligned(rows.iter().map(|row| &row[n])));
    (0..rows.len()).map(|row| columns.each_ref().map(|it| &it[row][..]).join("  ")).collect()
}

fn field(f: &mut Formatter, name: &str, value: impl Display) -> fmt::Result {
    writeln!(f, "  {name:12}{value}")
}

fn world(f: &mut Formatter, index: &Index) -> fmt::Result {
    let total = |models: &BTreeMap<Kind, Vec<ModelId>>| models.values().map(Vec::len).sum();
    let (setups, gfxobjs) = (total(&index.setups), total(&index.gfxobjs));
    let name = if index.partial { "Part of a world" } else { "A world" };
    writeln!(
        f,
        "{BOLD}{name}{BOLD:#} of {}, {} and {}",
        count(index.landblock_count, "landblock"),
        count(setups, "Setup"),
        count(gfxobjs, "GfxObj")
    )?;
    let furnished = grouped(index.furnished_count as u64);
    let heading = format!("Landblocks, {furnished} of them with more than terrain and scenery");
    section(f, &heading, &index.landblocks, [index.landblocks.len(), index.landblock_count])?;
    for (heading, models) in [("Setups", &index.setups), ("GfxObjs", &index.gfxobjs)] {
        let row = |(kind, ids): (&Kind, &Vec<ModelId>)| {
            let kind = match kind {
                Kind::Bsp => "with a physics BSP",
                Kind::Cylinders => "with cylinders and no BSP",
                Kind::Spheres => "with spheres alone",
                Kind::Nothing => "with nothing solid",
                Kind::Damaged => "that cannot be read",
            };
            let number = format!("{:>6} {kind}", grouped(ids.len() as u64));
            [number, listed(&Vec::from_iter(ids.iter().map(ModelId::to_string)), 4)]
        };
        list(f, heading, &table(models.iter().map(row)))?;
    }
    writeln!(
        f,
        "\nGive any of these ids to see more. A landblock lists its cells, and a cell has poses."
    )
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let has = counts([
            (self.buildings, "building"),
            (self.rooms as usize, "room"),
            (self.statics, "outdoor static"),
        ]);
        match () {
            () if self.damaged => write!(f, "{}  its info record cannot be read", self.id),
            () if has.is_empty() => write!(f, "{}  open land", self.id),
            () if self.buildings == 0 && self.rooms > 0 => {
                write!(f, "{}  a dungeon: {has}", self.id)
            }
            () => write!(f, "{}  {has}", self.id),
        }
    }
}

fn landblock(f: &mut Formatter, block: &Landblock) -> fmt::Result {
    let kind = if block.dungeon { ", a dungeon" } else { "" };
    let has = counts([
        (block.buildings.len(), "building"),
        (block.room_count, "room"),
        (block.statics.len(), "static"),
        (block.scenery.len(), "scenery object"),
    ]);
    let has = if has.is_empty() { "bare land" } else { &has };
    writeln!(f, "{BOLD}Landblock {}{BOLD:#}{kind}: {has}", block.id)?;
    ground(f, block)?;
    list(f, "Buildings", &block.buildings)?;
    let rooms = table(block.rooms.iter().take(MOST_ROOMS).map(|room| {
        let floor = room.floor.map_or("no floor".to_owned(), |it| format!("floor {}", heights(it)));
        let middle = room.bounds.middle();
        let at = format!("at ({}, {})", round(middle.x, 1), round(middle.y, 1));
        let ways = room.leads_to.iter().map(|to| to.map_or("outdoors".to_owned(), low));
        let ways = if room.leads_to.is_empty() {
            "sealed".into()
        } else {
            format!("to {}", in_line(ways))
        };
        [room.id.to_string(), size(room.size.0), at, floor, ways]
    }));
    section(f, "Rooms", rooms, [MOST_ROOMS, block.room_count])?;
    if !block.left_over.is_empty() {
        writeln!(f, "  Left over, and never loaded: {}", in_line(&block.left_over))?;
    }
    let heading = "Doorways and other portals, exits first (a room shows its own)";
    section(f, heading, &block.portals, [MOST_PORTALS, block.portal_count])?;
    list(f, "Statics", &statics(&block.statics, None))?;
    let mut by_model = BTreeMap::<_, Vec<_>>::new();
    block.scenery.iter().for_each(|piece| by_model.entry(piece.model).or_default().push(piece));
    let scenery = by_model.iter().map(|(model, pieces)| {
        let first = format!("the first is {} at {}", pieces[0].id, pieces[0].origin);
        [format!("{:>3} of {model}", pieces.len()), pieces[0].collides_with.clone(), first]
    });
    list(f, "Scenery", &table(scenery))
}

/// With a map of the land cells, if there is anything to see.
fn ground(f: &mut Formatter, block: &Landblock) -> fmt::Result {
    let wet = block.land_cells.iter().filter(|cell| cell.water.is_some()).count();
    let water = match wet {
        _ if block.open_sea => "open sea, which nobody may enter".to_owned(),
        0 => "no water".to_owned(),
        _ => format!("water in {}", count(wet, "land cell")),
    };
    writeln!(f, "\n{BOLD}Ground{BOLD:#}\n  {}; {water}", block.ground)?;
    if !block.has_outdoors() {
        return Ok(());
    }
    let entry = |cell: &LandCell| {
        let has_building = block.buildings.iter().any(|building| building.cell == Some(cell.id));
        let marks =
            [(has_building, 'B'), (cell.water.is_some(), '~'), (!cell.ground.walkable, '^')];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        let height = round(cell.bounds.middle().z, 0);
        format!("{:02X}:{height}{marks}", cell.id.low())
    };
    let rows = (0..8)
        .rev()
        .map(|y| std::array::from_fn::<_, 8, _>(|x| entry(&block.land_cells[8 * x + y])));
    table(rows).iter().try_for_each(|row| writeln!(f, "    {}", row.trim_end()))?;
    writeln!(
        f,
        "  {DIM}Each land cell's last two digits and height, with north up. B building, ~ water, ^ too steep.{DIM:#}"
    )
}

fn heights(ground: Ground) -> String {
    match [ground.lowest, ground.highest] {
        [lowest, highest] if lowest == highest => format!("z {lowest}"),
        [lowest, highest] => format!("z {lowest} to {highest}"),
    }
}

impl Display for Ground {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}, ", heights(*self))?;
        match self.steepest {
            0.0 if self.lowest == self.highest => write!(f, "level"),
            0.0 => write!(f, "in level steps"),
            degrees if self.walkable => write!(f, "sloping by up to {degrees}°"),
            degrees => write!(f, "sloping by up to {degrees}°, which is too steep to walk on"),
        }
    }
}

impl Display for Building {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let model = self.model.map_or("no model".to_owned(), |model| model.to_string());
        let cell =
            self.cell.map_or("outside its landblock".to_owned(), |cell| format!("in {cell}"));
        write!(f, "B{}  {model} {cell} at {}, heading {}°", self.index, self.origin, self.heading)?;
        writeln!(f, "{}", if self.solid { "" } else { "; nothing collides with its shell" })?;
        if self.rooms.is_empty() {
            return Ok(());
        }
        let [rooms, entrances] =
            [&self.rooms, &self.entrances].map(|ids| in_line(ids.iter().copied().map(low)));
        writeln!(f, "    rooms {rooms}; entered by {entrances}")
    }
}

impl Display for Standing {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.stand {
            Some(pose) => pose.fmt(f),
            None => write!(f, "nowhere to stand: {}", self.no_stand.unwrap_or_default()),
        }
    }
}

impl Display for Portal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let to = match self.to {
            Some(room) if room.is_indoor() => room.to_string(),
            Some(land) => format!("outdoors ({land})"),
            None => "outdoors".to_owned(),
        };
        let [width, height] = [self.width, self.height].map(|side| round(side, 2));
        write!(f, "{} from {} to {to}, {width} × {height} m, ", self.kind.name(), self.from)?;
        let Some(heading) = self.heading else { return writeln!(f, "at {}", self.middle) };
        writeln!(f, "heading {heading}°")?;
        let portal::Sides { front, behind, walk_out, walk_in } = self.sides;
        for (name, pose) in [("front", front), ("behind", behind)] {
            writeln!(
                f,
                "  {name:8}{}",
                pose.map_or("nowhere to stand".to_owned(), |it| it.to_string())
            )?;
        }
        self.door.iter().try_for_each(|door| writeln!(f, "  door    {door}"))?;
        let Some((front, behind)) = front.zip(behind) else { return Ok(()) };
        if front.cell.landblock() != behind.cell.landblock() {
            for (side, target) in [("the front", walk_out), ("behind", walk_in)] {
                let Some(Point(target)) = target else { continue };
                let target = array(&round_vector(target, 3).to_array());
                writeln!(
                    f,
                    r#"  A move from {side} crosses into another landblock, with "target":{target}"#
                )?;
            }
        }
        match (walk_out, walk_in) {
            (None, None) => writeln!(f, "  A straight walk does not get through."),
            (Some(_), None) => writeln!(f, "  A straight walk arrives only from the front."),
            (None, Some(_)) => writeln!(f, "  A straight walk arrives only from behind."),
            (Some(_), Some(_)) => Ok(()),
        }
    }
}

/// Seen from a cell, each says whether it stands there and is listed there.
fn statics(statics: &[Static], from: Option<CellId>) -> Vec<String> {
    table(statics.iter().map(|object| {
        let cell = match (object.cell, from) {
            (Some(own), _) if Some(own) != from => format!("in {own}"),
            (_, Some(from)) if !object.cells.contains(&from) => "not listed here".to_owned(),
            _ => String::new(),
        };
        let scale = to_millimetre(object.scale);
        let scale = if scale == 1.0 { String::new() } else { format!(", scale {scale}") };
        let at = format!("at {}{scale}", object.origin);
        [object.id.to_string(), object.model.to_string(), object.collides_with.clone(), at, cell]
    }))
}

fn room(f: &mut Formatter, detailed: &Detailed<Room>) -> fmt::Result {
    let room = &detailed.cell;
    writeln!(f, "{BOLD}Room {}{BOLD:#} of landblock {}", room.id, room.id.landblock())?;
    field(f, "bounds", room.bounds)?;
    field(f, "size", size(room.size.0))?;
    field(f, "floor", room.floor.map_or("none".to_owned(), |floor| floor.to_string()))?;
    house(f, room.house)?;
    field(f, "stand", &room.standing)?;
    contents(f, detailed, room.id)
}

fn land_cell(f: &mut Formatter, detailed: &Detailed<LandCell>) -> fmt::Result {
    let cell = &detailed.cell;
    writeln!(f, "{BOLD}Land cell {}{BOLD:#} of landblock {}", cell.id, cell.id.landblock())?;
    field(f, "bounds", cell.bounds)?;
    field(f, "ground", cell.ground)?;
    let water = cell.water.map(|depth| format!("a mover sinks by up to {depth} m"));
    field(f, "water", water.as_deref().unwrap_or("none"))?;
    house(f, cell.house)?;
    field(f, "stand", &cell.standing)?;
    contents(f, detailed, cell.id)
}

fn house(f: &mut Formatter, house: Option<ObjectId>) -> fmt::Result {
    let Some(house) = house else { return Ok(()) };
    field(
        f,
        "house",
        format!("{house} keeps a player out until it is spawned, and while it is barred"),
    )
}

fn contents<C>(f: &mut Formatter, detailed: &Detailed<C>, id: CellId) -> fmt::Result {
    list(f, "Buildings", &detailed.buildings)?;
    list(f, "Portals", &detailed.portals)?;
    list(f, "Statics", &statics(&detailed.statics, Some(id)))
}

fn model(f: &mut Formatter, model: &Model) -> fmt::Result {
    let kind = if model.id.is_setup() { "Setup" } else { "GfxObj" };
    writeln!(f, "{BOLD}{kind} {}{BOLD:#}: {}", model.id, count(model.parts.len(), "part"))?;
    for (name, bounds) in [("drawn", model.bounds), ("solid", model.solid_bounds)] {
        field(
            f,
            name,
            bounds.map_or("nothing".to_owned(), |it| format!("{}, {it}", size(it.size()))),
        )?;
    }
    field(f, "steps", format!("up {} m, down {} m", model.step_up, model.step_down))?;
    field(
        f,
        "flags",
        if model.flags.is_empty() { "none".to_owned() } else { model.flags.join(", ") },
    )?;
    field(f, "state", words::state(model.state))?;
    field(f, "flood", words::route(model.flood))?;
    let sorting = &model.sorting_sphere;
    field(
        f,
        "sorting",
        format!("sphere at {} r {}", sorting.origin, to_millimetre(sorting.radius)),
    )?;
    if !model.placements.is_empty() {
        field(f, "placements", in_line(&model.placements))?;
    }
    model.motion_table.iter().try_for_each(|table| field(f, "motions", table))?;
    model.animation.iter().try_for_each(|animation| field(f, "animation", animation))?;

    if model.collides_with.is_empty() {
        writeln!(f, "\nRetail collides with nothing of it.")?;
    }
    let heading = format!("Retail collides with {}", inventory(&model.collides_with));
    list(f, &heading, &Vec::from_iter(model.collides_with.iter().map(ShapeText)))?;
    let heading = match model.state.has(State::HAS_PHYSICS_BSP) {
        true => "Not collided with, while the state has has-physics-bsp",
        false => "Not collided with, since cylinders come first",
    };
    list(f, heading, &Vec::from_iter(model.unused().map(ShapeText)))?;
    list(f, "Parts", &table(model.parts.iter().map(part)))
}

fn part(part: &Part) -> [String; 5] {
    let mut name = part.model.map_or("missing".to_owned(), |model| model.to_string());
    name.extend(part.first_level.map(|level| format!(", read as {level}")));
    let Some(mesh) = &part.mesh else {
        return [
            part.index.to_string(),
            name,
            "cannot be loaded".into(),
            String::new(),
            String::new(),
        ];
    };
    let bsp =
        mesh.bsp_polygons.map(|polygons| format!("physics BSP of {}", count(polygons, "polygon")));
    let scale = (mesh.scale != [1.0; 3]).then(|| format!("scale {}", Point(mesh.scale.into())));
    let notes = [bsp.unwrap_or("no BSP".into())].into_iter().chain(scale);
    let notes: Vec<_> = notes.chain(part.flags.iter().map(|&flag| flag.to_owned())).collect();
    [
        part.index.to_string(),
        name,
        size(mesh.size.0),
        format!("at {}", mesh.origin),
        notes.join(", "),
    ]
}
