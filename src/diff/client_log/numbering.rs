//! From the numbers that acdream gives listed objects to their keys.
//!
//! An id is a digit for the kind, four for the landblock, and three that count the kind's objects.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::dat::LandBlockInfo;
use floodmark_physics::id::{LandblockId, ModelId, OwnerKey, StaticKey};
use floodmark_physics::world::{GfxObj, Setup, World};

use crate::observation::registrations::{LoggedRegistrations, Registration};

const CELL_OBJECT: u32 = 0x4;
pub(super) const SCENERY: u32 = 0x8;
const LANDBLOCK_OBJECT: u32 = 0xC;

/// The objects that take a number, in order.
type Numbering = Vec<(StaticKey, ModelId)>;

fn printed_id(key: OwnerKey) -> u32 {
    if let OwnerKey::Static(_, StaticKey::Printed(id)) = key { id } else { 0 }
}

pub(super) fn kind_of(key: OwnerKey) -> u32 {
    printed_id(key) >> 28
}

/// Each printed static that is not scenery, under its key. One that the data does not list keeps
/// its printed id.
pub(super) fn keys_of_listed_objects<'c>(
    registrations: &'c LoggedRegistrations,
    world: &World,
) -> Result<Vec<(OwnerKey, &'c Registration)>> {
    let all: Vec<_> = registrations.statics.iter().map(|(&key, printed)| (key, printed)).collect();
    let group = |key: OwnerKey| (key.landblock(), kind_of(key));
    let mut keyed = Vec::new();
    for printed in all.chunk_by(|one, next| group(one.0) == group(next.0)) {
        let (Some(landblock), kind) = group(printed[0].0) else { continue };
        if kind == SCENERY || world.landblock(landblock)?.is_none() {
            continue;
        }
        let numberings = numberings(world, landblock, kind)?;
        let keys = (numberings.iter().find_map(|numbering| by_number(printed, numbering)))
            .unwrap_or_else(|| by_order(printed, numberings.last().map_or(&[], Vec::as_slice)));
        keyed.extend(keys.into_iter().zip(printed).map(|(key, &(own, registered))| {
            (key.map_or(own, |key| OwnerKey::Static(landblock, key)), registered)
        }));
    }
    Ok(keyed)
}

/// `None` unless every number leads to an object of the printed model.
fn by_number(
    printed: &[(OwnerKey, &Registration)],
    numbering: &Numbering,
) -> Option<Vec<Option<StaticKey>>> {
    let key = |&(own, registered): &(OwnerKey, &Registration)| {
        let &(key, model) = numbering.get(printed_id(own) as usize & 0xFFF)?;
        (registered.model == Some(model)).then_some(Some(key))
    };
    printed.iter().map(key).collect()
}

/// However a client counts, the objects of one model keep their order.
fn by_order(
    printed: &[(OwnerKey, &Registration)],
    objects: &[(StaticKey, ModelId)],
) -> Vec<Option<StaticKey>> {
    let mut left = BTreeMap::<_, Vec<_>>::new();
    objects.iter().rev().for_each(|&(key, model)| left.entry(Some(model)).or_default().push(key));
    printed.iter().map(|(_, registered)| left.get_mut(&registered.model)?.pop()).collect()
}

/// The ways in which clients have counted one kind of object. The last leaves none out.
fn numberings(world: &World, landblock: LandblockId, kind: u32) -> Result<Vec<Numbering>> {
    if kind == LANDBLOCK_OBJECT {
        let info = world.archive().get::<LandBlockInfo>(landblock.info_record())?;
        let objects = (0..).zip(info.iter().flat_map(|info| &info.objects));
        let numbered = objects.filter(|(_, one)| one.model.is_setup() || one.model.is_gfx_obj());
        let keyed = numbered.map(|(index, one)| (StaticKey::LandblockObject { index }, one.model));
        return Ok(vec![keyed.collect()]);
    }
    let Some(block) = world.landblock(landblock)?.filter(|_| kind == CELL_OBJECT) else {
        return Ok(Vec::new());
    };
    // Clients drop editor markers, and give no number to an object of which nothing is left.
    fn keeps_a_part(model: &Setup, keeps: fn(&GfxObj) -> bool) -> bool {
        model.has_light || model.parts.iter().flatten().any(|part| keeps(part))
    }
    let rules: [fn(&Setup) -> bool; 3] = [
        |model| {
            model.has_script || keeps_a_part(model, |part| !part.is_marker || part.tree.is_some())
        },
        |model| keeps_a_part(model, |part| !part.is_marker),
        |_| true,
    ];
    let objects =
        || block.statics.iter().filter(|one| matches!(one.key, StaticKey::CellObject { .. }));
    let kept = |is_kept: fn(&Setup) -> bool| {
        objects().filter(|one| is_kept(&one.model)).map(|one| (one.key, one.model.id)).collect()
    };
    Ok(rules.map(kept).into())
}
