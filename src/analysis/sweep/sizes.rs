//! How large the primitives of a world's Setups are, as authored.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use floodmark_physics::id::ModelId;
use floodmark_physics::world::Setup;
use serde_json::{Value as Json, json};

use super::decimal;
use crate::support::text::{BOLD, DIM, grouped};

pub struct Sizes([Measure; 3]);

/// One length of every primitive of a kind.
struct Measure {
    key: &'static str,
    meaning: &'static str,
    /// With their Setups, ascending.
    metres: Vec<(f32, ModelId)>,
}

impl Sizes {
    pub fn of(models: &[Arc<Setup>]) -> Self {
        let measure = |key, meaning, lengths: fn(&Setup) -> Vec<f32>| {
            let of_one = |one: &Arc<Setup>| std::iter::zip(lengths(one), std::iter::repeat(one.id));
            let mut metres: Vec<_> = models.iter().flat_map(of_one).collect();
            metres.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            Measure { key, meaning, metres }
        };
        Self([
            measure("sphere_radius", "sphere radius", |setup| {
                setup.spheres.iter().map(|sphere| sphere.radius).collect()
            }),
            measure("cylinder_radius", "cylinder radius", |setup| {
                setup.cylinders.iter().map(|cylinder| cylinder.radius).collect()
            }),
            measure("cylinder_height", "cylinder height", |setup| {
                setup.cylinders.iter().map(|cylinder| cylinder.height).collect()
            }),
        ])
    }

    pub fn json(&self) -> Json {
        self.0.iter().map(|measure| (measure.key, measure.json())).collect()
    }
}

impl Measure {
    /// The least, the median, the 90th percentile by nearest rank, and the greatest.
    fn quantiles(&self) -> Option<[f32; 4]> {
        let (count, last) = (self.metres.len(), self.metres.len().checked_sub(1)?);
        let nth = |index: usize| self.metres[index].0;
        let median = nth(last / 2).midpoint(nth(count / 2));
        Some([nth(0), median, nth((9 * count).div_ceil(10) - 1), nth(last)])
    }

    /// Those with the least and the greatest. Of equals, the lowest id.
    fn extreme_setups(&self) -> [Option<ModelId>; 2] {
        let first_with = |extreme: Option<&(f32, ModelId)>| {
            self.metres.iter().find(|one| Some(one.0) == extreme.map(|at| at.0)).map(|one| one.1)
        };
        [self.metres.first(), self.metres.last()].map(first_with)
    }

    fn degenerate(&self) -> usize {
        self.metres.iter().filter(|one| one.0 <= 0.0).count()
    }

    fn json(&self) -> Json {
        let quantile = |index: usize| self.quantiles().map(|all| decimal(all[index]));
        let [least_setup, greatest_setup] = self.extreme_setups();
        json!({
            "count": self.metres.len(),
            "degenerate": self.degenerate(),
            "least": quantile(0),
            "median": quantile(1),
            "percentile_90": quantile(2),
            "greatest": quantile(3),
            "least_setup": least_setup,
            "greatest_setup": greatest_setup,
        })
    }
}

impl Display for Sizes {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "\n{BOLD}Sizes of primitives{BOLD:#}   in metres, as authored")?;
        let headings = ["count", "0 or less", "least", "median", "90%", "greatest"];
        let headings = headings.map(|heading| format!("{heading:>10}")).concat();
        writeln!(f, "{DIM}{:17}{headings}  least in    greatest in{DIM:#}", "")?;
        for measure in &self.0 {
            write!(f, "  {:15}{:>10}", measure.meaning, grouped(measure.metres.len() as u64))?;
            if let Some(quantiles) = measure.quantiles() {
                write!(f, "{:>10}", grouped(measure.degenerate() as u64))?;
                quantiles.iter().try_for_each(|metres| write!(f, "{metres:>10.3}"))?;
            }
            measure.extreme_setups().iter().flatten().try_for_each(|id| write!(f, "  {id}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
