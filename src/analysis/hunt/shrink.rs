//! Smaller cases to try in place of one that differs. An engine is slow to start, so each step
//! offers all its candidates at once.

use floodmark_physics::behaviour::Behaviours;

use super::case::Case;
use super::details::{self, Detail};
use super::reference::Reference;

/// Each way to leave out some events and loads, and keep the last event.
pub fn with_fewer_events(case: &Case) -> Vec<Case> {
    let Some((last, earlier)) = case.events.split_last() else { return Vec::new() };
    // Only a case that has had its despawns added is longer.
    let (fixed, free) = earlier.split_at(earlier.len().saturating_sub(super::case::MOST_EVENTS));
    let subset = |mask: u32| {
        let kept =
            free.iter().enumerate().filter(|(index, _)| mask >> index & 1 != 0).map(|kept| kept.1);
        case.with(fixed.iter().chain(kept).chain([last]).cloned().collect())
    };
    let without_load = |id| {
        let mut lighter = Case { loads_are_exact: true, ..case.clone() };
        lighter.loads.remove(id);
        lighter
    };
    let lighter = case.loads.iter().filter(|_| case.loads.len() > 1).map(without_load);
    (0..1 << free.len()).map(subset).chain(lighter).collect()
}

/// The case without each detail in turn.
pub fn with_one_detail_less(case: &Case, reference: &Reference) -> Vec<((usize, Detail), Case)> {
    let without = |detail| (detail, details::without(case, &[detail], reference.world));
    details::of(case, reference.world).into_iter().map(without).collect()
}

/// Ways to do without several of the details that are each not needed.
pub fn without_several(
    case: &Case,
    needless: &[(usize, Detail)],
    reference: &Reference,
) -> Vec<Case> {
    let without = |details: &[_]| details::without(case, details, reference.world);
    let but_one = (0..needless.len())
        .map(|kept| without(&[&needless[..kept], &needless[kept + 1..]].concat()));
    let first_few = (0..=needless.len()).map(|count| without(&needless[..count]));
    let fields: Vec<_> =
        needless.iter().copied().filter(|one| !matches!(one.1, Detail::Decimals(_))).collect();
    let alike = [needless, &fields].map(|details| plainest_alike(case, details, reference));
    first_few.chain(but_one).chain([without(&fields)]).chain(alike).collect()
}

/// Drops each of these details, if the last event then still uses the same behaviours.
fn plainest_alike(case: &Case, details: &[(usize, Detail)], reference: &Reference) -> Case {
    let last_used =
        |case: &Case| -> Option<Behaviours> { Some(reference.play(case)?.moments.last()?.used) };
    let used = last_used(case);
    details.iter().fold(case.clone(), |case, &detail| {
        let plainer = details::without(&case, &[detail], reference.world);
        if used.is_some() && last_used(&plainer) == used { plainer } else { case }
    })
}

/// For a case that ends an engine's run at some event: those that can be played, the smallest first.
pub fn for_failure(case: &Case, reference: &Reference) -> Vec<Case> {
    let beginnings = (1..=case.events.len()).map(|count| case.with(case.events[..count].to_vec()));
    let mut cases: Vec<_> = beginnings.flat_map(|case| with_fewer_events(&case)).collect();
    cases.retain(|case| {
        case.events.len() <= super::case::MOST_EVENTS && reference.play(case).is_some()
    });
    let plainer =
        |case: &Case| plainest_alike(case, &details::of(case, reference.world), reference);
    cases.extend(cases.iter().map(plainer).collect::<Vec<_>>());
    cases.sort_by_cached_key(Case::size);
    cases.dedup();
    cases
}
