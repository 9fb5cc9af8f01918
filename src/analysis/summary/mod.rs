//! What `replay` says of one capture. Most observations are only counted, so it costs a long replay
//! next to nothing.

mod recorded_steps;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Shape, StepKind};
use rustc_hash::FxHashMap;

use self::recorded_steps::RecordedStepDiff;
use super::audit::GLANCE;
use super::audit::finding::Finding;
use crate::capture::Header;
use crate::diff::describe;
use crate::engine::Build;
use crate::observation::{Fact, Inventory, Observation, RECORDED, Reports};
use crate::replay::{Listener, Outcome};
use crate::support::text::{BOLD, argument, counted, file, grouped, listed, printable};

const MOST_SETUPS: usize = 10;

#[derive(Default)]
pub struct Summary {
    landblocks: BTreeSet<LandblockId>,
    statics: FxHashMap<OwnerKey, Collision>,
    live: FxHashMap<ObjectId, ModelId>,
    setups: FxHashMap<ModelId, Setup>,
    missing: BTreeSet<ObjectId>,
    /// What the capture's own results cover.
    recorded: Option<Reports>,
    has_registrations: bool,
    floods: u64,
    /// By kind: how many steps went through, and how many failed.
    steps: [[u64; 2]; StepKind::ALL.len()],
    /// If the capture holds the results of its steps.
    step_diff: Option<RecordedStepDiff>,
}

#[derive(Clone, Copy)]
enum Collision {
    Bsp,
    Primitives,
    None,
    NotReported,
}

/// As the first owner of a Setup had them.
#[derive(Default)]
struct Setup {
    name: Option<String>,
    inventory: Option<String>,
}

impl Listener for Summary {
    fn header(&mut self, header: &Header) {
        let has_steps = header.recorded.is_some_and(|reports| reports.intersects(Reports::STEPS));
        (self.recorded, self.has_registrations) = (header.recorded, header.has_registrations);
        self.step_diff = has_steps.then(RecordedStepDiff::default);
    }

    fn recorded(&mut self, at: u64, owner: OwnerKey, fact: &Fact) {
        if let Some((step_diff, step)) = self.step_diff.as_mut().zip(fact.step()) {
            step_diff.take(true, at, owner, step);
        }
    }

    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        match &prepared.event {
            Event::Load(landblock) => drop(self.landblocks.insert(*landblock)),
            Event::Spawn(spawn) => {
                self.live.insert(spawn.id, spawn.setup);
                let first = || Setup { name: spawn.name.clone(), inventory: None };
                self.setups.entry(spawn.setup).or_insert_with(first);
            }
            _ => {}
        }
        self.missing.extend(prepared.missing.and_then(|_| prepared.event.object()));
        Ok(())
    }

    fn observation(&mut self, _: usize, observation: Observation) -> Result<()> {
        match observation {
            Observation::Fact { at, owner, ref fact }
                if let Some(step @ (kind, result)) = fact.step() =>
            {
                self.steps[kind as usize][usize::from(!result.ok)] += 1;
                if self.recorded.is_some_and(|reports| reports.contains(Reports::of_step(kind))) {
                    self.step_diff
                        .iter_mut()
                        .for_each(|step_diff| step_diff.take(false, at, owner, step));
                }
            }
            Observation::Fact { owner, fact: Fact::Cells(_), .. } => {
                self.floods += 1;
                if !owner.is_live() {
                    self.statics.entry(owner).or_insert(Collision::NotReported);
                }
            }
            Observation::Fact {
                owner, fact: Fact::Shapes(Inventory { model, shapes }), ..
            } => {
                if owner.is_live() {
                    let inventory = &mut self.setups.entry(model).or_default().inventory;
                    inventory.get_or_insert_with(|| describe::inventory(&shapes));
                } else if shapes.iter().any(|shape| matches!(shape, Shape::Bsp(_))) {
                    self.statics.insert(owner, Collision::Bsp);
                } else {
                    let kind =
                        if shapes.is_empty() { Collision::None } else { Collision::Primitives };
                    self.statics.insert(owner, kind);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A summary as text, with colour codes.
pub struct Text<'a> {
    pub summary: &'a Summary,
    pub capture: &'a str,
    /// Options that a further command needs to see the same thing, each after a space.
    pub flags: &'a str,
    /// `--build`, in the same way, if it was given.
    pub build_flag: &'a str,
    pub outcome: &'a Outcome,
    pub build: &'a Build,
    /// What a glance of an audit found.
    pub finding: Option<&'a Finding>,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let &Self { summary, capture, flags, build_flag, outcome, build, finding } = self;
        // Only then does the outcome have counts.
        let is_rule_set = build.rules().is_some();
        writeln!(
            f,
            "{BOLD}{}{BOLD:#}   {}   {}, {}, {}",
            printable(&build.to_string()),
            printable(capture),
            counted(outcome.events, "event"),
            counted(summary.live.len() as u64, "live owner"),
            counted(summary.statics.len() as u64, "static"),
        )?;
        summary.write_setups(f)?;
        summary.write_landblocks(f)?;
        if let Some(step_diff) = summary.step_diff.as_ref().filter(|_| *build != Build::Recorded) {
            step_diff.fmt(f)?;
            outcome.notes.unrecorded.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        }

        writeln!(f)?;
        if !is_rule_set {
            let [[placements, _], [moves, _], [ticks, _]] = summary.steps;
            let counts =
                [(summary.floods, "flood set"), (moves, "move"), (placements, "placement")];
            writeln!(f, "Reported {}.", with_ticks(&counts, ticks))?;
        }
        for counts in outcome.counts.iter().filter(|_| is_rule_set) {
            let ran = with_ticks(&[(counts.floods, "flood"), (counts.moves, "move")], counts.ticks);
            writeln!(f, "Ran {ran}.")?;
            writeln!(
                f,
                "{} passed over {} at query time, and the reach filter cut {}.",
                if counts.ticks > 0 { "Moves and ticks" } else { "Moves" },
                counted(counts.skipped_primitives, "primitive"),
                counted(counts.reach_filtered, "shape"),
            )?;
        }
        for kind in StepKind::ALL {
            let [succeeded, failed] = summary.steps[kind as usize];
            if failed > 0 {
                writeln!(
                    f,
                    "{} of {} failed.",
                    grouped(failed),
                    counted(succeeded + failed, kind.noun())
                )?;
            }
        }
        if !summary.missing.is_empty() {
            let owners = counted(summary.missing.len() as u64, "owner");
            writeln!(f, "The world is missing a Setup or a cell of {owners}.")?;
        }
        describe::gaps(&[&outcome.notes]).iter().try_for_each(|line| writeln!(f, "{line}"))?;

        let audit =
            file(capture).map(|capture| format!(": floodmark audit {capture}{build_flag}{flags}"));
        let audit = audit.unwrap_or(".".to_owned());
        match finding {
            Some(finding) => {
                let (owner, kind) = (finding.owner.key, finding.kind().name());
                writeln!(f, "An audit has findings, such as {owner} ({kind}){audit}")?;
            }
            None if outcome.events > GLANCE => {
                let events = counted(GLANCE, "event");
                writeln!(
                    f,
                    "The first {events} have no finding, and an audit reads the rest{audit}"
                )?;
            }
            None => {}
        }

        let other = if *build == Build::retail() { "openac" } else { "retail" };
        let has_owners = !(summary.live.is_empty() && summary.statics.is_empty());
        let Some(capture) = file(capture).filter(|_| has_owners) else { return Ok(()) };
        let has_own_results =
            (summary.recorded.is_some() || summary.has_registrations) && *build != Build::Recorded;
        let build = argument(&build.to_string());
        let (before, after) = if has_own_results { (RECORDED, &*build) } else { (&*build, other) };
        writeln!(f, "Next: floodmark diff {capture} --before {before} --after {after}{flags}")
    }
}

/// `9 floods, 2 moves and 30 ticks`. A capture with no ticks says nothing of them.
fn with_ticks(counts: &[(u64, &str)], ticks: u64) -> String {
    let counts = counts.iter().copied().chain((ticks > 0).then_some((ticks, "tick")));
    listed(&counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>(), usize::MAX)
}

impl Summary {
    fn write_setups(&self, f: &mut Formatter) -> fmt::Result {
        let mut owners = BTreeMap::<ModelId, u64>::new();
        self.live.values().for_each(|&model| *owners.entry(model).or_default() += 1);
        let mut owners = Vec::from_iter(owners);
        owners.sort_by_key(|&(_, count)| Reverse(count));

        if !owners.is_empty() {
            writeln!(f)?;
        }
        for (model, count) in owners.iter().take(MOST_SETUPS) {
            let Setup { name, inventory } = &self.setups[model];
            let label = describe::model(Some(*model), name.as_deref());
            let inventory = inventory.as_deref().unwrap_or("shapes not reported");
            writeln!(f, "{label}, {}: {inventory}", counted(*count, "owner"))?;
        }
        match owners.len().saturating_sub(MOST_SETUPS) {
            0 => Ok(()),
            rest => writeln!(f, "… and {}", counted(rest as u64, "more Setup")),
        }
    }

    fn write_landblocks(&self, f: &mut Formatter) -> fmt::Result {
        let mut rows: BTreeMap<_, _> = self.landblocks.iter().map(|&id| (id, [0_u64; 4])).collect();
        for (owner, &collision) in &self.statics {
            if let Some(landblock) = owner.landblock() {
                rows.entry(landblock).or_default()[collision as usize] += 1;
            }
        }
        if !rows.is_empty() {
            writeln!(f, "\n{BOLD}landblock   statics      bsp  primitives  no collision{BOLD:#}")?;
        }
        rows.iter().try_for_each(|(landblock, [bsp, primitives, none, not_reported])| {
            let all = bsp + primitives + none + not_reported;
            if *not_reported == all && all > 0 {
                return writeln!(f, "{landblock}  {all:>7}      shapes not reported");
            }
            writeln!(f, "{landblock}  {all:>7}  {bsp:>7}  {primitives:>10}  {none:>12}")
        })
    }
}
