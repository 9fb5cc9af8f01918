//! What a corpus has to show, and which of that a case does.

use floodmark_physics::Rules;
use floodmark_physics::behaviour::Behaviour::*;
use floodmark_physics::behaviour::{Behaviour, Behaviours, Watching};
use floodmark_physics::event::{Event, Spawn};
use floodmark_physics::geometry::{Rotation, Vec3, land};
use floodmark_physics::id::State;
use floodmark_physics::rules::{SWITCHES, SwitchId};
use floodmark_physics::world::World;
use rustc_hash::FxHashMap;

use crate::analysis::hunt::adjustment::Quantity;
use crate::analysis::hunt::case::Case;
use crate::analysis::hunt::details::{self, Detail};
use crate::analysis::hunt::dice::Dice;
use crate::analysis::hunt::generator::Find;
use crate::analysis::hunt::reference::{Made, Outcome, Playing, Reference};
use crate::analysis::hunt::thresholds;
use crate::diff::Tolerance;

/// About so many cases are replayed to see if they hang on one thing. Where few cases have it, all are.
const TRIALS: usize = 500;
/// The same for a switch, which any case may hang on.
const SWITCH_TRIALS: usize = 6000;
/// A world with more Setups has them sampled.
const SETUPS: u32 = 509;

/// The tests that find a floor, and the stages of a stride that each have a reach of their own.
const CONTACTS: [Behaviour; 13] = [
    TerrainAbove,
    TerrainTouch,
    TerrainLiftTooFar,
    PolygonFront,
    PolygonRim,
    PolygonLiftTooFar,
    PolygonTooSteep,
    SphereFoot,
    SphereLiftTooFar,
    SphereTooSteep,
    CylinderClearsTop,
    CylinderFoot,
    CylinderLiftTooFar,
];
const STAGES: [Behaviour; 9] = [
    StepDownLong,
    StepDownTwice,
    StepDownShortened,
    StepDownOffWalkable,
    EdgeFootprintOver,
    TreeFootStrikes,
    TreeAirborne,
    PlaceFits,
    PlaceRings,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goal {
    /// Two cases lie on either side of its threshold: in any quantity, or in this one.
    Threshold(Behaviour, Option<Quantity>),
    /// The same for a test of contact at some stage of a stride, in height or not. This is what
    /// holds an engine to each step height.
    Reach(Behaviour, Behaviour, bool),
    /// A result hangs on it, if it can be withheld, and otherwise it is used.
    Shows(Behaviour, Option<Setting>),
    /// It is used, whether or not that changes a result.
    Uses(Behaviour),
    /// The last result hangs on this alone.
    Detail(Part, Detail),
    /// The last result hangs on an earlier event of this kind, whose object has this part.
    Event(Part, &'static str),
    /// The last result hangs on the order in which two obstacles were made.
    Order,
    /// The last result hangs on an object that has left again.
    Departure,
    /// An object is made of a Setup whose id has this remainder.
    Setup(u32),
    /// A result changes under this value of a switch.
    Switch(SwitchId, &'static str),
}

/// An object's part in a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// The last event is its.
    Subject,
    Other,
}

/// A circumstance under which a fault can hide from other cases of the same behaviour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// How many spheres the mover has.
    Body(usize),
    Scaled(Part),
    Turned(Part),
    Tilted(Part),
    /// The kind of event, or the kind of obstacle that it met.
    Event(&'static str),
    Met(Behaviour),
    Indoors(bool),
    /// Which eighth of its land cell it is in.
    Sector(u8),
}

impl Goal {
    /// How many cases should reach it.
    pub fn wanted(self) -> u32 {
        match self {
            Self::Shows(_, None) | Self::Order => 6,
            Self::Threshold(_, None) | Self::Uses(_) | Self::Departure => 3,
            Self::Detail(..) | Self::Event(..) | Self::Switch(..) => 2,
            Self::Threshold(..) | Self::Reach(..) | Self::Shows(..) | Self::Setup(_) => 1,
        }
    }

    pub fn behaviour(self) -> Option<Behaviour> {
        match self {
            Self::Threshold(behaviour, _)
            | Self::Reach(behaviour, ..)
            | Self::Shows(behaviour, _)
            | Self::Uses(behaviour) => Some(behaviour),
            _ => None,
        }
    }
}

impl Setting {
    fn matters_to(self, behaviour: Behaviour) -> bool {
        let topic = behaviour.account().topic;
        let is_of_obstacles = matches!(topic, "sphere" | "cylinder" | "tree" | "polygon");
        let is_of_steps = matches!(topic, "step-up" | "step-down" | "edge" | "land" | "slide");
        let is_of_shapes = matches!(topic, "shapes" | "flood");
        match self {
            Self::Body(_) => {
                is_of_obstacles || is_of_steps || matches!(topic, "terrain" | "cell" | "place")
            }
            Self::Scaled(Part::Other) | Self::Turned(Part::Other) | Self::Tilted(Part::Other) => {
                is_of_obstacles
            }
            Self::Scaled(Part::Subject) => {
                is_of_obstacles
                    || is_of_steps
                    || is_of_shapes
                    || matches!(topic, "place" | "animation")
            }
            Self::Turned(Part::Subject) | Self::Tilted(Part::Subject) => {
                is_of_shapes || matches!(topic, "terrain" | "tick" | "animation")
            }
            Self::Event(_) => matches!(
                topic,
                "registry" | "object" | "missile" | "stall" | "flood" | "water" | "house"
            ),
            Self::Met(_) => {
                is_of_steps || matches!(topic, "stall" | "polygon" | "bounce" | "object" | "ground")
            }
            Self::Indoors(_) => is_of_shapes || matches!(topic, "registry" | "house"),
            Self::Sector(_) => {
                let on_the_grid = [
                    WaterShallow,
                    WaterShore,
                    HouseFence,
                    FloodSphereBorder,
                    FloodSphereCorner,
                    FloodBoxBorder,
                    FloodBoxSeam,
                    CellCrossesSeam,
                    TerrainLift,
                ];
                on_the_grid.contains(&behaviour)
            }
        }
    }
}

fn part(case: &Case, event: &Event) -> Part {
    if case.events.last().and_then(Event::object) == event.object() {
        Part::Subject
    } else {
        Part::Other
    }
}

/// The settings of one event.
fn settings(case: &Case, index: usize, used: Behaviours, world: &World) -> Vec<Setting> {
    let event = &case.events[index];
    let met = [SphereFoot, CylinderFoot, CellRoom, CellShell, TerrainTouch, TreeScaledFloor];
    let mut settings: Vec<_> =
        met.into_iter().filter(|&one| used.contains(one)).map(Setting::Met).collect();
    settings.push(Setting::Event(
        if event.mover().is_some() && event.place().is_some() && !matches!(event, Event::Move(_)) {
            "place"
        } else {
            event.kind()
        },
    ));
    let spawns = || {
        case.events[..=index]
            .iter()
            .filter_map(|one| if let Event::Spawn(spawn) = one { Some(&**spawn) } else { None })
    };
    let others: Vec<_> = spawns().filter(|spawn| Some(spawn.id) != event.object()).collect();
    let mut add_looks = |spawn: &Spawn, part| {
        let Rotation { x, y, .. } = spawn.rotation;
        let is_tilted = x != 0.0 || y != 0.0;
        settings.extend((spawn.scale != 1.0).then_some(Setting::Scaled(part)));
        settings.extend(is_tilted.then_some(Setting::Tilted(part)));
        settings.extend(
            (!is_tilted && spawn.rotation != Rotation::IDENTITY).then_some(Setting::Turned(part)),
        );
    };
    // With several obstacles, it could be another that was met.
    if let [obstacle] = others[..]
        && !used.contains(CellRoom)
    {
        add_looks(obstacle, Part::Other);
    }
    let Some(own) = spawns().rfind(|spawn| Some(spawn.id) == event.object()) else {
        return settings;
    };
    add_looks(own, Part::Subject);
    let spheres = world.model(own.setup).ok().flatten().map_or(0, |setup| setup.spheres.len());
    settings.push(Setting::Body(spheres.clamp(1, 2)));
    if let Some(place) = event.place().or(own.place) {
        let Vec3 { x, y, .. } = place.origin - land::corner(place.cell) - land::CELL_SIDE / 2.0;
        let sector = u8::from(x > 0.0) + 2 * u8::from(y > 0.0) + 4 * u8::from(x.abs() > y.abs());
        settings.push(Setting::Indoors(place.cell.is_indoor()));
        settings.extend((!place.cell.is_indoor()).then_some(Setting::Sector(sector)));
    }
    settings
}

/// Replays cases to see what they hang on.
pub struct Judge<'a, 'w> {
    reference: &'a Reference<'w>,
    /// How many cases have each thing to be tried.
    counts: FxHashMap<Goal, usize>,
    cases: usize,
    faults: Vec<(Goal, Rules)>,
}

/// Something to try, and the case without it. Its last event is still the same.
type Variant = (Goal, Case);

impl<'a, 'w> Judge<'a, 'w> {
    pub fn new(reference: &'a Reference<'w>, finds: &[Find]) -> Self {
        let faults = SWITCHES.iter().flat_map(|switch| {
            let fault = |value: &'static floodmark_physics::rules::Value| {
                Some((
                    Goal::Switch(switch.id, value.name),
                    switch.set(reference.rules, value.name)?,
                ))
            };
            switch
                .values
                .iter()
                .filter_map(fault)
                .filter(|fault| fault.1 != reference.rules)
                .collect::<Vec<_>>()
        });
        let mut judge = Self {
            reference,
            counts: FxHashMap::default(),
            cases: finds.len(),
            faults: faults.collect(),
        };
        for made in finds.iter().map(|find| &find.cases[0]) {
            made.guarded
                .iter()
                .for_each(|behaviour| *judge.counts.entry(Goal::Uses(behaviour)).or_default() += 1);
        }
        judge
    }

    /// `number` seeds the choice of what is tried.
    pub fn goals(&self, find: &Find, number: u64) -> Vec<Goal> {
        let mut goals = Vec::new();
        if let Some(thresholds::Kind { behaviour, quantity, lead_up }) = find.threshold {
            let stages = STAGES
                .into_iter()
                .filter(|&stage| lead_up.contains(stage) && CONTACTS.contains(&behaviour));
            let is_vertical = matches!(quantity, Quantity::Height | Quantity::Scale);
            goals.extend(stages.map(|stage| Goal::Reach(behaviour, stage, is_vertical)));
            goals.extend(
                [None, Some(quantity)].map(|quantity| Goal::Threshold(behaviour, quantity)),
            );
        }
        let made = &find.cases[find.cases.len() - 1];
        goals.extend(self.goals_of(made, &mut Dice::new(1, number)).unwrap_or_default());
        goals.sort_unstable();
        goals.dedup();
        goals
    }

    fn goals_of(&self, made: &Made, dice: &mut Dice) -> Option<Vec<Goal>> {
        let (case, reference) = (&made.case, self.reference);
        let plain = reference.play(case)?;
        let mut goals: Vec<_> = made.all_used().iter().map(Goal::Uses).collect();
        goals.extend(case.events.iter().filter_map(|event| match event {
            Event::Spawn(spawn) if spawn.place.is_some() => {
                Some(Goal::Setup(spawn.setup.0 % SETUPS))
            }
            _ => None,
        }));
        let first_change = |playing| {
            let other = reference.play_as(case, playing)?;
            plain
                .moments
                .iter()
                .zip(&other.moments)
                .position(|(own, other)| !own.is_like(other, Tolerance::MILLIMETRE))
        };
        let settings: Vec<_> = (0..made.used.len())
            .map(|index| settings(case, index, made.used[index], reference.world))
            .collect();
        for behaviour in made.all_used().iter() {
            let last_use = |before: usize| {
                made.used[..before].iter().rposition(|used| used.contains(behaviour))
            };
            let event = match self
                .counts
                .get(&Goal::Uses(behaviour))
                .filter(|_| made.guarded.contains(behaviour))
            {
                Some(&count) if dice.below(count) >= TRIALS => None,
                Some(_) => first_change(
                    Watching { withheld: Some(behaviour), ..Watching::default() }.into(),
                )
                .and_then(|changed| last_use(changed + 1)),
                None => last_use(made.used.len()),
            };
            if let Some(event) = event {
                let settings =
                    settings[event].iter().copied().filter(|setting| setting.matters_to(behaviour));
                goals.extend(
                    settings.map(Some).chain([None]).map(|setting| Goal::Shows(behaviour, setting)),
                );
            }
        }
        let is_of_statics = case.objects().is_empty();
        for &(goal, rules) in
            self.faults.iter().filter(|_| is_of_statics || dice.below(self.cases) < SWITCH_TRIALS)
        {
            goals.extend(
                first_change(Playing { rules: Some(rules), ..Playing::default() }).map(|_| goal),
            );
        }
        if dice.below(self.cases) < 3 * SWITCH_TRIALS {
            let decisive = variants(case, reference.world).into_iter().filter(|(goal, variant)| {
                reference.play(variant).is_some_and(|other| ends_otherwise(&plain, other, *goal))
            });
            goals.extend(decisive.map(|variant| variant.0));
        }
        Some(goals)
    }
}

/// A tick repeats the state word, which is not a way to hang on one of its bits.
fn ends_otherwise(plain: &Outcome, mut other: Outcome, goal: Goal) -> bool {
    let Some((own, other)) = plain.moments.last().zip(other.moments.last_mut()) else {
        return false;
    };
    if let (Goal::Detail(_, Detail::Bit(bit)), Some(own), Some(other)) =
        (goal, &own.answer, &mut other.answer)
    {
        other.state = other
            .state
            .zip(own.state)
            .map(|(other, own)| other.with(State(bit), own.has(State(bit))));
    }
    !own.is_like(other, Tolerance::MILLIMETRE)
}

fn variants(case: &Case, world: &World) -> Vec<Variant> {
    let events = &case.events;
    let details =
        details::of(case, world).into_iter().filter(|one| !matches!(one.1, Detail::Decimals(_)));
    let mut variants: Vec<_> = details
        .map(|one @ (index, detail)| {
            (
                Goal::Detail(part(case, &events[index]), detail),
                details::without(case, &[one], world),
            )
        })
        .collect();
    for (index, event) in events.iter().enumerate().take(events.len().saturating_sub(1)) {
        let without = |is_dropped: &dyn Fn(usize, &Event) -> bool| {
            let kept =
                events.iter().enumerate().filter(|&(index, event)| !is_dropped(index, event));
            case.with(kept.map(|kept| kept.1.clone()).collect())
        };
        variants.push((
            Goal::Event(part(case, event), event.kind()),
            without(&|other, _| other == index),
        ));
        if matches!(event, Event::Despawn(_) | Event::Withdraw(_))
            && part(case, event) == Part::Other
        {
            variants.push((Goal::Departure, without(&|_, other| other.object() == event.object())));
        }
        if let [Event::Spawn(one), Event::Spawn(other), _, ..] = &events[index..]
            && !one.search
            && !other.search
            && part(case, &events[index + 1]) == Part::Other
        {
            let mut swapped = case.clone();
            swapped.events.swap(index, index + 1);
            variants.push((Goal::Order, swapped));
        }
    }
    variants
}
