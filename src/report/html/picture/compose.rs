//! One scene, from what the replays showed and what the sides reported.

use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::LandblockId;
use floodmark_physics::results::Route;

use super::scene_replay::{OwnerView, Placed, SceneData};
use super::{ComparedSide, Request, course, plain};
use crate::analysis::explain::reported::Results;
use crate::diff::{MovesChange, ShapesChange, describe};
use crate::report::html::scene::{Figure, Obstacle, Point, Scene, SceneSide, Topic};

/// A path is drawn until it is this many metres from the step that the scene is about.
const PATH_REACH: f32 = 24.0;

struct Composer<'a> {
    request: &'a Request<'a>,
    compared: &'a [ComparedSide; 2],
    data: &'a SceneData,
    /// The side whose replay stands in for one that cannot be looked into.
    lead: usize,
    home: LandblockId,
    scene: Scene,
}

pub(super) fn scene(request: &Request, compared: &[ComparedSide; 2], data: &SceneData) -> Scene {
    let placed = data.views.iter().rev().flatten().filter_map(|one| one.shapes.as_ref());
    let placed = placed.map(|shapes| shapes.place.cell);
    let ends = (0..2).filter_map(|side| Some(request.reported_ends(side).first()?.cell));
    let listed = request.cells.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let around: Vec<_> = placed.chain(ends).chain(listed.copied()).collect();
    let home = around.first().map(|cell| cell.landblock());
    let scene = Scene {
        topic: request.topic,
        when: describe::when(request.when),
        home,
        sides: Default::default(),
        around,
        approach: Vec::new(),
        step_start: None,
        target: None,
        parting: None,
        obstacles: Vec::new(),
        notes: Vec::new(),
    };
    let (lead, home) = (usize::from(data.views[1].is_some()), home.unwrap_or(LandblockId(0)));
    let mut composer = Composer { request, compared, data, lead, home, scene };
    match request.topic {
        Topic::Walk | Topic::Placement | Topic::Tick => composer.walk(),
        Topic::Cells | Topic::Shapes => composer.flood(),
    }
    composer.scene
}

impl<'a> Composer<'a> {
    /// The side's own replay.
    fn view(&self, side: usize) -> Option<&'a OwnerView> {
        self.data.views[side].as_ref().filter(|_| self.compared[side].rules.is_some())
    }

    fn lead_name(&self) -> &'a str {
        let side = &self.compared[self.lead];
        if side.rules.is_some() { &side.name } else { "the rule set retail" }
    }

    fn point(&self, place: Place) -> Point {
        plain::point(place.in_frame_of(self.home))
    }

    fn figure(&self, placed: &Placed) -> Figure {
        let pose = plain::pose(placed.place.in_frame_of(self.home), placed.rotation);
        Figure { pose, solids: placed.solids.clone() }
    }

    fn flood(&mut self) {
        for (side, ComparedSide { name, .. }) in self.compared.iter().enumerate() {
            let Some(OwnerView { shapes, flood, cells, reached }) = self.view(side) else {
                self.scene.sides[side] = self.reported_side(side);
                self.scene.notes.push(format!("The flood volumes of {name} are not known."));
                continue;
            };
            if shapes.is_none() {
                self.scene.notes.push(format!("Under {name} it is not in the world."));
            }
            let unplaced = || self.reported_side(side).shapes.filter(|_| self.scene.home.is_none());
            self.scene.sides[side] = SceneSide {
                shapes: shapes.as_ref().map(|shapes| self.figure(shapes)).or_else(unplaced),
                volumes: flood.as_ref().map(|(_, volumes)| self.figure(volumes)),
                route: flood.as_ref().map(|(route, _)| route.name()),
                cells: Some(cells.clone()),
                reached: reached.clone(),
                ..SceneSide::default()
            };
        }
        if (0..2).any(|side| self.view(side).is_none()) {
            self.note_borrowings();
        }
    }

    /// The last difference of shapes up to this moment.
    fn shapes_change(&self) -> Option<&'a ShapesChange> {
        let now = self.request.when;
        let is_past = |change: &&ShapesChange| match change.when.at.zip(now.at) {
            Some((at, now)) => at <= now,
            None => change.when.count <= now.count,
        };
        self.request.changed?.shapes.iter().rfind(is_past)
    }

    fn lead_shapes(&self) -> Option<&'a Placed> {
        self.data.views[self.lead].as_ref()?.shapes.as_ref()
    }

    fn reported_side(&self, side: usize) -> SceneSide {
        let lead = self.lead_shapes().map(|shapes| self.figure(shapes));
        let said = self.request.said(side);
        let shapes = match self.shapes_change() {
            None if let Some(shapes) = said.and_then(|said| said.shapes.as_ref()) => {
                lead.as_ref().map(|lead| Figure { pose: lead.pose, solids: plain::shapes(shapes) })
            }
            None => lead.clone(),
            Some(change) if change.kinds_only => None,
            Some(change) => {
                let own_frame = plain::pose(Vec3::ZERO, Rotation::IDENTITY);
                let own_frame = self.scene.home.is_none().then_some(own_frame);
                let solids = plain::shapes([&change.before, &change.after][side]);
                let pose = lead.as_ref().map(|lead| lead.pose).or(own_frame);
                pose.map(|pose| Figure { pose, solids })
            }
        };
        let measured = self.data.views[self.lead].as_ref().filter(|_| shapes == lead);
        let change = self.request.cells;
        let cells = change.map(|change| [&change.before, &change.after][side]);
        SceneSide {
            shapes,
            route: change.and_then(|change| change.routes[side]).map(Route::name),
            cells: cells.or(said.and_then(|said| said.cells.as_ref())).map(|cells| cells.to_vec()),
            reached: measured.map(|lead| lead.reached.clone()).unwrap_or_default(),
            ..SceneSide::default()
        }
    }

    fn note_borrowings(&mut self) {
        let lead = self.lead_name();
        let has_shapes = |said: Option<&Results>| said.is_some_and(|said| said.shapes.is_some());
        let note = match (self.lead_shapes(), self.shapes_change()) {
            (_, Some(change)) if change.kinds_only => {
                "A log tells the kinds of shapes, not their sizes, so its shapes are not drawn."
                    .into()
            }
            (Some(_), None) if (0..2).any(|side| has_shapes(self.request.said(side))) => {
                format!("The shapes are as reported. The pose is that of {lead}.")
            }
            (Some(_), None) => format!("The owner's pose and shapes are those of {lead}."),
            (Some(_), Some(change)) if change.when == self.request.when => {
                format!("The shapes are as reported. The pose is that of {lead}.")
            }
            (Some(_), Some(change)) => format!(
                "The shapes are as reported at {}. The pose is that of {lead}.",
                describe::when(change.when)
            ),
            (None, Some(_)) if self.scene.home.is_none() => {
                "The owner's pose is not known, so its shapes are drawn in its own frame.".into()
            }
            (None, _) => "The owner's pose is not known, so it is not drawn.".into(),
        };
        self.scene.notes.push(note);
    }

    fn walk(&mut self) {
        let data = self.data;
        // Before the step that differs, either side's steps are those of both.
        if let Some(trail) = self.view(self.lead).map(|_| &data.trails[self.lead])
            && let Some(&[start, _]) = trail.later.first()
        {
            self.scene.step_start = Some(self.point(start));
            let earlier = trail.earlier.iter().rev().map(|&[from, to]| [to, from]);
            self.scene.approach = self.runs(earlier, start, 0);
        }
        for side in 0..2 {
            let Some(view) = self.view(side) else {
                self.reported_walk(side);
                continue;
            };
            let steps = &data.trails[side].later;
            if let Some(&[start, _]) = steps.first() {
                self.scene.sides[side].path = self.runs(steps.iter().copied(), start, 1);
            }
            let bends = course::bends(&self.course(side));
            self.scene.sides[side].bends = bends.into_iter().map(plain::point).collect();
            self.scene.sides[side].shapes = view.shapes.as_ref().map(|body| self.figure(body));
        }
        if let Some(MovesChange::Lines { .. }) = self.request.moves() {
            let note = "Format 1 digests 64 steps in a line, so the paths may part at any of them.";
            self.scene.notes.push(note.to_owned());
        }
        self.scene.target = data.target.map(|target| self.point(target));
        self.scene.parting = self.parting();
        self.obstacles();
    }

    /// The points that a side passes in the step. Of one that cannot be looked into, its two ends.
    fn course(&self, side: usize) -> Vec<Vec3> {
        let is_replayed = self.view(side).is_some();
        let trail = &self.data.trails[if is_replayed { side } else { self.lead }];
        let Some(&[start, end]) = trail.later.first() else { return Vec::new() };
        let rest = match is_replayed {
            true => [&trail.strides[..], &[end]].concat(),
            false => self.request.reported_ends(side).into_iter().take(1).collect(),
        };
        [start].iter().chain(&rest).map(|place| place.in_frame_of(self.home)).collect()
    }

    fn parting(&self) -> Option<Point> {
        let courses = [0, 1].map(|side| self.course(side));
        let is_known = self.scene.step_start.is_some()
            && self.request.topic != Topic::Placement
            && !matches!(self.request.moves(), Some(MovesChange::Lines { .. }))
            && courses.iter().all(|course| course.len() > 1);
        let are_whole = (0..2).all(|side| self.view(side).is_some());
        is_known.then(|| course::parting(&courses, are_whole))?.map(plain::point)
    }

    fn obstacles(&mut self) {
        let surroundings = &self.data.surroundings;
        for (side, outcome) in self.scene.sides.iter_mut().zip(&surroundings.outcomes) {
            side.outcome = Some(Box::new(outcome.clone()));
        }
        let obstacles = surroundings.obstacles.iter().map(|(id, placed, who, role)| Obstacle {
            id: id.clone(),
            figure: self.figure(placed),
            who: *who,
            role: role.clone(),
        });
        self.scene.obstacles = obstacles.collect();
        if !self.scene.obstacles.is_empty() && (0..2).any(|side| self.view(side).is_none()) {
            self.scene.notes.push(format!("The obstacles are those of {}.", self.lead_name()));
        }
    }

    fn reported_walk(&mut self, side: usize) {
        let (name, ends) = (&self.compared[side].name, self.request.reported_ends(side));
        let is_stepwise = !matches!(self.request.moves(), Some(MovesChange::Lines { .. }));
        if let Some(&first) = ends.first() {
            let mut path = self.runs(ends.iter().map(|&end| [end, end]), first, 1);
            if let Some(start) = self.scene.step_start.filter(|_| is_stepwise) {
                path[0].insert(0, start);
            }
            self.scene.sides[side].path = path;
            let mut body = self.lead_shapes().filter(|_| is_stepwise).map(|own| self.figure(own));
            body.iter_mut().for_each(|body| body.pose.0 = self.point(first));
            self.scene.sides[side].shapes = body;
        }
        self.scene.notes.push(if is_stepwise {
            format!("Of {name}, only the ends of the steps that differ are known.")
        } else {
            format!("The path of {name} is not known, only the point in the line below.")
        });
    }

    /// Joins steps that follow on, until one past the first `kept` ends too far from `centre`.
    fn runs(
        &mut self,
        steps: impl Iterator<Item = [Place; 2]>,
        centre: Place,
        kept: usize,
    ) -> Vec<Vec<Point>> {
        let mut runs: Vec<Vec<Point>> = Vec::new();
        for (index, step) in steps.enumerate() {
            let is_far = |place: &Place| {
                place.in_frame_of(centre.cell.landblock()).distance(centre.origin) > PATH_REACH
            };
            if index >= kept && step.iter().any(is_far) {
                break;
            }
            self.scene.around.extend(step.map(|place| place.cell));
            let [from, to] = step.map(|place| self.point(place));
            if runs.last().is_none_or(|run| run.last() != Some(&from)) {
                runs.push(vec![from]);
            }
            if let Some(run) = runs.last_mut().filter(|_| from != to) {
                run.push(to);
            }
        }
        runs
    }
}
