//! What the differences of a group share, in a sentence.

use std::collections::BTreeMap;

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{OwnerKey, StaticKey};
use floodmark_physics::results::StepKind;

use crate::diff::{Aspect, ChangedOwner, Onset, PresenceChange};

pub const AT_OBSTACLE: &str = "Each meets a static that one side lacks, or does not list in that cell. Fix the statics first.";

/// The commonest aspect and field, and the sentence.
pub fn describe(
    onsets: &[Onset],
    owners: &[&ChangedOwner],
) -> (Aspect, Option<&'static str>, String) {
    let mut counts = BTreeMap::<_, usize>::new();
    onsets.iter().for_each(|onset| *counts.entry((onset.aspect, onset.field)).or_default() += 1);
    let (aspect, field) =
        counts.into_iter().max_by_key(|one| one.1).map_or((Aspect::Cells, None), |one| one.0);
    let alike: Vec<_> = onsets.iter().filter(|onset| onset.field == field).collect();
    let owner = noun(owners);
    let step = if alike.iter().all(|onset| onset.aspect == aspect) {
        aspect.name().trim_end_matches('s')
    } else {
        "step"
    };
    let said = match (aspect, field) {
        (Aspect::Presence, _) => format!("the {owner} is {}", whereabouts(owners)),
        (Aspect::Shapes, Some(field)) => format!("a shape of the {owner} has another {field}"),
        (Aspect::Shapes, None) => format!("the {owner} has other shapes"),
        (Aspect::Cells, class) => {
            let change = match class {
                Some("subset") => "loses cells",
                Some("superset") => "gains cells",
                Some("emptied") => "loses all its cells",
                _ => "has other cells",
            };
            let seam = if alike.iter().all(|onset| onset.is_across_seam) {
                ", all across a landblock border"
            } else {
                ""
            };
            format!("the {owner} {change}{seam}")
        }
        (_, Some("origin")) => format!(
            "the {step} ends {}",
            how_far(alike.iter().filter_map(|onset| onset.offset).collect())
        ),
        (_, Some(field)) => format!("the {step} differs in `{field}`"),
        (_, None) => "the moves differ".to_owned(),
    };
    let lead = if alike.len() < onsets.len() { "Most often, " } else { "" };
    let mut sentence = format!("{lead}{said}.");
    sentence[..1].make_ascii_uppercase();
    (aspect, field, sentence)
}

pub fn unreported(kind: StepKind) -> String {
    let noun = kind.noun();
    format!("Each follows a {noun}, which one side does not report. Have it report {noun}s first.")
}

fn noun(owners: &[&ChangedOwner]) -> &'static str {
    let is_scenery =
        |one: &&ChangedOwner| matches!(one.owner, OwnerKey::Static(_, StaticKey::Scenery { .. }));
    if owners.iter().all(is_scenery) {
        "scenery"
    } else if owners.iter().any(|one| one.owner.is_live()) {
        "object"
    } else {
        "static"
    }
}

fn whereabouts(owners: &[&ChangedOwner]) -> &'static str {
    let all = |is: fn(PresenceChange) -> bool| owners.iter().filter_map(|one| one.presence).all(is);
    if all(|change| !change.after.present) {
        "missing from the second side"
    } else if all(|change| !change.before.present) {
        "missing from the first side"
    } else {
        "absent on one side, or elsewhere"
    }
}

/// `0.31 to 0.60 m lower`
fn how_far(offsets: Vec<Vec3>) -> String {
    let lengths = || offsets.iter().map(|offset| offset.length());
    let [least, most] = [lengths().reduce(f32::min), lengths().reduce(f32::max)]
        .map(|one| format!("{:.3}", one.unwrap_or(0.0)));
    let all_go = |up: f32| offsets.iter().all(|offset| offset.z * up > offset.length() * 0.7);
    let way = match (all_go(1.0), all_go(-1.0)) {
        (true, _) => "higher",
        (_, true) => "lower",
        _ => "away",
    };
    if least == most { format!("{most} m {way}") } else { format!("{least} to {most} m {way}") }
}
