//! Classes of model by what they are made of: what the census counts, and what `--list`, `--models`
//! and contracts name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{GfxObj, Setup, World};
use crate::dat::Result;
use crate::event::PartSwap;
use crate::geometry::Sphere;
use crate::id::ModelId;

/// What a model has to collide with. Parts are taken as named, whatever their degrade tables say.
#[derive(Debug, Clone, PartialEq)]
pub struct Makeup {
    pub cylspheres: usize,
    pub spheres: usize,
    /// Each part that has a physics BSP, with that tree's bounding sphere.
    pub bsp_parts: Vec<(ModelId, Sphere)>,
    has_sorting_sphere: bool,
    claims_bsp: bool,
}

impl Makeup {
    pub fn of(model: &Setup, swaps: &[(u32, Arc<GfxObj>)]) -> Self {
        let bsp_part =
            |(_, gfx_obj): (_, &GfxObj)| Some((gfx_obj.id, gfx_obj.tree.as_ref()?.bounds()));
        Self {
            cylspheres: model.cylinders.len(),
            spheres: model.spheres.len(),
            bsp_parts: model.parts_after(swaps).filter_map(bsp_part).collect(),
            has_sorting_sphere: model.sorting_sphere.radius != 0.0,
            claims_bsp: model.claims_bsp,
        }
    }

    /// How many BSP parts have their bounding sphere centred over half its radius from their origin.
    pub fn off_centre_parts(&self) -> usize {
        self.bsp_parts.iter().filter(|(_, root)| root.centre.length() > root.radius / 2.0).count()
    }
}

macro_rules! classes {
    ($($variant:ident $name:literal $meaning:literal,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Class { $(#[doc = $meaning] $variant),+ }

        impl Class {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            /// Follows the word "Setups".
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),+ }
            }
        }
    };
}

classes! {
    All "all" "in all",
    WithCylsphere "with-cylsphere" "with cylspheres",
    SphereOnly "sphere-only" "with spheres and no cylsphere",
    NoPrimitive "no-primitive" "with neither",
    WithBspPart "with-bsp-part" "with a BSP part",
    PrimitiveAndBsp "primitive-and-bsp" "with a primitive and a BSP part",
    CylsphereAndBsp "cylsphere-and-bsp" "with cylspheres and a BSP part",
    SphereAndBsp "sphere-and-bsp" "with spheres, no cylsphere and a BSP part",
    BspOnly "bsp-only" "with a BSP part and no primitive",
    PrimitiveOnly "primitive-only" "with a primitive and no BSP part",
    Nothing "nothing" "with no shapes at all",
    OverTenBspParts "over-10-bsp-parts" "with more than 10 BSP parts",
    OffCentre "off-centre" "with an off-centre BSP part",
    SortingSphere "sorting-sphere" "with a sorting sphere of some radius",
    FlagDisagreement "flag-disagreement" "whose BSP flag disagrees with their parts",
}

impl Class {
    pub fn holds(self, makeup: &Makeup) -> bool {
        let cylsphere = makeup.cylspheres > 0;
        let sphere = makeup.spheres > 0 && !cylsphere;
        let (primitive, bsp) = (cylsphere || sphere, !makeup.bsp_parts.is_empty());
        match self {
            Self::All => true,
            Self::WithCylsphere => cylsphere,
            Self::SphereOnly => sphere,
            Self::NoPrimitive => !primitive,
            Self::WithBspPart => bsp,
            Self::PrimitiveAndBsp => primitive && bsp,
            Self::CylsphereAndBsp => cylsphere && bsp,
            Self::SphereAndBsp => sphere && bsp,
            Self::BspOnly => bsp && !primitive,
            Self::PrimitiveOnly => primitive && !bsp,
            Self::Nothing => !primitive && !bsp,
            Self::OverTenBspParts => makeup.bsp_parts.len() > 10,
            Self::OffCentre => makeup.off_centre_parts() > 0,
            Self::SortingSphere => makeup.has_sorting_sphere,
            Self::FlagDisagreement => makeup.claims_bsp != bsp,
        }
    }
}

impl FromStr for Class {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|class| class.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|class| class.name()).collect();
            format!("{text:?} is not a class of models: choose from {}", names.join(", "))
        })
    }
}

/// Some models, as a user names them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Models {
    Class(Class),
    Ids(Vec<ModelId>),
}

impl Models {
    pub const ALL: Self = Self::Class(Class::All);

    /// # Errors
    /// If there is no id, or one that no model can have.
    pub fn of_ids(ids: Vec<ModelId>) -> Result<Self, String> {
        match ids.iter().find(|id| !id.is_setup() && !id.is_gfx_obj()) {
            Some(id) => Err(format!("{id} is neither a Setup (0x02……) nor a GfxObj (0x01……)")),
            None if ids.is_empty() => Err("the list is empty; name a model, or a class".to_owned()),
            None => Ok(Self::Ids(ids)),
        }
    }

    /// Whether a model is among them, where that can be told without a world.
    pub fn names(&self, model: ModelId) -> Option<bool> {
        match self {
            Self::Ids(ids) => Some(ids.contains(&model)),
            Self::Class(class) => (*class == Class::All).then_some(true),
        }
    }

    pub fn needs_world(&self) -> bool {
        self.names(ModelId::HUMAN).is_none()
    }

    /// Whether a model with these parts swapped in is among them. One that the world lacks is of
    /// no class but `all`.
    ///
    /// # Errors
    /// If a record is damaged.
    pub fn include(&self, world: &World, model: ModelId, parts: &[PartSwap]) -> Result<bool> {
        match (self, self.names(model)) {
            (Self::Class(class), None) => {
                let swaps = world.swaps(parts)?;
                Ok(world.model(model)?.is_some_and(|own| class.holds(&Makeup::of(&own, &swaps))))
            }
            (_, named) => Ok(named == Some(true)),
        }
    }
}

impl FromStr for Models {
    type Err = String;

    /// A class, or ids with commas between them.
    fn from_str(text: &str) -> Result<Self, String> {
        if !text.trim().starts_with(|first: char| first.is_ascii_digit()) {
            return text.parse().map(Self::Class);
        }
        let ids = text.split(',').map(|id| id.trim().parse::<ModelId>());
        Self::of_ids(ids.collect::<Result<_, _>>().map_err(|error| error.to_string())?)
    }
}

impl fmt::Display for Models {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Class(class) => f.write_str(class.name()),
            Self::Ids(ids) => {
                f.write_str(&ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}
