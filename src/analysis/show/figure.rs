//! One drawing to scale, as SVG. Its colours are in `page.css`.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::PosedShape;
use floodmark_physics::geometry::{Aabb, Vec3, vec3};

use super::measures::Bounds;
use crate::analysis::geometry::{Polygon, plan_area, posed, round};

/// In pixels, as are the next three. A figure grows past this width to keep its least scale.
const WIDTH: f32 = 880.0;
const MARGIN: f32 = 44.0;
const LETTER: f32 = 7.0;
const LINE: f32 = 13.0;
/// Pixels to the metre.
const MOST_SCALE: f32 = 240.0;
const MOST_GRID_LINES: f32 = 400.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Plan,
    FromSouth,
    FromEast,
}

impl View {
    /// The axes that point right and up.
    fn axes(self) -> [usize; 2] {
        match self {
            Self::Plan => [0, 1],
            Self::FromSouth => [0, 2],
            Self::FromEast => [1, 2],
        }
    }
}

pub struct Figure {
    view: View,
    bounds: Bounds,
    /// Pixels to the metre.
    scale: f32,
    /// Metres between grid lines.
    grid: f32,
    shapes: String,
    labels: String,
    /// The boxes of the labels so far.
    taken: Vec<Aabb>,
}

impl Figure {
    /// `share` is how much of the page's width it aims at. With `least_scale` it may take more.
    pub fn new(view: View, bounds: Bounds, share: f32, least_scale: f32) -> Self {
        // Every view of the same bounds gets the same scale.
        let longest = bounds.size().max_element();
        let scale = ((WIDTH * share - 2.0 * MARGIN) / longest).clamp(least_scale, MOST_SCALE);
        let least_step = (60.0 / scale).max(longest / MOST_GRID_LINES);
        let steps = [0.25, 0.5, 1.0, 2.0, 4.0, 12.0, 24.0, 48.0, 192.0];
        let grid = steps.into_iter().find(|&step| step >= least_step).unwrap_or(least_step);
        let (shapes, labels, taken) = Default::default();
        Self { view, bounds, scale, grid, shapes, labels, taken }
    }

    /// In pixels from the top left.
    fn project(&self, point: Vec3) -> Vec3 {
        let [right, up] = self.view.axes();
        let metres =
            vec3(point[right] - self.bounds.min.0[right], self.bounds.max.0[up] - point[up], 0.0);
        metres * self.scale + vec3(MARGIN, MARGIN, 0.0)
    }

    /// `tip` is shown under the pointer. It holds only ids, numbers and floodmark's own words.
    fn add(&mut self, class: &str, path: &str, tip: &str) {
        if !path.is_empty() {
            self.shapes +=
                &format!("<path class=\"{class}\" d=\"{path}\"><title>{tip}</title></path>\n");
        }
    }

    pub fn polygons(
        &mut self,
        class: &str,
        polygons: impl IntoIterator<Item = Polygon>,
        tip: &str,
    ) {
        let mut path = String::new();
        for polygon in polygons.into_iter().filter(|polygon| !polygon.is_empty()) {
            let mut corners: Vec<_> = polygon.iter().map(|&corner| self.project(corner)).collect();
            // Wound alike, polygons that overlap fill their union.
            if plan_area(&corners) < 0.0 {
                corners.reverse();
            }
            let corners: Vec<_> =
                corners.iter().map(|at| format!("{:.1} {:.1}", at.x, at.y)).collect();
            path += &format!("M{}Z", corners.join(" "));
        }
        self.add(class, &path, tip);
    }

    pub fn solid(&mut self, class: &str, shape: &PosedShape, tip: &str) {
        match shape {
            PosedShape::Tree(part) => {
                self.polygons(class, posed(&part.tree, &part.frame, part.scale), tip)
            }
            PosedShape::Sphere(ball) => {
                self.circle(class, ball.centre, ball.radius * self.scale, tip)
            }
            PosedShape::Cylinder(it) if self.view == View::Plan => {
                self.circle(class, it.base, it.radius * self.scale, tip);
            }
            PosedShape::Cylinder(it) => {
                let (out, up) = (vec3(it.radius, it.radius, 0.0), Vec3::Z * it.height);
                self.polygons(
                    class,
                    [[-out, out, out + up, up - out].map(|to| it.base + to).into()],
                    tip,
                );
            }
        }
    }

    /// `radius` is in pixels.
    pub fn circle(&mut self, class: &str, centre: Vec3, radius: f32, tip: &str) {
        let (Vec3 { x, y, .. }, radius) = (self.project(centre), radius.abs().max(1.0));
        let half = |across: f32| format!("a{radius:.1} {radius:.1} 0 0 0 {across:.1} 0");
        let path =
            format!("M{:.1} {y:.1}{}{}", x - radius, half(2.0 * radius), half(-2.0 * radius));
        self.add(class, &path, tip);
    }

    /// An arrowhead in a plan, and a dot from the side.
    pub fn pose(&mut self, class: &str, origin: Vec3, facing: Vec3, tip: &str) {
        if self.view != View::Plan {
            return self.circle(class, origin, 4.0, tip);
        }
        let ahead = facing * (0.35 * self.scale).clamp(4.0, 8.0) / self.scale;
        let side = ahead.cross(Vec3::Z) * 0.7;
        self.polygons(
            class,
            [vec![origin + ahead, origin - ahead + side, origin - ahead - side]],
            tip,
        );
    }

    /// At a point, or as near above or below it as is free of other labels, with a line to it.
    pub fn label(&mut self, class: &str, point: Vec3, lines_above: f32, text: &str) {
        let (at, half) = (self.project(point), vec3(LETTER * text.len() as f32, LINE, 0.0) / 2.0);
        let spots =
            [0.0, 1.0, -2.0, 2.0, -3.0, 3.0].map(|more| at - Vec3::Y * LINE * (lines_above + more));
        let is_free = |spot: &&Vec3| {
            let (min, max) = (**spot - half, **spot + half);
            !self
                .taken
                .iter()
                .any(|it| (0..2).all(|n| it.min[n] < max[n] - 0.5 && min[n] < it.max[n] - 0.5))
        };
        let spot = *spots.iter().find(is_free).unwrap_or(&spots[0]);
        self.taken.push(Aabb { min: spot - half, max: spot + half });
        let Vec3 { x, y, .. } = spot;
        if spot != spots[0] {
            self.shapes += &format!("<path class=\"leader\" d=\"M{x:.1} {y:.1}V{:.1}\"/>\n", at.y);
        }
        self.labels +=
            &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>\n");
    }

    /// Each grid line of an axis: its metres, and its pixels from the left or the top.
    fn grid_lines(&self, direction: usize) -> impl Iterator<Item = (f32, f32)> {
        let axis = self.view.axes()[direction];
        let [min, max] =
            [self.bounds.min.0[axis], self.bounds.max.0[axis]].map(|end| end / self.grid);
        let first = (min - 0.2).ceil();
        let steps = (0..=MOST_GRID_LINES as u16).map(move |n| first + f32::from(n));
        steps.take_while(move |&step| step <= max + 0.2).map(move |step| {
            (round(step * self.grid, 2), self.project(Vec3::splat(step * self.grid))[direction])
        })
    }
}

impl Display for Figure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [width, height] = self
            .view
            .axes()
            .map(|axis| (self.bounds.size()[axis] * self.scale + 2.0 * MARGIN).ceil());
        let caption = match self.view {
            View::Plan => "Plan: x to the right, y up",
            View::FromSouth => "From the south: x to the right, z up",
            View::FromEast => "From the east: y to the right, z up",
        };
        writeln!(f, "<figure><figcaption>{caption}</figcaption>")?;
        writeln!(
            f,
            "<svg role=\"img\" aria-label=\"{caption}\" width=\"{width}\" height=\"{height}\">"
        )?;
        for (metres, x) in self.grid_lines(0) {
            write!(f, "<path class=\"grid\" d=\"M{x:.1} 0V{}\"/>", height - LINE)?;
            writeln!(
                f,
                "<text class=\"axis\" x=\"{x:.1}\" y=\"{}\">{metres}</text>",
                height - LINE / 2.0
            )?;
        }
        for (metres, y) in self.grid_lines(1) {
            write!(f, "<path class=\"grid\" d=\"M{} {y:.1}H{width}\"/>", MARGIN - 10.0)?;
            writeln!(f, "<text class=\"axis\" x=\"17\" y=\"{y:.1}\">{metres}</text>")?;
        }
        writeln!(f, "{}{}</svg></figure>", self.shapes, self.labels)
    }
}
