//! Scenes as the page holds them: whatever tends to repeat is an index into a list of the distinct values.

use floodmark_physics::id::{CellId, LandblockId};
use serde::Serialize;

use super::scene::{self, Interner, Outcome, Point, Pose, Role, Solid, Topic, Who};
use crate::support::text::printable;

#[derive(Default, Serialize)]
pub struct Interners<'a> {
    solids: Interner<&'a [Solid]>,
    sets: Interner<&'a [CellId]>,
    notes: Interner<String>,
}

#[derive(Serialize)]
pub struct InternedScene {
    topic: Topic,
    when: String,
    home: Option<LandblockId>,
    sides: [InternedSide; 2],
    around: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approach: Vec<Vec<Point>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "start")]
    step_start: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parting: Option<Point>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    obstacles: Vec<(String, InternedFigure, Who, Role)>,
    notes: Vec<usize>,
}

#[derive(Serialize)]
struct InternedSide {
    shapes: Option<InternedFigure>,
    volumes: Option<InternedFigure>,
    route: Option<&'static str>,
    cells: Option<usize>,
    reached: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<Vec<Point>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bends: Vec<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Box<Outcome>>,
}

type InternedFigure = (Pose, usize);

impl<'a> Interners<'a> {
    pub fn scene(&mut self, scene: &'a scene::Scene) -> InternedScene {
        let obstacles = (scene.obstacles.iter())
            .map(|one| (one.id.clone(), self.figure(&one.figure), one.who, one.role.clone()));
        InternedScene {
            obstacles: obstacles.collect(),
            topic: scene.topic,
            when: scene.when.clone(),
            home: scene.home,
            sides: scene.sides.each_ref().map(|side| self.side(side)),
            around: self.sets.put(&scene.around),
            approach: scene.approach.clone(),
            step_start: scene.step_start,
            target: scene.target,
            parting: scene.parting,
            notes: scene.notes.iter().map(|note| self.notes.put(printable(note))).collect(),
        }
    }

    fn side(&mut self, side: &'a scene::SceneSide) -> InternedSide {
        InternedSide {
            shapes: side.shapes.as_ref().map(|figure| self.figure(figure)),
            volumes: side.volumes.as_ref().map(|figure| self.figure(figure)),
            route: side.route,
            cells: side.cells.as_deref().map(|cells| self.sets.put(cells)),
            reached: self.sets.put(&side.reached),
            path: side.path.clone(),
            bends: side.bends.clone(),
            outcome: side.outcome.clone(),
        }
    }

    fn figure(&mut self, figure: &'a scene::Figure) -> InternedFigure {
        (figure.pose, self.solids.put(&figure.solids))
    }
}
