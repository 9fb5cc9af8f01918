//! What a world holds, and poses in it, for someone who writes a trace by hand.

mod area;
mod cell;
mod figure;
mod index;
mod landblock;
mod measures;
mod model;
pub mod page;
mod plan;
mod portal;
pub mod subject;
pub mod text;

use anyhow::Result;
use floodmark_physics::world::World;
use serde::Serialize;

use self::area::Area;
use self::subject::Subject;

/// How much is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Only what the text has room for.
    Brief,
    Full,
}

impl Detail {
    /// How many items of a list are wanted, if the text shows so many.
    fn most(self, in_text: usize) -> usize {
        if self == Self::Brief { in_text } else { usize::MAX }
    }
}

/// The document of `--format json`. The page draws from each `area`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Description {
    World(index::Index),
    Landblock(InArea<landblock::Landblock>),
    Room(InArea<cell::Detailed<cell::Room>>),
    LandCell(InArea<cell::Detailed<cell::LandCell>>),
    Setup(model::Model),
    Gfxobj(model::Model),
}

/// Part of the map, with the loaded landblocks that it was described from.
#[derive(Serialize)]
pub struct InArea<T> {
    #[serde(flatten)]
    described: T,
    #[serde(skip)]
    area: Box<Area>,
}

impl<T> InArea<T> {
    fn new(mut area: Area, describe: impl FnOnce(&mut Area) -> T) -> Self {
        Self { described: describe(&mut area), area: Box::new(area) }
    }
}

impl Description {
    /// Of the whole world, if there is no subject.
    ///
    /// # Errors
    /// If a record that it needs is damaged.
    pub fn of(world: &World, subject: Option<Subject>, detail: Detail) -> Result<Self> {
        Ok(match subject {
            None => Self::World(index::Index::of(world.archive(), detail)?),
            Some(Subject::Model(model)) if model.id.is_setup() => {
                Self::Setup(model::Model::of(world, model)?)
            }
            Some(Subject::Model(model)) => Self::Gfxobj(model::Model::of(world, model)?),
            Some(Subject::Landblock(block)) => {
                let describe = |area: &mut Area| landblock::Landblock::of(area, detail);
                Self::Landblock(InArea::new(Area::around(world, block)?, describe))
            }
            Some(Subject::Cell(block, id)) => {
                let area = Area::around(world, block.clone())?;
                match block.env_cell(id) {
                    Some(room) => Self::Room(InArea::new(area, |area| cell::room(area, room))),
                    None => Self::LandCell(InArea::new(area, |area| cell::land_cell(area, id))),
                }
            }
        })
    }
}
