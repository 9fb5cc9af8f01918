//! The table of switches: for a terminal, as the page of the docs, and where two rule sets differ.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::rules::{Rules, SWITCHES, Switch, Value};

use crate::support::text::{BOLD, DIM, columns, grouped, printable};

const FAULT: &str = "A fault is a value that no named rule set has.";

const PAGE_HEAD: &str = "\
# Rule sets

<!-- Generated: floodmark rules --format markdown > docs/rules.md -->

A rule set is a value for each switch, and the physics has one code path that reads them. Any combination is defined:
`retail+flood-scale=scaled+cap=none` is a build. `floodmark rules` prints these tables, and `floodmark rules A B` where two
rule sets differ.

[The glossary](glossary.md#what-each-rule-set-imitates) says which program and commit each rule set imitates. Only `ace` departs
from retail in how it resolves moves, placements and ticks, and [the physics core](physics.md#ace) says how closely it matches ACE.

## Divergences from retail

A value in bold differs from retail's.
";

pub struct Table;

impl Display for Table {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let row = |label: &str, cells: [&str; Rules::SETS.len()]| columns(label, &cells, [19, 18]);
        writeln!(f, "{BOLD}{}{BOLD:#}", row("switch", Rules::SETS.map(|(name, _)| name)))?;
        for switch in SWITCHES {
            let values = Rules::SETS.map(|(_, rules)| switch.value(&rules).name);
            writeln!(f, "{}", row(switch.name, values))?;
        }
        for switch in SWITCHES {
            writeln!(f, "\n{BOLD}{}{BOLD:#}: {}", switch.name, switch.meaning)?;
            for value in switch.values {
                writeln!(f, "  {:18}{}", value.name, meaning(switch, value))?;
            }
        }
        writeln!(f, "\n{FAULT} Any value makes a build: --build retail+cap=none")
    }
}

/// The whole of `docs/rules.md`.
pub struct Page;

impl Display for Page {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let names = Rules::SETS.map(|(name, _)| format!("`{name}`"));
        writeln!(f, "{PAGE_HEAD}\n| Switch | {} |", names.join(" | "))?;
        writeln!(f, "|---|{}", "---|".repeat(names.len()))?;
        for switch in SWITCHES {
            let cells = Rules::SETS.map(|(_, rules)| match switch.value(&rules) {
                value if value == switch.value(&Rules::RETAIL) => value.name.to_owned(),
                value => format!("**{}**", value.name),
            });
            writeln!(f, "| `{}` | {} |", switch.name, cells.join(" | "))?;
        }
        writeln!(f, "\n## Switches\n\n{FAULT}\n\n| Switch | Value | Meaning |\n|---|---|---|")?;
        for switch in SWITCHES {
            writeln!(f, "| `{}` | | **{}** |", switch.name, switch.meaning)?;
            for value in switch.values {
                writeln!(f, "| | {} | {} |", value.name, meaning(switch, value))?;
            }
        }
        Ok(())
    }
}

/// Two rule sets, each with its name.
pub struct Differences(pub [(String, Rules); 2]);

impl Display for Differences {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [(first, before), (second, after)] = &self.0;
        let switches: Vec<_> = before.differences(*after).collect();
        write!(f, "{BOLD}{} → {}{BOLD:#}   ", printable(first), printable(second))?;
        match switches.len() {
            0 => writeln!(f, "no switch differs")?,
            1 => writeln!(f, "1 switch differs")?,
            count => writeln!(f, "{} switches differ", grouped(count as u64))?,
        }
        for switch in switches {
            let [old, new] = [before, after].map(|rules| switch.value(rules));
            writeln!(f, "\n{BOLD}{}{BOLD:#}: {} → {}", switch.name, old.name, new.name)?;
            writeln!(f, "  {DIM}{}{DIM:#}", switch.meaning)?;
            writeln!(f, "  − {}\n  + {}", meaning(switch, old), meaning(switch, new))?;
        }
        Ok(())
    }
}

fn meaning(switch: &Switch, value: &Value) -> String {
    let is_used = Rules::SETS.iter().any(|(_, rules)| switch.value(rules) == value);
    format!("{}{}", value.meaning, if is_used { "" } else { " (fault)" })
}
