//! A diagnosis as text and as JSON, for every command that has one.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use serde_json::{Value, json};

use crate::diff::describe;
use crate::diff::diagnosis::{Diagnosis, Example, FaultGroup, Fit};
use crate::support::text::{
    BOLD, DIM, aligned, argument, counted, file, grouped, listed, printable,
};

const MOST_CAUSES: usize = 24;
const MOST_GROUPS: usize = 6;
const MOST_GROUP_NAMES: usize = 24;

pub struct Text<'a> {
    pub diagnosis: &'a Diagnosis,
    /// What to call before and after.
    pub sides: [&'a str; 2],
    /// The options that `explain` needs, each after a space. `None` if there is no trace to give it.
    pub flags: Option<&'a str>,
}

impl Text<'_> {
    fn noun(&self) -> &'static str {
        if self.diagnosis.counts_cases { "case" } else { "owner" }
    }

    fn fit(&self, f: &mut Formatter, fit: &Fit) -> fmt::Result {
        let [before, after] = self.sides.map(printable);
        if fit.causes.is_empty() {
            return writeln!(f, "No switch explains a difference.");
        }
        match fit.is_fitted {
            [false, _] => write!(f, "Behaves like {BOLD}{}{BOLD:#}", fit.builds[1])?,
            [true, false] => {
                write!(f, "The side `{before}` behaves like {BOLD}{}{BOLD:#}", fit.builds[0])?
            }
            [true, true] => write!(
                f,
                "`{before}` behaves like {}, and `{after}` like {BOLD}{}{BOLD:#}",
                fit.builds[0], fit.builds[1]
            )?,
        }
        let all = counted(fit.explained + fit.unexplained, &format!("differing {}", self.noun()));
        writeln!(f, ", which explains {} of the {all}.", grouped(fit.explained))?;
        if self.sides[0] == "baseline" && !fit.is_fitted[1] {
            writeln!(
                f,
                "If a trace was edited since its baseline was accepted, that can look the same."
            )?;
        }
        let (shown, rest) = fit.causes.split_at(fit.causes.len().min(MOST_CAUSES));
        let names = aligned(shown.iter().map(|cause| cause.switch.name));
        let counts = aligned(shown.iter().map(|cause| counted(cause.count, self.noun())));
        let [reference, other] =
            if fit.builds[0] == "retail" { ["Retail", "Here"] } else { ["Before", "After"] };
        for ((cause, name), count) in shown.iter().zip(names).zip(counts) {
            let [old, new] =
                cause.values.map(|value| value.meaning.split(". ").next().unwrap_or_default());
            let subject = cause.switch.meaning;
            write!(f, "  {name}  {count}  {subject}. {reference}: {old}. {other}: {new}.")?;
            let Example { trace, owner, at, .. } = &cause.shortest;
            let at = at.map(|at| format!(" at {at}")).unwrap_or_default();
            match self.flags {
                Some(_) => writeln!(f, "   {DIM}{}, {owner}{at}{DIM:#}", printable(trace))?,
                None => writeln!(f)?,
            }
        }
        if !rest.is_empty() {
            let rest: Vec<_> =
                rest.iter().map(|cause| format!("{} {}", cause.switch.name, cause.count)).collect();
            writeln!(f, "  Also, as `floodmark rules` describes them: {}.", rest.join(", "))?;
        }
        if fit.causes.iter().map(|cause| cause.count).sum::<u64>() > fit.explained {
            let noun = self.noun();
            writeln!(
                f,
                "  {DIM}A switch counts every {noun} that it alters, even one with other faults.{DIM:#}"
            )?;
        }
        Ok(())
    }

    fn group(&self, f: &mut Formatter, group: &FaultGroup) -> fmt::Result {
        let count = counted(group.count, self.noun());
        write!(f, "{BOLD}{}{BOLD:#}   {count}", group.title())?;
        match group.suspects.split_first() {
            Some((chief, others)) => {
                let (account, agreeing) = (chief.account(), group.agreeing);
                let agreeing =
                    if agreeing == 0 { "no event".to_owned() } else { counted(agreeing, "event") };
                write!(f, "; {agreeing} used it and agreed. {}", group.symptom)?;
                if !others.is_empty() {
                    let others: Vec<_> = others.iter().map(|one| one.name()).collect();
                    write!(f, " {DIM}(or: {}){DIM:#}", others.join(", "))?;
                }
                writeln!(f, "\n     Retail [{}]: {}", account.symbol, account.says)?;
            }
            None if group.is_tie => {
                writeln!(f, ". A nudge of 0.1 mm changes each, so rounding may decide it.")?
            }
            None => writeln!(f, ". {}", group.symptom)?,
        }
        let Example { trace, path, case, owner, at } = &group.shortest;
        let case = case
            .as_deref()
            .map(|case| format!(", {}", describe::case_name(case)))
            .unwrap_or_default();
        let command = self.flags.zip(file(path)).zip(*at).map(|((flags, file), at)| {
            format!("floodmark explain {file} {} --at {at}{flags}", argument(&owner.to_string()))
        });
        writeln!(
            f,
            "     Shortest: {}{case}   {DIM}{}{DIM:#}",
            printable(trace),
            command.unwrap_or(owner.to_string())
        )
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Diagnosis { fit, groups, .. } = self.diagnosis;
        if let Some(fit) = fit {
            self.fit(f, fit)?;
        }
        if groups.is_empty() {
            return Ok(());
        }
        let count = counted(groups.len() as u64, "group");
        match fit.as_ref().filter(|fit| !fit.causes.is_empty()) {
            Some(fit) => writeln!(
                f,
                "\nWhat is left, in {}, falls into {count}.",
                counted(fit.unexplained, self.noun())
            )?,
            None => writeln!(f, "The differences fall into {count}.")?,
        }
        for (number, group) in (1..).zip(groups.iter().take(MOST_GROUPS)) {
            write!(f, "{number:>3}  ")?;
            self.group(f, group)?;
        }
        if let Some(rest) = groups.get(MOST_GROUPS..).filter(|rest| !rest.is_empty()) {
            let name = |group: &FaultGroup| format!("{} {}", group.title(), grouped(group.count));
            let names = listed(&rest.iter().map(name).collect::<Vec<_>>(), MOST_GROUP_NAMES);
            writeln!(f, "     Also, as --format json describes them: {names}.")?;
        }
        Ok(())
    }
}

/// The fields that a diagnosis adds to a document.
#[derive(Serialize)]
pub struct Json {
    pub fit: Option<Value>,
    pub groups: Vec<Value>,
}

fn example(example: &Example) -> Value {
    json!({"trace": example.trace, "case": example.case, "id": example.owner, "at": example.at})
}

impl From<&Diagnosis> for Json {
    fn from(diagnosis: &Diagnosis) -> Self {
        let counts = if diagnosis.counts_cases { "cases" } else { "owners" };
        let fit = diagnosis.fit.as_ref().map(|fit| {
            let causes = fit.causes.iter().map(|cause| {
                let [before, after] = cause.values.map(|value| value.name);
                json!({"switch": cause.switch.name, "before": before, "after": after, "count": cause.count, "shortest": example(&cause.shortest)})
            });
            json!({
                "build": fit.build(),
                "before": fit.builds[0],
                "after": fit.builds[1],
                "counts": counts,
                "explained": fit.explained,
                "unexplained": fit.unexplained,
                "causes": causes.collect::<Vec<_>>(),
            })
        });
        let group = |group: &FaultGroup| {
            let owners = if group.is_of_statics { "static" } else { "live" };
            json!({
                "symptom": {"aspect": group.aspect.name(), "field": group.field, "owners": owners, "text": group.symptom},
                "behaviours": group.suspects.iter().map(|one| one.name()).collect::<Vec<_>>(),
                "tie": group.is_tie,
                counts: group.count,
                "agreeing_events": group.agreeing,
                "shortest": example(&group.shortest),
            })
        };
        Self { fit, groups: diagnosis.groups.iter().map(group).collect() }
    }
}
