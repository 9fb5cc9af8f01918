//! Counts of what a world's Setups are made of, and those published for the retail files.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::dat::{Archive, File};
use floodmark_physics::geometry::Sphere;
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{Class, Makeup, Setup};
use serde_json::{Map, Value as Json, json};

use super::decimal;
use super::sizes::Sizes;
use crate::support::text::{grouped, listed};

/// How many records the last retail portal file has, the sum of their ids, and that of their sizes.
pub const RETAIL_PORTAL: [u64; 3] = [79_694, 12_954_366_271_963, 852_004_981];

pub struct Census {
    pub statistics: Vec<Statistic>,
    /// Extremes, and counts of distinct GfxObjs.
    pub extremes: Vec<Statistic>,
    pub(super) sizes: Sizes,
}

pub struct Statistic {
    pub key: &'static str,
    pub meaning: &'static str,
    /// The class whose Setups it counts.
    pub class: Option<Class>,
    pub value: Value,
    /// For all Setups of the last retail files, from the tests of acdream and OpenAC.
    pub published: Option<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Count(usize),
    Metres(f32),
    Model(Option<ModelId>),
    Models(Vec<ModelId>),
}

impl Value {
    pub fn json(&self) -> Json {
        match self {
            Self::Count(count) => json!(count),
            Self::Metres(metres) => json!(decimal(*metres)),
            Self::Model(id) => json!(id),
            Self::Models(ids) => json!(ids),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self {
            Self::Count(count) => grouped(*count as u64),
            Self::Metres(metres) => format!("{metres:.3} m"),
            Self::Model(Some(id)) => id.to_string(),
            Self::Models(ids) if !ids.is_empty() => {
                listed(&ids.iter().map(ToString::to_string).collect::<Vec<_>>(), 3)
            }
            Self::Model(_) | Self::Models(_) => "none".to_owned(),
        })
    }
}

impl Statistic {
    fn new(key: &'static str, meaning: &'static str, value: Value, published: Value) -> Self {
        Self { key, meaning, class: None, value, published: Some(published) }
    }

    fn count(key: &'static str, meaning: &'static str, count: usize, published: usize) -> Self {
        Self::new(key, meaning, Value::Count(count), Value::Count(published))
    }

    /// Whether it is the published figure, to as many digits as that has.
    pub fn agrees(&self) -> bool {
        self.published.as_ref().is_none_or(|other| other.to_string() == self.value.to_string())
    }
}

/// Each model's id and makeup, ascending.
struct Makeups(Vec<(ModelId, Makeup)>);

impl Makeups {
    fn members(&self, class: Class) -> Vec<ModelId> {
        self.0.iter().filter(|(_, makeup)| class.holds(makeup)).map(|(id, _)| *id).collect()
    }

    fn class(&self, key: &'static str, class: Class, published: usize) -> Statistic {
        let count = self.members(class).len();
        Statistic { class: Some(class), ..Statistic::count(key, class.meaning(), count, published) }
    }

    fn each(&self, count: fn(&Makeup) -> usize) -> impl Iterator<Item = usize> {
        self.0.iter().map(move |(_, makeup)| count(makeup))
    }

    fn statistics(&self) -> Vec<Statistic> {
        let parts = || self.each(|makeup| makeup.bsp_parts.len());
        let most = parts().max().unwrap_or(0);
        let deepest = parts().position(|count| count == most && most > 0).map(|n| self.0[n].0);
        let off_centre = self.each(Makeup::off_centre_parts).sum();
        vec![
            self.class("setups", Class::All, 5935),
            self.class("with_cylsphere", Class::WithCylsphere, 678),
            self.class("sphere_only", Class::SphereOnly, 3605),
            self.class("no_primitive", Class::NoPrimitive, 1652),
            self.class("with_bsp_part", Class::WithBspPart, 530),
            self.class("both", Class::PrimitiveAndBsp, 172),
            self.class("both_cylsphere", Class::CylsphereAndBsp, 73),
            self.class("both_sphere", Class::SphereAndBsp, 99),
            // These two follow from the other published figures.
            self.class("bsp_only", Class::BspOnly, 530 - 172),
            self.class("primitive_only", Class::PrimitiveOnly, 678 + 3605 - 172),
            self.class("nothing", Class::Nothing, 1294),
            self.class("over_10_bsp_parts", Class::OverTenBspParts, 7),
            self.class("nonzero_sorting_spheres", Class::SortingSphere, 4154),
            self.class("bsp_flag_disagreements", Class::FlagDisagreement, 0),
            Statistic::new(
                "bsp_flag_disagreement_setups",
                "Setups whose flag disagrees",
                Value::Models(self.members(Class::FlagDisagreement)),
                Value::Models(Vec::new()),
            ),
            Statistic::count("bsp_parts", "BSP parts", parts().sum(), 973),
            Statistic::count(
                "off_centre_parts",
                "of them off-centre by over half the radius",
                off_centre,
                376,
            ),
            Statistic::count("deepest_bsp_parts", "most BSP parts on one Setup", most, 49),
            Statistic::new(
                "deepest_bsp_setup",
                "that Setup",
                Value::Model(deepest),
                Value::Model(Some(ModelId(0x0200_1A91))),
            ),
        ]
    }

    fn extremes(&self) -> Vec<Statistic> {
        let most = |count| self.each(count).max().unwrap_or(0);
        let (cylspheres, spheres) = (most(|one| one.cylspheres), most(|one| one.spheres));
        let roots: BTreeMap<ModelId, Sphere> =
            self.0.iter().flat_map(|(_, makeup)| makeup.bsp_parts.iter().copied()).collect();
        let offset = |root: &Sphere| root.centre.length();
        let beyond = |metres| roots.values().filter(|root| offset(root) > metres).count();
        let farthest = roots.iter().rev().max_by(|a, b| offset(a.1).total_cmp(&offset(b.1)));
        let root = farthest.map(|(_, root)| *root).unwrap_or_default();
        let metres = |key, meaning, metres, published| {
            Statistic::new(key, meaning, Value::Metres(metres), Value::Metres(published))
        };
        vec![
            Statistic {
                published: None,
                ..self.class("with_off_centre_part", Class::OffCentre, 0)
            },
            Statistic::count("most_cylspheres", "most cylspheres on one Setup", cylspheres, 7),
            Statistic::count("most_spheres", "most spheres on one Setup", spheres, 5),
            Statistic::count("bsp_gfx_objs", "distinct GfxObjs among BSP parts", roots.len(), 477),
            Statistic::count(
                "offset_over_2_5_m",
                "of them off-centre by over 2.5 m",
                beyond(2.5),
                118,
            ),
            Statistic::count("offset_over_5_m", "of them off-centre by over 5 m", beyond(5.0), 46),
            metres("largest_offset", "largest offset of a root's centre", offset(&root), 20.762),
            Statistic::new(
                "largest_offset_gfx_obj",
                "that GfxObj",
                Value::Model(farthest.map(|(id, _)| *id)),
                Value::Model(Some(ModelId(0x0100_36DD))),
            ),
            metres("largest_offset_radius", "its radius", root.radius, 27.708),
        ]
    }
}

impl Census {
    /// `models` is ascending. Of equal extremes, the lowest id is named.
    pub fn of(models: &[Arc<Setup>]) -> Self {
        let makeups = Makeups(models.iter().map(|one| (one.id, Makeup::of(one, &[]))).collect());
        Self {
            statistics: makeups.statistics(),
            extremes: makeups.extremes(),
            sizes: Sizes::of(models),
        }
    }

    /// Its three tables, as JSON and contracts name them.
    pub fn figures(&self) -> Map<String, Json> {
        let values =
            |all: &[Statistic]| all.iter().map(|one| (one.key, one.value.json())).collect();
        let tables = [
            ("census", values(&self.statistics)),
            ("extremes", values(&self.extremes)),
            ("sizes", self.sizes.json()),
        ];
        tables.into_iter().map(|(name, table)| (name.to_owned(), table)).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Statistic> {
        self.statistics.iter().chain(&self.extremes)
    }
}

/// What to hold against [`RETAIL_PORTAL`]. An iteration would not do: edited and synthetic files
/// carry retail's.
///
/// # Errors
/// If the portal file's directory is damaged.
pub fn portal_totals(archive: &Archive) -> Result<[u64; 3]> {
    let entries = archive.container(File::Portal).entries(0..=u32::MAX)?;
    Ok(entries.iter().fold([0; 3], |[count, ids, sizes], entry| {
        [count + 1, ids + u64::from(entry.id), sizes + u64::from(entry.size)]
    }))
}
