//! One world under one rule set: the census, the containment test and the audit of its statics.

use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result};
use floodmark_physics::Rules;
use floodmark_physics::world::{Models, World};
use serde_json::{Map, Value as Json, json};

use super::census::{self, Census, Statistic, Value};
use super::containment::{Containment, Miss, OTHER_SCALES, Test, Unemitted};
use super::statics::StaticsAudit;
use super::{Selection, decimal};
use crate::diff::contract::{Contract, ContractResult};
use crate::diff::describe;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::support::text::{BOLD, DIM, GREEN, Point, RED, counted, grouped, listed, printable};

const MOST_FAILURES: usize = 10;
/// Of each test after the first.
const MOST_FURTHER_FAILURES: usize = 3;

pub struct Inspection {
    pub build: String,
    /// As `--models` spells them.
    pub models: String,
    pub census: Census,
    pub containment: Containment,
    pub statics: StaticsAudit,
    /// These are all Setups of the retail files, so the published figures apply.
    pub is_retail: bool,
    pub requires_containment: bool,
    /// `Some` once it is held to a contract.
    pub contract_result: Option<ContractResult>,
    pub errors: Vec<String>,
}

impl Inspection {
    /// Tests the `wanted` models at one scale.
    ///
    /// # Errors
    /// If the build is no rule set, or the world's Setups cannot be listed.
    pub fn of(
        world: &World,
        build: &Build,
        wanted: &Models,
        scale: f32,
        requires_containment: bool,
        audit: impl FnOnce(Rules) -> Result<StaticsAudit>,
    ) -> Result<Self> {
        let rules = build.rules().with_context(|| {
            format!(
                "{build} is no rule set, so it has no flood volumes to test; compare it with one by \
                 --before and --after"
            )
        })?;
        let Selection { models, errors } = Selection::new(world, wanted)?;
        let totals = census::portal_totals(world.archive()).ok();
        Ok(Self {
            build: build.to_string(),
            models: wanted.to_string(),
            census: Census::of(&models),
            containment: Containment::of(&models, &rules, scale),
            statics: audit(rules)?,
            is_retail: *wanted == Models::ALL && totals == Some(census::RETAIL_PORTAL),
            requires_containment,
            contract_result: None,
            errors,
        })
    }

    /// # Errors
    /// As [`Contract::figure_breaches`].
    pub fn hold_to(&mut self, contract: &Contract) -> Result<()> {
        let mut figures = self.census.figures();
        figures.insert("containment".to_owned(), self.containment_json(false));
        let breaches = contract.figure_breaches(&figures.into())?;
        let (contract, matched) = (contract.name.clone(), Vec::new());
        self.contract_result =
            Some(ContractResult { contract, matched, breaches, unlisted_breaches: 0 });
        Ok(())
    }

    /// Containment is required, and there was nothing to contain.
    pub fn is_of_nothing(&self) -> bool {
        self.requires_containment && !self.containment.is_of_something()
    }

    pub fn verdict(&self) -> Verdict {
        let is_broken = self.contract_result.as_ref().is_some_and(|one| !one.breaches.is_empty());
        Verdict::drift_if(is_broken || (self.requires_containment && !self.containment.holds()))
            .unjudged_if(!self.errors.is_empty() || self.is_of_nothing())
    }

    pub fn json(&self) -> Json {
        let census = self.census.all().filter_map(|statistic| {
            Some((statistic.key.to_owned(), statistic.published.as_ref()?.json()))
        });
        let mut document = json!({
            "verdict": self.verdict().name(),
            "build": self.build,
            "models": self.models,
            "containment": self.containment_json(true),
            "audit": self.statics.json(),
            "published": self.is_retail.then(|| json!({
                "census": census.collect::<Map<_, _>>(),
                "differing": self.differing().collect::<Vec<_>>(),
                "containment_failures": self.containment.published,
            })),
            "errors": self.errors,
        });
        self.census.figures().into_iter().for_each(|(name, table)| document[name] = table);
        document
    }

    /// With no `details` it has only the counts.
    fn containment_json(&self, details: bool) -> Json {
        let Containment { scale, live, other_scales, as_statics, emission, .. } = &self.containment;
        let miss = |miss: &Miss| {
            json!({
                "model": miss.model,
                "scale": decimal(miss.scale),
                "route": miss.route.name(),
                "part": miss.part,
                "vertex": miss.vertex.to_array().map(decimal),
                "metres": decimal(miss.metres),
            })
        };
        let unemitted = |one: &Unemitted| json!({"model": one.model, "parts": one.parts});
        let mut all = test_json(live, details.then_some(miss));
        all["scale"] = json!(decimal(*scale));
        all["other_scales"] = test_json(other_scales, details.then_some(miss));
        all["as_statics"] = test_json(as_statics, details.then_some(miss));
        all["emission"] = test_json(emission, details.then_some(unemitted));
        all
    }

    fn differing(&self) -> impl Iterator<Item = &'static str> {
        self.census.all().filter(|statistic| !statistic.agrees()).map(|statistic| statistic.key)
    }

    fn write_statistic(&self, f: &mut Formatter, statistic: &Statistic) -> fmt::Result {
        if let Value::Models(ids) = &statistic.value {
            return if ids.is_empty() {
                Ok(())
            } else {
                writeln!(f, "{:14}{}", "", statistic.value)
            };
        }
        write!(f, "{:>10}  ", statistic.value)?;
        if self.is_retail {
            let published = statistic.published.as_ref().map(Value::to_string).unwrap_or_default();
            let (style, mark) = if statistic.agrees() { (DIM, ' ') } else { (RED, '≠') };
            write!(f, "{style}{mark}{published:>10}{style:#}  ")?;
        }
        match statistic.class {
            Some(class) => {
                writeln!(f, "Setups {:44}{DIM}{}{DIM:#}", statistic.meaning, class.name())
            }
            None => writeln!(f, "{}", statistic.meaning),
        }
    }

    fn write_containment(&self, f: &mut Formatter) -> fmt::Result {
        let Containment { scale, live: Test { tested, failures }, published, .. } =
            &self.containment;
        let build = printable(&self.build);
        writeln!(f, "\n{BOLD}Containment{BOLD:#}   {build} at scale {scale}")?;
        write_worst(f, failures, MOST_FAILURES, miss_line)?;
        let setups = counted(*tested as u64, "Setup");
        if failures.is_empty() {
            write!(f, "{GREEN}0 failures{GREEN:#} of {setups} with BSP shapes.")?;
        } else {
            write!(
                f,
                "{RED}{}{RED:#} of {setups} with BSP shapes. A failure has solid geometry beyond \
                 what it floods with, so a mover may pass through it there.",
                counted(failures.len() as u64, "failure")
            )?;
        }
        match published.filter(|_| self.is_retail) {
            Some(published) => writeln!(f, " Published: {published}."),
            None => writeln!(f),
        }
    }

    fn write_further_tests(&self, f: &mut Formatter) -> fmt::Result {
        let Containment { other_scales, as_statics, emission, .. } = &self.containment;
        let at_scale = |miss: &Miss| format!("{}  scale {}", miss_line(miss), miss.scale);
        let [small, large] = OTHER_SCALES;
        write_test(f, &format!("At scales {small} and {large}"), other_scales, at_scale)?;
        write_test(f, "As statics", as_statics, at_scale)?;
        write_test(f, "A shape for each BSP part", emission, |Unemitted { model, parts }| {
            let parts = listed(&Vec::from_iter(parts.iter().map(ToString::to_string)), 3);
            format!("{}  has none for {parts}", describe::model(Some(*model), None))
        })
    }
}

impl Display for Inspection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{BOLD}Census{BOLD:#}   models: {}", self.models)?;
        if self.is_retail {
            writeln!(f, "{:>10}   {:>10}", "here", "published")?;
        }
        self.census.all().try_for_each(|statistic| self.write_statistic(f, statistic))?;
        match self.differing().count() {
            _ if !self.is_retail => {}
            0 => {
                writeln!(f, "{GREEN}These are the retail files, and every figure agrees.{GREEN:#}")?
            }
            _ => writeln!(
                f,
                "{RED}These are the retail files, but the figures marked ≠ differ.{RED:#} Please \
                 report that, with this output."
            )?,
        }
        self.census.sizes.fmt(f)?;
        self.write_containment(f)?;
        self.write_further_tests(f)?;
        self.statics.fmt(f)?;
        match self.errors.len() {
            0 => Ok(()),
            count => writeln!(f, "{RED}Incomplete: {}.{RED:#}", counted(count as u64, "error")),
        }
    }
}

fn test_json<T>(test: &Test<T>, failure: Option<impl Fn(&T) -> Json>) -> Json {
    let mut counts = json!({"tested": test.tested, "failures": test.failures.len()});
    if let Some(failure) = failure {
        counts["worst"] = test.failures.iter().map(failure).collect();
    }
    counts
}

fn miss_line(Miss { model, route, part, vertex, metres, .. }: &Miss) -> String {
    let model = describe::model(Some(*model), None);
    let vertex = Point((vertex * 1000.0).round() / 1000.0);
    format!("{model}  {metres:>7.3} m outside  {:13}  part {part} at {vertex}", route.name())
}

fn write_worst<T>(
    f: &mut Formatter,
    failures: &[T],
    most: usize,
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    failures.iter().take(most).try_for_each(|failure| writeln!(f, "  {}", line(failure)))?;
    if failures.len() > most {
        let rest = grouped((failures.len() - most) as u64);
        writeln!(f, "  {DIM}and {rest} more: see all with --format json{DIM:#}")?;
    }
    Ok(())
}

fn write_test<T>(
    f: &mut Formatter,
    title: &str,
    Test { tested, failures }: &Test<T>,
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    let style = if failures.is_empty() { GREEN } else { RED };
    let (count, all) =
        (counted(failures.len() as u64, "failure"), counted(*tested as u64, "Setup"));
    writeln!(f, "{title}: {style}{count}{style:#} of {all}.")?;
    write_worst(f, failures, MOST_FURTHER_FAILURES, line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_the_retail_files_published_figures_stand_beside_ours() {
        let rules = "acdream-4abd1b5e".parse().unwrap();
        let inspection = Inspection {
            build: "acdream-4abd1b5e".to_owned(),
            models: "all".to_owned(),
            census: Census::of(&[]),
            containment: Containment::of(&[], &rules, 1.0),
            statics: StaticsAudit::default(),
            is_retail: true,
            requires_containment: false,
            contract_result: None,
            errors: Vec::new(),
        };
        let (text, json) =
            (anstream::adapter::strip_str(&inspection.to_string()).to_string(), inspection.json());
        assert!(text.contains("0  ≠     5,935  Setups in all"), "{text}");
        assert!(text.contains("0            0  Setups whose BSP flag"), "{text}");
        assert!(text.contains("marked ≠ differ") && text.contains("Published: 412."), "{text}");
        assert!(
            text.contains("0 failures of 0 Setups with BSP shapes. Published: 412.\n"),
            "{text}"
        );
        assert_eq!(json["published"]["census"]["both"], 172);
        assert_eq!(json["published"]["differing"][0], "setups");
    }
}
