//! The census and the containment test of one world.

use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result};
use floodmark_physics::world::{Models, World};
use serde_json::{Map, Value as Json, json};

use super::Selection;
use super::census::{self, Census, Statistic, Value};
use super::containment::{Containment, Miss};
use crate::diff::describe;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::support::text::{BOLD, DIM, GREEN, Point, RED, counted, grouped, printable};

const MOST_FAILURES: usize = 10;

pub struct Audit {
    pub build: String,
    /// As `--models` spells them.
    pub models: String,
    pub census: Census,
    pub containment: Containment,
    /// These are all Setups of the retail files, so the published figures apply.
    pub is_retail: bool,
    pub requires_containment: bool,
    pub errors: Vec<String>,
}

impl Audit {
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
            is_retail: *wanted == Models::ALL && totals == Some(census::RETAIL_PORTAL),
            requires_containment,
            errors,
        })
    }

    /// Containment is required, and there was nothing to contain.
    pub fn is_of_nothing(&self) -> bool {
        self.requires_containment && self.containment.tested == 0
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::drift_if(self.requires_containment && !self.containment.failures.is_empty())
            .unjudged_if(!self.errors.is_empty() || self.is_of_nothing())
    }

    pub fn json(&self) -> Json {
        let values = |statistics: &[Statistic]| -> Map<_, _> {
            statistics
                .iter()
                .map(|statistic| (statistic.key.to_owned(), value(&statistic.value)))
                .collect()
        };
        let Containment { scale, tested, failures, published } = &self.containment;
        let miss = |miss: &Miss| {
            json!({
                "model": miss.model,
                "route": miss.route.name(),
                "part": miss.part,
                "vertex": miss.vertex.to_array().map(decimal),
                "metres": decimal(miss.metres),
            })
        };
        let census = self.census.all().filter_map(|statistic| {
            Some((statistic.key.to_owned(), value(statistic.published.as_ref()?)))
        });
        json!({
            "verdict": self.verdict().name(),
            "build": self.build,
            "models": self.models,
            "census": values(&self.census.statistics),
            "extremes": values(&self.census.extremes),
            "containment": {
                "scale": decimal(*scale),
                "tested": tested,
                "failures": failures.len(),
                "worst": failures.iter().map(miss).collect::<Vec<_>>(),
            },
            "published": self.is_retail.then(|| json!({
                "census": census.collect::<Map<_, _>>(),
                "differing": self.differing().collect::<Vec<_>>(),
                "containment_failures": published,
            })),
            "errors": self.errors,
        })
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
        let Containment { scale, tested, failures, published } = &self.containment;
        let build = printable(&self.build);
        writeln!(f, "\n{BOLD}Containment{BOLD:#}   {build} at scale {scale}")?;
        for Miss { model, route, part, vertex, metres } in failures.iter().take(MOST_FAILURES) {
            let model = describe::model(Some(*model), None);
            let vertex = Point((vertex * 1000.0).round() / 1000.0);
            writeln!(
                f,
                "  {model}  {metres:>7.3} m outside  {:13}  part {part} at {vertex}",
                route.name()
            )?;
        }
        if failures.len() > MOST_FAILURES {
            let rest = grouped((failures.len() - MOST_FAILURES) as u64);
            writeln!(f, "  {DIM}and {rest} more: see all with --format json{DIM:#}")?;
        }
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
}

impl Display for Audit {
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
        self.write_containment(f)?;
        match self.errors.len() {
            0 => Ok(()),
            count => writeln!(f, "{RED}Incomplete: {}.{RED:#}", counted(count as u64, "error")),
        }
    }
}

fn value(value: &Value) -> Json {
    match value {
        Value::Count(count) => json!(count),
        Value::Metres(metres) => json!(decimal(*metres)),
        Value::Model(id) => json!(id),
        Value::Models(ids) => json!(ids),
    }
}

/// The number that the shortest decimal of an `f32` spells: 0.1, not 0.10000000149.
fn decimal(number: f32) -> f64 {
    (number + 0.0).to_string().parse().expect("a float reads back")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_the_retail_files_published_figures_stand_beside_ours() {
        let rules = "acdream-4abd1b5e".parse().unwrap();
        let audit = Audit {
            build: "acdream-4abd1b5e".to_owned(),
            models: "all".to_owned(),
            census: Census::of(&[]),
            containment: Containment::of(&[], &rules, 1.0),
            is_retail: true,
            requires_containment: false,
            errors: Vec::new(),
        };
        let (text, json) =
            (anstream::adapter::strip_str(&audit.to_string()).to_string(), audit.json());
        assert!(text.contains("0  ≠     5,935  Setups in all"), "{text}");
        assert!(text.contains("0            0  Setups whose BSP flag"), "{text}");
        assert!(text.contains("marked ≠ differ") && text.contains("Published: 412."), "{text}");
        assert!(
            text.ends_with("0 failures of 0 Setups with BSP shapes. Published: 412.\n"),
            "{text}"
        );
        assert_eq!(json["published"]["census"]["both"], 172);
        assert_eq!(json["published"]["differing"][0], "setups");
    }
}
