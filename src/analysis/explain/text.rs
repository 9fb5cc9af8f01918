//! An explanation for a terminal.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::rules::Switch;

use super::history::{Condition, Entry};
use super::parting::{Parting, Stage};
use super::standing::{Standing, Volume};
use super::step::{Effect, Meeting, Step};
use super::walk::{Finding, Why};
use super::{Account, Explanation, Moment, words};
use crate::diff::describe;
use crate::snapshot::ShapeText;
use crate::support::text::{
    BOLD, DIM, GREEN, RED, argument, counted, file, grouped, listed, printable,
};

/// The most lines of a list, other than of the cells that list the owner or should.
const MOST_LINES: usize = 12;
const MOST_MISSES: usize = 4;
const MOST_IDS: usize = 4;

pub struct Text<'a> {
    pub explanation: &'a Explanation,
    pub capture: &'a str,
    /// Options that a further command needs to see the same thing, builds included, each after a space.
    pub flags: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Explanation { question, at, moment, accounts, .. } = self.explanation;
        let model = self.standings().next().map(|(_, standing)| standing.owner.look.model.id);
        let model = describe::model(model, self.explanation.name_of(question.owner));
        let chosen = match moment {
            Moment::Asked => "",
            Moment::FirstDifference => ", the first that differs",
            Moment::LastFlood => ", its last flood",
            Moment::FailedPlacement => ", its failed placement",
            Moment::FirstSeen => ", its first",
        };
        let capture = printable(self.capture);
        writeln!(f, "{BOLD}{} {model}{BOLD:#}   {capture}   event {at}{chosen}\n", question.owner)?;

        self.standings().try_for_each(|(account, standing)| uncovered(f, account, standing))?;
        self.history(f)?;
        if let [before, after] = &accounts[..] {
            self.partings(f, [before, after])?;
        }
        accounts.iter().try_for_each(|account| self.account(f, account))?;
        self.next_command().iter().try_for_each(|command| writeln!(f, "\n{command}"))
    }
}

impl Text<'_> {
    fn standings(&self) -> impl Iterator<Item = (&Account, &Standing)> {
        let accounts = self.explanation.accounts.iter();
        accounts.filter_map(|account| Some((account, account.standing.as_ref()?)))
    }

    /// A long history keeps its changes of state before those of place, and the nearest of each.
    fn history(&self, f: &mut Formatter) -> fmt::Result {
        let Explanation { history, at, .. } = self.explanation;
        let mut shown: Vec<_> = history.iter().collect();
        let is_travel = |entry: &Entry| matches!(entry.event, "move" | "position");
        shown.sort_by_key(|entry| (entry.at != *at, is_travel(entry), entry.at.abs_diff(*at)));
        shown.truncate(MOST_LINES);
        shown.sort_by_key(|entry| entry.at);

        writeln!(f, "\n{BOLD}History{BOLD:#}")?;
        for entry in &shown {
            let mark = if entry.at == *at { '>' } else { ' ' };
            let time = entry.time.map(|time| format!("{time:7.1} s  ")).unwrap_or_default();
            write!(f, "{mark} event {:<6} {time}{:<10}  ", entry.at, entry.event)?;
            if let Some(Condition { state, .. }) = entry.sides.iter().flatten().next() {
                let bits = words::state_bits(*state).join(", ");
                write!(
                    f,
                    "state {state}{}  ",
                    if bits.is_empty() { bits } else { format!(" ({bits})") }
                )?;
            }
            let mut sides: Vec<_> =
                entry.sides.iter().map(|side| condition(side.as_ref())).collect();
            sides.dedup();
            writeln!(f, "{}", sides.join(" → "))?;
        }
        more(f, history.len() - shown.len())
    }

    fn partings(&self, f: &mut Formatter, sides: [&Account; 2]) -> fmt::Result {
        let Explanation { partings, moment, at, .. } = self.explanation;
        let [before, after] = sides.map(|side| printable(&side.build));
        writeln!(
            f,
            "\n{BOLD}Where they part{BOLD:#}   {RED}− {before}{RED:#}   {GREEN}+ {after}{GREEN:#}"
        )?;
        match moment {
            _ if !partings.is_empty() => {}
            Moment::Asked => writeln!(f, "  Nowhere: they agree on this owner after event {at}.")?,
            _ => writeln!(f, "  Nowhere: they agree on this owner throughout.")?,
        }
        for (n, Parting { stage, switches }) in partings.iter().enumerate() {
            write!(f, "  {} {}", if n == 0 { "First at" } else { "Then at" }, self.stage(stage))?;
            for switch in switches {
                let [before, after] = sides.map(|side| switch.value(&side.rules).name);
                write!(f, "   {}: {before} → {after}", switch.name)?;
            }
            let [before, after] = sides.map(|side| answer(stage, side));
            writeln!(f, "\n    {RED}− {before}{RED:#}\n    {GREEN}+ {after}{GREEN:#}")?;
        }
        Ok(())
    }

    fn stage(&self, stage: &Stage) -> String {
        match stage {
            Stage::Presence => "whether it is there".to_owned(),
            Stage::Shapes => "the shapes".to_owned(),
            Stage::Step(kind, None) => format!("the {}", kind.noun()),
            Stage::Step(kind, Some(meeting)) => {
                format!("the {}, over {}", kind.noun(), self.obstacle(meeting))
            }
            Stage::Place => "its place, which an earlier move or search decided".to_owned(),
            Stage::Route => "the flood's route".to_owned(),
            Stage::Volumes => "the flood's volumes".to_owned(),
            Stage::Cell(cell) => format!("cell {cell}"),
        }
    }

    fn obstacle(&self, meeting: &Meeting) -> String {
        let name = words::obstacle(meeting);
        let Some(key) = meeting.owner() else { return name };
        format!("{name} {}", describe::model(meeting.model, self.explanation.name_of(key)))
    }

    fn account(&self, f: &mut Formatter, account: &Account) -> fmt::Result {
        write!(f, "\n{BOLD}Under {}{BOLD:#}   ", printable(&account.build))?;
        let Some(standing) = &account.standing else {
            return writeln!(f, "there is no such owner");
        };
        let (owner, rules) = (&standing.owner, &account.rules);
        let scale = Some(owner.look.scale).filter(|&scale| scale != 1.0);
        let scale = scale.map(|scale| format!(", scale {scale}")).unwrap_or_default();
        writeln!(f, "{}{scale}", words::place(owner.place()))?;

        let flag = if owner.form.flag { "set" } else { "clear" };
        writeln!(
            f,
            "Shapes: {}; HAS_PHYSICS_BSP counts as {flag}",
            describe::inventory(&owner.form.shapes)
        )?;
        if !owner.key.is_live() {
            writeln!(
                f,
                "  {DIM}A static gets its BSP parts if it has any, else its primitives{DIM:#}"
            )?;
        }
        settings(f, &standing.shapes_chosen_by, rules)?;
        let shapes = owner.form.shapes.iter().enumerate();
        lines(f, shapes.map(|(n, shape)| format!("shape {n}: {}", ShapeText(shape))), MOST_LINES)?;

        flood(f, standing, rules)?;
        cells(f, standing, self.explanation.question.cell)?;
        account.step.iter().try_for_each(|step| self.step(f, step, standing))
    }

    fn step(&self, f: &mut Formatter, step: &Step, standing: &Standing) -> fmt::Result {
        let (mover, own) = (step.mover, self.explanation.question.owner);
        let (kind, towards) = match step.kind {
            StepKind::Placement => ("Placement", "at"),
            StepKind::Move => (if step.derived { "Derived move" } else { "Move" }, "towards"),
        };
        let is_lost =
            step.kind == StepKind::Placement && own == mover.into() && standing.owner.is_lost();
        let result = match is_lost && step.moved.ok {
            true => "found no cell, and waits there".to_owned(),
            false => describe::result(step.kind, &step.moved),
        };
        writeln!(f, "{kind} of {mover} {towards} {}: {result}", words::point(step.target))?;
        let mut meetings: Vec<_> = step.meetings.iter().collect();
        let is_own = |meeting: &Meeting| meeting.owner() == Some(own);
        meetings.sort_by_key(|meeting| (!is_own(meeting), meeting.effect()));
        if own != mover.into() && !meetings.iter().any(|meeting| is_own(meeting)) {
            writeln!(f, "  {:<11}  {own}: {NEVER_MET}", "not met")?;
        }
        let line = |meeting: &Meeting| {
            let (effect, tallies) = (words::effect(meeting.effect()), words::tallies(meeting));
            format!("{effect:<11}  {}: {tallies}", self.obstacle(meeting))
        };
        lines(f, meetings.into_iter().map(line), MOST_LINES)
    }

    /// The obstacle that a move turned on, if there is one.
    fn next_command(&self) -> Option<String> {
        let capture = file(self.capture)?;
        let Explanation { question, at, partings, accounts, .. } = self.explanation;
        let command = |owner: OwnerKey| {
            let owner = argument(&owner.to_string());
            format!("floodmark explain {capture} {owner} --at {at}{}", self.flags)
        };
        let parted = partings.iter().filter_map(|parting| match &parting.stage {
            Stage::Step(_, meeting) => meeting.as_ref(),
            _ => None,
        });
        let met = accounts.iter().flat_map(|account| &account.step).flat_map(|step| &step.meetings);
        let mut obstacles = parted.chain(met.filter(|meeting| meeting.effect() == Effect::Hit));
        Some(match obstacles.find_map(Meeting::owner).filter(|&owner| owner != question.owner) {
            Some(obstacle) => format!("The obstacle: {}", command(obstacle)),
            None => {
                let cell = question.cell.map(|cell| format!(" --cell {cell}")).unwrap_or_default();
                format!(
                    "The same as JSON, in full: {}{cell} --format json",
                    command(question.owner)
                )
            }
        })
    }
}

const NEVER_MET: &str = "not among what the step came to test";

fn uncovered(f: &mut Formatter, account: &Account, standing: &Standing) -> fmt::Result {
    let build = printable(&account.build);
    let findings = standing.uncovered.iter().filter_map(|&cell| standing.finding(cell));
    let (sealed, open): (Vec<_>, Vec<_>) =
        findings.partition(|finding| finding.why == Why::Untested(Vec::new()));
    if let Some(failure) = standing.failed_placement {
        writeln!(f, "{RED}Under {build} {}.{RED:#}", words::failed_placement(failure))?;
    }
    if standing.owner.cell.is_none() {
        writeln!(f, "Under {build} it is not in the world.")?;
    } else if standing.owner.form.shapes.is_empty() {
        writeln!(f, "Under {build} it has no collision geometry.")?;
    } else if standing.owner.is_lost() {
        writeln!(f, "Under {build} it is listed nowhere, and its moves fail.")?;
    } else if open.is_empty() {
        writeln!(
            f,
            "Under {build} it is listed wherever a mover can meet its collision geometry."
        )?;
    } else {
        let cells = counted(open.len() as u64, "cell");
        writeln!(
            f,
            "{RED}Under {build} its collision geometry reaches {cells} where it is not listed:{RED:#}"
        )?;
        lines(f, open.into_iter().map(|finding| cell_line(standing, finding)), usize::MAX)?;
    }
    if !sealed.is_empty() {
        let cells: Vec<_> = sealed.iter().map(|finding| finding.cell.to_string()).collect();
        writeln!(
            f,
            "  {DIM}It also reaches {}, which no portal leads into.{DIM:#}",
            listed(&cells, MOST_IDS)
        )?;
    }
    Ok(())
}

fn condition(condition: Option<&Condition>) -> String {
    let Some(Condition { shapes, cells, .. }) = condition else { return "gone".to_owned() };
    let cells = match cells.len() {
        0 => "no cell".to_owned(),
        1..=MOST_IDS => cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        many => counted(many as u64, "cell"),
    };
    format!("{} in {cells}", describe::inventory(shapes))
}

/// What one side decided at a stage.
fn answer(stage: &Stage, account: &Account) -> String {
    let Some(standing) = &account.standing else { return "absent".to_owned() };
    let (flood, step) = (standing.flood.as_ref(), account.step.as_ref());
    let said = match stage {
        Stage::Presence => Some("present".to_owned()),
        Stage::Shapes => match &standing.owner.form.shapes[..] {
            [shape] => Some(ShapeText(shape).to_string()),
            shapes => Some(describe::inventory(shapes)),
        },
        Stage::Step(_, None) => step.map(|step| describe::result(step.kind, &step.moved)),
        Stage::Step(_, Some(meeting)) => step.map(|step| match step.meeting_like(meeting) {
            Some(own) => format!("{}: {}", words::effect(own.effect()), words::tallies(own)),
            None => NEVER_MET.to_owned(),
        }),
        Stage::Place => Some(words::place(standing.owner.place())),
        Stage::Route => flood.map(|flood| words::route(flood.route).to_owned()),
        Stage::Volumes => Some(listed(&volumes(standing).collect::<Vec<_>>(), 2)),
        Stage::Cell(cell) => standing.finding(*cell).map(|finding| verdict(standing, finding)),
    };
    said.unwrap_or_default()
}

fn verdict(standing: &Standing, finding: &Finding) -> String {
    let listed = if finding.is_listed { "listed" } else { "not listed" };
    format!("{listed}: {}", words::finding(standing, finding))
}

fn volumes(standing: &Standing) -> impl Iterator<Item = String> {
    let volumes = standing.flood.iter().flat_map(|flood| &flood.volumes);
    volumes.enumerate().map(|(index, volume)| {
        let name = words::volume(standing, index);
        match volume {
            Volume::Sphere(ball) => {
                format!("{name} at {} r {:.3}", words::point(ball.centre), ball.radius)
            }
            Volume::Part { model, bounds, .. } => {
                format!(
                    "{name} {model} from {} to {}",
                    words::point(bounds.min),
                    words::point(bounds.max)
                )
            }
        }
    })
}

fn flood(f: &mut Formatter, standing: &Standing, rules: &Rules) -> fmt::Result {
    let withheld = standing.withheld.map(words::withheld);
    let Some(flood) = &standing.flood else {
        return writeln!(f, "No flood: {}", withheld.unwrap_or_default());
    };
    let (route, reason) = (words::route(flood.route), words::reason(flood.reason));
    writeln!(f, "Flood at event {}: {route}, since {reason}", flood.at)?;
    settings(f, &flood.chosen_by, rules)?;
    lines(f, volumes(standing), MOST_LINES)?;
    if flood.is_stale {
        writeln!(f, "  It has changed since, and its cells wait for the next flood.")?;
    }
    withheld.iter().try_for_each(|why| writeln!(f, "  But {why}."))
}

fn cells(f: &mut Formatter, standing: &Standing, asked: Option<CellId>) -> fmt::Result {
    if let Some(finding) = asked.and_then(|cell| standing.finding(cell)) {
        return writeln!(f, "Cell {} is {}", finding.cell, verdict(standing, finding));
    }
    let (own, others): (Vec<_>, Vec<_>) = standing.findings.iter().partition(|one| one.is_listed);
    writeln!(f, "Listed in {}", counted(own.len() as u64, "cell"))?;
    lines(f, own.into_iter().map(|finding| cell_line(standing, finding)), usize::MAX)?;

    // A cell that no test was about is not near, unless the opening lines have named it.
    let others = others.into_iter().filter(|one| matches!(one.why, Why::Tested { .. }));
    let exit = standing
        .missed_exit
        .map(|exit| format!("outdoors    {}", words::decision(standing, &exit)));
    let missed: Vec<_> =
        exit.into_iter().chain(others.map(|one| cell_line(standing, one))).collect();
    if !missed.is_empty() {
        writeln!(f, "Not reached")?;
    }
    lines(f, missed.into_iter(), MOST_MISSES)
}

fn cell_line(standing: &Standing, finding: &Finding) -> String {
    format!("{}  {}", finding.cell, words::finding(standing, finding))
}

/// The first switch with its meaning, and the rest by name.
fn settings(f: &mut Formatter, switches: &[&Switch], rules: &Rules) -> fmt::Result {
    let setting = |switch: &&Switch| words::setting(switch, rules);
    let Some((first, rest)) = switches.split_first() else { return Ok(()) };
    writeln!(f, "  Rule {}: {}", setting(first), first.value(rules).meaning)?;
    if !rest.is_empty() {
        writeln!(
            f,
            "  {DIM}Other rules that bear on this: {}{DIM:#}",
            rest.iter().map(setting).collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(())
}

fn lines(f: &mut Formatter, mut lines: impl Iterator<Item = String>, most: usize) -> fmt::Result {
    lines.by_ref().take(most).try_for_each(|line| writeln!(f, "  {line}"))?;
    more(f, lines.count())
}

fn more(f: &mut Formatter, count: usize) -> fmt::Result {
    match count {
        0 => Ok(()),
        _ => writeln!(f, "  {DIM}… and {} more{DIM:#}", grouped(count as u64)),
    }
}
