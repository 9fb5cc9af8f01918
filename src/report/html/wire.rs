//! Scenes as the page holds them: whatever tends to repeat is an index into a shelf.

use floodmark_physics::id::{CellId, LandblockId, OwnerKey};
use serde::Serialize;

use super::scene::{self, Point, Pose, Shelf, Solid, Topic};
use crate::support::text::printable;

#[derive(Default, Serialize)]
pub struct Shelves<'a> {
    solids: Shelf<&'a [Solid]>,
    sets: Shelf<&'a [CellId]>,
    notes: Shelf<String>,
}

#[derive(Serialize)]
pub struct Scene {
    topic: Topic,
    when: String,
    home: Option<LandblockId>,
    sides: [Side; 2],
    around: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approach: Vec<Vec<Point>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parting: Option<Point>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    obstacles: Vec<(OwnerKey, Figure)>,
    notes: Vec<usize>,
}

#[derive(Serialize)]
struct Side {
    shapes: Option<Figure>,
    volumes: Option<Figure>,
    route: Option<&'static str>,
    cells: Option<usize>,
    reached: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<Vec<Point>>,
}

type Figure = (Pose, usize);

impl<'a> Shelves<'a> {
    pub fn scene(&mut self, scene: &'a scene::Scene) -> Scene {
        let obstacles = scene.obstacles.iter().map(|(key, figure)| (*key, self.figure(figure)));
        Scene {
            obstacles: obstacles.collect(),
            topic: scene.topic,
            when: scene.when.clone(),
            home: scene.home,
            sides: scene.sides.each_ref().map(|side| self.side(side)),
            around: self.sets.put(&scene.around),
            approach: scene.approach.clone(),
            parting: scene.parting,
            notes: scene.notes.iter().map(|note| self.notes.put(printable(note))).collect(),
        }
    }

    fn side(&mut self, side: &'a scene::Side) -> Side {
        Side {
            shapes: side.shapes.as_ref().map(|figure| self.figure(figure)),
            volumes: side.volumes.as_ref().map(|figure| self.figure(figure)),
            route: side.route,
            cells: side.cells.as_deref().map(|cells| self.sets.put(cells)),
            reached: self.sets.put(&side.reached),
            path: side.path.clone(),
        }
    }

    fn figure(&mut self, figure: &'a scene::Figure) -> Figure {
        (figure.pose, self.solids.put(&figure.solids))
    }
}
