//! The named rule sets, and how a build's name is read.

use floodmark_physics::Rules;
use floodmark_physics::rules::SWITCHES;

/// The switches on which the clients' sets differ, oldest first. A dash repeats the value to its left.
const TABLE: &str = "
    emission        additive     by-parts  -          -           by-flag
    flag            wire         -         -          -           -
    priority        cylinders    -         bsp        flag        -
    bsp-flood       spheres      -         -          boxes       -
    bounds-centre   dropped      -         kept       -           -
    cap             all          -         cylinders  -           -
    live-fallback   shapes       -         -          boxes       sorting-sphere
    static-fallback shapes       -         -          boxes       -
    flood-scale     scaled       -         -          -           authored
    static-spheres  cylinders    -         -          spheres     -
    degenerate      repaired     -         -          -           authored
    shapeless       unregistered -         -          -           flooded
    walk            acdream      -         -          -           retail
    pose            resting      -         -          selected    playing
    default-scale   static-x     -         -          -           all-z
    detail-level    live         -         -          never       always
    markers         dropped      -         -          solid-kept  kept
    outdoor-seed    clamped      -         -          -           looked-up
    hidden          suspended    -         -          listed      -
    after-step      reflood      -         -          -           carried
    query-dispatch  flag         -         -          -           -
    reach           part-origin  -         -          none        -";
const NAMES: [&str; 5] =
    ["acdream-0d62a5ff", "acdream-4abd1b5e", "acdream-b52967de", "openac", "retail"];

#[test]
fn the_clients_sets_have_their_published_values() {
    let rows: Vec<Vec<_>> =
        TABLE.trim().lines().map(|row| row.split_whitespace().collect()).collect();
    for (column, name) in (1..).zip(NAMES) {
        let rules: Rules = name.parse().unwrap();
        let (published, others): (Vec<_>, Vec<_>) =
            SWITCHES.iter().partition(|switch| rows.iter().any(|row| row[0] == switch.name));
        assert!(others.iter().all(|switch| switch.value(&rules) == switch.value(&Rules::RETAIL)));
        let actual = published.iter().map(|switch| (switch.name, switch.value(&rules).name));
        let expected =
            rows.iter().map(|row| (row[0], *row[..=column].iter().rfind(|v| **v != "-").unwrap()));
        assert_eq!(Vec::from_iter(actual), Vec::from_iter(expected), "{name}");
    }
}

#[test]
fn ace_has_its_published_values() {
    let published = "ace+flag=setup+detail-level=never+outdoor-anchor=every-part\
        +outdoor-extent=own-landblock+box-refit=seven-corners+building-entry=reversed\
        +scenery-tilt=world-y+normals=raw+footprint=first-edge+sphere-landing=any\
        +cylinder-contact=last-cell+steep-terrain=refused+object-order=newest-first\
        +step-cells=accumulated+step-pruning=visible+probe-save=shared+edge-slide=discarded\
        +flood-list=accumulated";
    assert_eq!(published.parse(), Ok(Rules::ACE));
    let is_a_clients = |name| TABLE.lines().any(|row| row.split_whitespace().next() == Some(name));
    let differing = Rules::ACE.differences(Rules::RETAIL).map(|switch| switch.name);
    assert_eq!(
        Vec::from_iter(differing.filter(|&name| is_a_clients(name))),
        ["flag", "detail-level"]
    );
}

#[test]
fn changes_apply_in_order_and_touch_nothing_else() {
    let rules: Rules = "retail+cap=all + reach=bounds-centre+cap=none".parse().unwrap();
    let changed = rules.differences(Rules::RETAIL).map(|s| (s.name, s.value(&rules).name));
    assert_eq!(Vec::from_iter(changed), [("cap", "none"), ("reach", "bounds-centre")]);
}

#[test]
fn an_unknown_name_is_refused_with_the_choices() {
    for (text, complaint) in [
        ("", "\"\" is not a rule set: choose from acdream-0d62a5ff"),
        ("retial", "\"retial\" is not a rule set"),
        ("retail+", "\"\" is not a switch"),
        ("retail+caps=all", "\"caps\" is not a switch: choose from emission, flag"),
        ("retail+cap", "is not a value of cap: choose from all, cylinders, none"),
        ("retail+cap=kept", "\"kept\" is not a value of cap"),
    ] {
        let error = text.parse::<Rules>().unwrap_err().to_string();
        assert!(error.contains(complaint), "{text}: {error}");
    }
}
