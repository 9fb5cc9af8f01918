//! Making one case: choose something to aim at, and then what happens there.

mod courses;
mod objects;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use floodmark_physics::event::{Event, Place};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::ObjectId;
use floodmark_physics::world::World;

use super::case::{Case, MOST_EVENTS};
use super::dice::Dice;
use super::models::Models;
use super::reference::{Made, Outcome, Playing, Reference, Run};
use super::sites::{self, Feature, Kind, Site};
use crate::analysis::geometry::{centre, round_vector};

/// Lengths are given to the millimetre.
const DECIMALS: i32 = 3;

/// How often each kind of feature is aimed at.
const KINDS: [(usize, Kind); 13] = [
    (14, Kind::Ground),
    (6, Kind::Hillside),
    (5, Kind::Water),
    (5, Kind::CellBorder),
    (7, Kind::Seam),
    (8, Kind::Static),
    (7, Kind::Shell),
    (16, Kind::Floor),
    (7, Kind::Ramp),
    (9, Kind::Wall),
    (7, Kind::Portal),
    (7, Kind::Exit),
    (2, Kind::House),
];

/// What a world offers to make cases of.
pub struct Survey {
    pub sites: Vec<Site>,
    models: Models,
    /// The indices of the sites that have each kind of feature.
    having: BTreeMap<Kind, Vec<usize>>,
    /// Why some landblocks and Setups were left out.
    pub errors: Vec<String>,
}

/// A case in the making.
struct Scene<'a, 'w> {
    world: &'w World,
    models: &'a Models,
    site: &'a Site,
    kind: Kind,
    feature: &'a Feature,
    dice: &'a mut Dice,
    run: &'a mut Run<'w>,
    /// What movers make for, in the site's frame, and the middle of its polygon.
    aim: Vec3,
    middle: Vec3,
    obstacles: Vec<ObjectId>,
    objects: u32,
    /// The parts of the story.
    who: &'static str,
    does: &'static str,
    target: String,
}

impl Survey {
    pub fn of(world: &World, seed: u64) -> Result<Self> {
        let ((sites, mut errors), (models, more)) =
            (sites::survey(world, seed)?, Models::of(world)?);
        ensure!(
            !sites.is_empty(),
            "the world has no landblock that can be read, so no case can be made"
        );
        errors.extend(more);
        let mut having = BTreeMap::<_, Vec<_>>::new();
        for (index, site) in sites.iter().enumerate() {
            site.features.keys().for_each(|&kind| having.entry(kind).or_default().push(index));
        }
        Ok(Self { sites, models, having, errors })
    }

    /// A case for each site, which loads it and nothing more.
    pub fn loads(&self, reference: &Reference) -> Vec<Made> {
        let load = |site: &Site| {
            let (events, story) =
                (vec![Event::Load(site.block.id)], format!("landblock {} loads", site.block.id));
            let case = Case { loads: Default::default(), loads_are_exact: false, events, story };
            reference.play(&case).map(|outcome| Made::new((case, outcome)))
        };
        self.sites.iter().filter_map(load).collect()
    }

    /// `None` if the choices lead to nothing that can be played.
    pub fn make(&self, reference: &Reference, dice: &mut Dice) -> Option<(Case, Outcome)> {
        let changes_loads = dice.percent(2);
        let kind =
            if changes_loads && dice.percent(80) { Kind::Seam } else { dice.weighted(&KINDS) };
        // Every load has an engine report all the statics again, so few are better.
        let draws = if changes_loads { 4 } else { 1 };
        let sites = (0..draws).filter_map(|_| dice.pick(self.having.get(&kind)?));
        let site =
            sites.map(|&index| &self.sites[index]).min_by_key(|site| site.block.statics.len())?;
        let feature = dice.pick(&site.features[&kind])?;
        let (aim, middle) = (dice.point_of(&feature.outline), centre(&feature.outline));

        let near = site.near(aim);
        let mut loads = near.clone();
        loads.retain(|_| !changes_loads || dice.percent(65));
        let mut story = String::new();
        let (events, outcome) = reference.run(&loads, Playing::default(), |run| {
            let (world, models, target) = (reference.world, &self.models, kind.words().to_owned());
            let (obstacles, objects, who, does) = Default::default();
            let mut scene = Scene {
                world,
                models,
                site,
                kind,
                feature,
                dice,
                run,
                aim,
                middle,
                obstacles,
                objects,
                who,
                does,
                target,
            };
            match changes_loads {
                true => scene.among_loads(&near, loads.clone()),
                false => scene.any_course(),
            }?;
            story = format!("{} {} {}", scene.who, scene.does, scene.target);
            Some(())
        })?;
        let case = Case {
            loads,
            loads_are_exact: changes_loads || outcome.reaches_unloaded,
            events,
            story,
        };
        (!case.events.is_empty()).then_some((case, outcome))
    }
}

impl Scene<'_, '_> {
    /// Does nothing once the case is as long as it may be.
    fn add(&mut self, event: impl Into<Event>) -> Option<()> {
        if self.run.events() >= MOST_EVENTS { Some(()) } else { self.run.apply(event.into()) }
    }

    fn new_id(&mut self) -> ObjectId {
        self.objects += 1;
        ObjectId(self.objects)
    }

    /// A point of the site's frame as a place. Now and then its cell is stale, as a server's can be.
    fn place(&mut self, origin: Vec3) -> Option<Place> {
        let origin = round_vector(origin, DECIMALS);
        let in_room = self.feature.room.map(|cell| Place { cell, origin });
        let found = self.site.place(origin);
        let place = match self.dice.percent(5) {
            true => in_room.or_else(|| Some(Place { origin, ..self.site.place(self.middle)? })),
            false => found.or(in_room.filter(|_| self.dice.percent(10))),
        }?;
        let is_own_frame = place.cell.landblock() == self.site.block.id || Some(place) == found;
        is_own_frame.then(|| Place { origin: round_vector(place.origin, DECIMALS), ..place })
    }

    /// The ground under a point that is a little above or below the aim.
    fn ground(&self, point: Vec3) -> Option<Vec3> {
        self.site.ground_under(point.with_z(self.aim.z + 0.7))
    }
}
