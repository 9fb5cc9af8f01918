//! The differences that the fit leaves, as one group for each suspected fault.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::behaviour::Behaviour;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::world::World;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::survey::{Survey, Surveyed, survey};
use super::{Capture, Difference, count, rules_of, symptom};
use crate::analysis::blame::{self, Symptom, Uses};
use crate::diff::Aspect;
use crate::diff::diagnosis::FaultGroup;
use crate::replay::rerun::Rerun;

/// Differences that follow from the first of them: those of one case, or of one owner.
struct Incident<'a> {
    first: &'a Difference,
    all: Vec<&'a Difference>,
    /// `None` for a whole case.
    owner: Option<OwnerKey>,
}

/// Why some incidents are one group.
enum Basis {
    /// They follow a step that a side does not report, and so may not have taken.
    Unreported(StepKind),
    Blame(Vec<Behaviour>),
    /// They meet a static that one side does not have there, so the resolver is not at fault.
    Obstacle,
    Tie,
}

fn incidents<'a>(captures: &[Capture], differences: &'a [Difference]) -> Vec<Incident<'a>> {
    let mut gathered = BTreeMap::<_, Vec<_>>::new();
    for difference in differences {
        let capture = &captures[difference.capture];
        let owner = Some(capture.changed[difference.index].owner)
            .filter(|owner| !capture.has_cases || !owner.is_live());
        gathered
            .entry((difference.capture, difference.onset.case, owner))
            .or_default()
            .push(difference);
    }
    let incident = |((.., owner), all): ((usize, Option<usize>, _), Vec<&'a Difference>)| {
        let first = all.iter().min_by_key(|one| one.onset.at.unwrap_or(u64::MAX))?;
        Some(Incident { first, owner, all })
    };
    gathered.into_iter().filter_map(incident).collect()
}

/// Also gives each changed owner the indices of its groups.
pub(super) fn of(
    world: Option<&World>,
    captures: &mut [Capture],
    fits: [Rules; 2],
    differences: &[Difference],
    counts_cases: bool,
) -> Result<Vec<FaultGroup>> {
    let incidents = incidents(captures, differences);
    let survey_of = |(number, capture): (usize, &Capture)| {
        let Some((world, evidence)) = world.zip(capture.evidence).filter(|_| !incidents.is_empty())
        else {
            return Ok(Survey::default());
        };
        let own = &incidents[incidents.partition_point(|one| one.first.capture < number)..];
        let own = own.iter().take_while(|one| one.first.capture == number);
        let doubtful: Vec<_> =
            own.filter_map(|one| Some((one.first.onset.at?, one.owner))).collect();
        let rerun = Rerun::whole(world, &evidence.spool);
        survey(rerun, rules_of(evidence, fits)[1], evidence.reports(), &doubtful)
    };
    let surveys: Vec<_> = captures.par_iter().enumerate().map(survey_of).collect::<Result<_>>()?;
    let mut agreeing = Uses::default();
    surveys.iter().for_each(|survey| agreeing += &survey.agreeing);

    let changed_of = |one: &Difference| &captures[one.capture].changed[one.index];
    let statics = differences.iter().map(|one| (one.capture, changed_of(one)));
    let statics: FxHashMap<_, _> = (statics.filter(|one| !one.1.owner.is_live()))
        .map(|(capture, changed)| ((capture, changed.owner), changed))
        .collect();
    let (mut ties, mut faults, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    let mut at_obstacles = Vec::new();
    let mut after_unreported = StepKind::ALL.map(|kind| (kind, Vec::new()));
    for incident in &incidents {
        let Difference { capture, index, onset, .. } = *incident.first;
        let changed = &captures[capture].changed[index];
        let surveyed = onset
            .at
            .and_then(|at| surveys[capture].differing.get(&at))
            .filter(|_| changed.owner.is_live());
        let Surveyed { used, is_tie: is_step_a_tie, obstacles, unreported } =
            surveyed.cloned().unwrap_or_default();
        let is_one_sided = |(key, cell): (OwnerKey, CellId)| {
            statics.get(&(capture, key)).is_some_and(|it| {
                it.presence.is_some() || it.lost.contains(&cell) || it.gained.contains(&cell)
            })
        };
        let cells = changed
            .cells
            .as_ref()
            .filter(|cells| cells.when.at == onset.at && onset.aspect == Aspect::Cells);
        let are_cells_a_tie = cells.is_some_and(|cells| {
            cells.possibly_rounding.len() == cells.removed().len() + cells.added().len()
        });
        if let Some(kind) = unreported {
            after_unreported[kind as usize].1.push(incident);
        } else if obstacles.into_iter().any(is_one_sided) {
            at_obstacles.push(incident);
        } else if are_cells_a_tie
            || (is_step_a_tie && !matches!(onset.aspect, Aspect::Presence | Aspect::Shapes))
        {
            ties.push(incident);
        } else {
            faults.push(incident);
            seen.push((Symptom::at(changed.owner, &onset), used));
        }
    }
    let blamed = blame::group(&seen, &agreeing).into_iter();
    let blamed = blamed.map(|group| {
        (Basis::Blame(group.suspects), group.members.iter().map(|&index| faults[index]).collect())
    });
    let unreported = after_unreported.map(|(kind, members)| (Basis::Unreported(kind), members));
    let last = [(Basis::Obstacle, at_obstacles), (Basis::Tie, ties)];
    let all = unreported.into_iter().chain(blamed).chain(last);

    let mut groups = Vec::new();
    for (basis, members) in all {
        let firsts = || members.iter().map(|member| member.first);
        let Some(shortest) =
            firsts().min_by_key(|one| one.length(captures)).map(|one| one.example(captures))
        else {
            continue;
        };
        let is_of_statics = !shortest.owner.is_live();
        let onsets: Vec<_> = firsts().map(|one| one.onset).collect();
        let owners = firsts().map(|one| &captures[one.capture].changed[one.index]);
        let (aspect, field, symptom) = symptom::describe(&onsets, &owners.collect::<Vec<_>>());
        let is_tie = matches!(basis, Basis::Tie);
        let (aspect, field, symptom, suspects) = match basis {
            Basis::Unreported(kind) => (kind.into(), None, symptom::unreported(kind), Vec::new()),
            Basis::Blame(suspects) => (aspect, field, symptom, suspects),
            Basis::Obstacle => (aspect, None, symptom::AT_OBSTACLE.to_owned(), Vec::new()),
            Basis::Tie => (aspect, field, symptom, Vec::new()),
        };
        for difference in members.iter().flat_map(|member| &member.all) {
            let own = &mut captures[difference.capture].changed[difference.index].groups;
            own.extend(Some(groups.len()).filter(|number| own.last() != Some(number)));
        }
        let (count, agreeing) = (
            count(firsts(), captures, counts_cases),
            suspects.first().map_or(0, |&chief| agreeing.of(chief)),
        );
        groups.push(FaultGroup {
            aspect,
            field,
            is_of_statics,
            is_tie,
            symptom,
            suspects,
            count,
            agreeing,
            shortest,
        });
    }
    Ok(groups)
}
