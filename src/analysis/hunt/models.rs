//! The Setups that cases are made of. Each kind is chosen as often as another, however rare it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{FirstLevel, Setup, World};
use rayon::prelude::*;

use super::dice::Dice;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Any,
    /// It has a body, and a height that it steps.
    Walker,
    Spheres,
    Cylinders,
    Tree,
    Animated,
}

pub struct Models {
    /// For each role, the Setups of each kind.
    roles: BTreeMap<Role, Vec<Vec<Arc<Setup>>>>,
    human: Option<Arc<Setup>>,
}

fn roles(setup: &Setup) -> impl Iterator<Item = Role> + use<> {
    let (has_tree, has_cylinders, has_spheres) =
        (setup.has_bsp_part(), !setup.cylinders.is_empty(), !setup.spheres.is_empty());
    let roles = [
        (Role::Any, true),
        (Role::Walker, has_spheres && setup.step_up.max(setup.step_down) > 0.0),
        (Role::Spheres, has_spheres && !has_cylinders && !has_tree),
        (Role::Cylinders, has_cylinders && !has_tree),
        (Role::Tree, has_tree),
        (Role::Animated, setup.default_motion_table.is_some() || setup.default_animation.is_some()),
    ];
    roles.into_iter().filter_map(|(role, has_it)| has_it.then_some(role))
}

/// Setups of one kind take the same branches.
fn kind(setup: &Setup) -> impl Ord + use<> {
    let parts = || setup.parts.iter().flatten();
    let foot = setup.spheres.first().map_or(0.0, |foot| foot.radius);
    let is_off_axis = setup
        .spheres
        .iter()
        .map(|one| one.centre)
        .chain(setup.cylinders.iter().map(|one| one.base));
    let counts =
        [setup.spheres.len().min(3), setup.cylinders.len().min(2), setup.parts.len().min(2)];
    let traits = [
        setup.has_bsp_part(),
        setup.turns_freely,
        setup.cylinders.len() > 10,
        setup.placements.len() > 1,
        foot < 0.125,
        setup.step_down > 2.0 * foot,
        is_off_axis.into_iter().any(|origin| origin.with_z(0.0).length() > 0.05),
        setup.default_scales.iter().any(|scale| scale.z != 1.0),
        parts().any(|part| part.faces_camera),
        parts().any(|part| !matches!(part.first_level, FirstLevel::Same)),
    ];
    (counts, traits, setup.default_motion_table.is_some(), setup.default_animation.is_some())
}

impl Models {
    /// Also says why other Setups could not be read.
    pub fn of(world: &World) -> Result<(Self, Vec<String>)> {
        let setups: Vec<_> =
            world.setup_ids()?.into_par_iter().map(|id| (id, world.model(id))).collect();
        let (mut kinds, mut errors) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (id, setup) in setups {
            match setup {
                Ok(Some(setup)) => roles(&setup).for_each(|role| {
                    kinds.entry((role, kind(&setup))).or_default().push(setup.clone())
                }),
                Ok(None) => {}
                Err(error) => errors.push(format!("left out setup {id}: {error:#}")),
            }
        }
        let mut roles = BTreeMap::<_, Vec<_>>::new();
        kinds
            .into_iter()
            .for_each(|((role, _), setups)| roles.entry(role).or_default().push(setups));
        Ok((Self { roles, human: world.model(ModelId::HUMAN).ok().flatten() }, errors))
    }

    /// `None` if the world has no Setup for the role.
    pub fn pick(&self, role: Role, dice: &mut Dice) -> Option<&Arc<Setup>> {
        if role == Role::Walker && self.human.is_some() && dice.percent(45) {
            return self.human.as_ref();
        }
        let kind = dice.pick(self.roles.get(&role)?)?;
        dice.pick(kind)
    }
}
