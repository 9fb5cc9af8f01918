//! The audit of every static in a world, under one rule set.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::sync::Mutex;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::{LandblockId, ModelId};
use floodmark_physics::world::{Models, World};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::tiles;
use crate::analysis::audit::finding::{Finding, Kind};
use crate::analysis::audit::json::JsonFinding;
use crate::analysis::audit::text::Tally;
use crate::analysis::audit::{Auditor, words};
use crate::diff::Filter;
use crate::support::progress::Task;
use crate::support::text::{BOLD, DIM, RED, counted, grouped};

/// The most findings that are kept. The counts are complete.
const MOST_LISTED: usize = 100_000;
const MOST_GROUPS: usize = 5;

#[derive(Default)]
pub struct StaticsAudit {
    is_retail: bool,
    audited: u64,
    tally: Tally,
    /// How many findings there are of each sort.
    groups: BTreeMap<Sort, u64>,
    /// The worst first.
    findings: Vec<Finding>,
    /// Why some landblocks were left out. They do not make the sweep fail.
    left_out: BTreeSet<String>,
}

/// Whether retail shares it, its kind, and the model.
type Sort = (bool, Kind, ModelId);

fn sort(finding: &Finding) -> Sort {
    (finding.is_shared, finding.kind(), finding.owner.model)
}

impl StaticsAudit {
    /// Takes the statics of `models` in the landblocks that are `asked` for, or else in all.
    ///
    /// # Errors
    /// If the world's landblocks cannot be listed, or it lacks one that is asked for.
    pub fn of(
        world: &World,
        rules: Rules,
        (models, asked): (&Models, &[LandblockId]),
    ) -> Result<Self> {
        let all = world.landblock_ids()?.into_iter().collect();
        let tiles = tiles::of(&all, asked)?;
        let total = Mutex::new(Self { is_retail: rules == Rules::RETAIL, ..Self::default() });
        let task = Task::new("auditing statics", tiles.len());
        tiles.par_iter().with_max_len(1).for_each(|sites| {
            let (everything, mut left_out) = (Filter::default(), Vec::new());
            let mut auditor = Auditor::new(world, rules, &everything);
            for id in tiles::with_neighbours(sites, &all) {
                let failure = auditor.load_unseen(id).err();
                left_out.extend(failure.map(|error| format!("left out landblock {id}: {error:#}")));
            }
            auditor.look_at_statics(|landblock, model| {
                sites.binary_search(&landblock).is_ok()
                    && models.include(world, model, &[]).unwrap_or(false)
            });
            let mut total = total.lock().expect("merging does not panic");
            total.left_out.extend(left_out);
            total.take(auditor);
            task.advance(1);
        });
        let mut total = total.into_inner().expect("merging does not panic");
        total.keep_worst();
        Ok(total)
    }

    fn take(&mut self, auditor: Auditor) {
        self.audited += auditor.audited.len() as u64;
        self.tally.extend(&auditor.findings);
        auditor.findings.iter().for_each(|one| *self.groups.entry(sort(one)).or_default() += 1);
        self.findings.extend(auditor.findings);
        if self.findings.len() > 2 * MOST_LISTED {
            self.keep_worst();
        }
    }

    fn keep_worst(&mut self) {
        self.findings.sort_by_cached_key(|finding| (finding.rank(), finding.owner.key));
        self.findings.truncate(MOST_LISTED);
    }

    pub fn json(&self) -> Json {
        let findings: Vec<_> = self.findings.iter().map(JsonFinding::from).collect();
        json!({
            "statics": self.audited,
            "found": self.groups.values().sum::<u64>(),
            "retail_shares": self.tally.shared,
            "findings": findings,
            "left_out": self.left_out,
        })
    }
}

impl Display for StaticsAudit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (statics, found) = (counted(self.audited, "static"), self.tally.words(self.is_retail));
        writeln!(f, "\n{BOLD}Audit{BOLD:#}   {statics}: {found}")?;
        let mut seen = BTreeSet::new();
        let worst = self.findings.iter().filter(|finding| seen.insert(sort(finding)));
        for finding in worst.take(MOST_GROUPS) {
            let (kind, owner) = (finding.kind().name(), words::owner(&finding.owner));
            write!(f, "  {RED}{kind:<12}{RED:#}  {owner}")?;
            if let more @ 1.. = self.groups[&sort(finding)] - 1 {
                write!(f, ", and {} more of this model", grouped(more))?;
            }
            let shared =
                if finding.is_shared && !self.is_retail { " Retail shares it." } else { "" };
            writeln!(f, "\n    {}{shared}", words::sentence(finding))?;
        }
        if self.groups.len() > MOST_GROUPS {
            let rest = counted((self.groups.len() - MOST_GROUPS) as u64, "more model");
            writeln!(f, "  {DIM}and {rest}: see them with --format json{DIM:#}")?;
        }
        match self.left_out.len() as u64 {
            0 => Ok(()),
            count => {
                writeln!(f, "{} could not be read: see --format json.", counted(count, "landblock"))
            }
        }
    }
}
