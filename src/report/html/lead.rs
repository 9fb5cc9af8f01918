//! The sections that lead a report's page: the score, the contract, the causes, the groups and the
//! effects. Each counts all the distinct changes, whether or not the table has room for them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use floodmark_physics::Rules;
use floodmark_physics::rules::{Switch, Value};

use super::effect::Effect;
use super::page::{Filter, Item, Section, Tone, plain};
use super::rows::{Row, Rows};
use crate::diff::describe;
use crate::diff::diagnosis::{Diagnosis, Direction, Example, FaultGroup};
use crate::report::contract;
use crate::report::text::Text;
use crate::support::text::{counted, grouped, printable};

/// The values that stand for several others.
const FELT: &str = "felt";
const ANY_BREACH: &str = "any";

pub struct Sections<'a> {
    pub text: &'a Text<'a>,
    pub rows: &'a Rows<'a>,
    /// Where the table has each row.
    pub places: &'a BTreeMap<usize, usize>,
    /// Before and after, if both are rule sets.
    pub rule_sets: Option<[Rules; 2]>,
}

/// The items that a row belongs to.
pub fn tags(row: &Row) -> BTreeMap<Filter, Vec<String>> {
    let mut effects = vec![row.effect.name_and_words().0.to_owned()];
    effects.extend((row.effect.tone() != Tone::Plain).then(|| FELT.to_owned()));
    let mut breaches: Vec<_> = row.breaches.iter().copied().map(number).collect();
    breaches.extend(row.breaches.first().map(|_| ANY_BREACH.to_owned()));
    let tags = [
        (Filter::Direction, row.direction().iter().map(|one| one.name().to_owned()).collect()),
        (Filter::Breach, breaches),
        (Filter::Cause, row.causes().to_vec()),
        (Filter::Group, row.groups.iter().copied().map(number).collect()),
        (Filter::Effect, effects),
    ];
    tags.into_iter().filter(|(_, values)| !values.is_empty()).collect()
}

fn number(index: usize) -> String {
    (index + 1).to_string()
}

fn first_line(text: impl fmt::Display) -> String {
    plain(text.to_string().lines().next().unwrap_or_default())
}

fn sentence(label: &str, text: impl Into<String>) -> (String, String) {
    (label.to_owned(), text.into())
}

impl Sections<'_> {
    pub fn all(&self) -> Vec<Section> {
        let sections =
            [self.directions(), self.contract(), self.causes(), self.groups(), self.effects()];
        sections.into_iter().flatten().collect()
    }

    fn count(&self, has: impl Fn(&Row) -> bool) -> u64 {
        self.rows.all.iter().filter(|row| has(row)).count() as u64
    }

    /// `None` if no row has it.
    fn item(&self, value: &str, title: &str, has: impl Fn(&Row) -> bool) -> Option<Item> {
        let count = counted(Some(self.count(has)).filter(|&count| count > 0)?, "owner");
        Some(Item { value: value.to_owned(), title: title.to_owned(), count, ..Item::default() })
    }

    fn directions(&self) -> Option<Section> {
        let score = self.text.report.score()?;
        let item = |direction: Direction| {
            let (tone, meaning) = match direction {
                Direction::Broken => (Tone::Hazard, "agreed, and no longer does"),
                Direction::Changed => (Tone::Felt, "differed, and now differs in another way"),
                Direction::New => (Tone::Plain, "had no result before"),
                Direction::Fixed => (Tone::Good, "differed, and now agrees"),
            };
            let name = direction.name();
            let item = self.item(name, name, |row| row.direction() == Some(direction))?;
            let meaning = format!("Held against {}, it {meaning}.", printable(&score.reference));
            Some(Item { tone, sentences: vec![sentence("", meaning)], ..item })
        };
        let items = Direction::ALL.into_iter().rev().filter_map(item).collect();
        Some(Section { filter: Filter::Direction, sentence: plain(score.to_string()), items })
    }

    fn contract(&self) -> Option<Section> {
        let report = self.text.report;
        let sentence = first_line(fmt::from_fn(|f| contract::write(f, report)));
        let mut counts = vec![0; self.rows.breaches.len()];
        self.rows.all.iter().flat_map(|row| &row.breaches).for_each(|&kind| counts[kind] += 1);
        let kinds = self.rows.breaches.iter().zip(counts).enumerate();
        // A breach of the whole run has no owner, and so nothing to filter by.
        let kinds = kinds.map(|(kind, (headline, count))| Item {
            value: if count > 0 { number(kind) } else { String::new() },
            title: plain(headline),
            count: if count > 0 { counted(count, "owner") } else { String::new() },
            ..Item::default()
        });
        let any = self.item(ANY_BREACH, "Any breach", |row| !row.breaches.is_empty());
        let items = any.filter(|_| self.rows.breaches.len() > 1).into_iter().chain(kinds);
        let items = items.map(|item| Item { tone: Tone::Hazard, ..item }).collect();
        (!sentence.is_empty()).then_some(Section { filter: Filter::Breach, sentence, items })
    }

    fn causes(&self) -> Option<Section> {
        let (sentence, items) = match (self.rule_sets, self.text.diagnosis()) {
            (Some(rule_sets), _) => self.causes_between(rule_sets)?,
            (None, text) => {
                let diagnosis = text.as_ref()?.diagnosis;
                let causes = diagnosis.fit.as_ref()?.causes.iter().filter_map(|cause| {
                    let item = self.cause(cause.switch, cause.values)?;
                    Some(self.diagnosed(item, diagnosis, cause.count, &cause.shortest))
                });
                (first_line(text?), causes.collect())
            }
        };
        Some(Section { filter: Filter::Cause, sentence, items })
    }

    fn causes_between(&self, [before, after]: [Rules; 2]) -> Option<(String, Vec<Item>)> {
        let mut switches: Vec<_> = before.differences(after).collect();
        let all = switches.len() as u64;
        switches.sort_by_cached_key(|switch| {
            let caused = || self.rows.all.iter().filter(|row| is_caused(row, switch));
            (caused().map(|row| row.effect).min(), Reverse(caused().count()))
        });
        let cause = |switch: &Switch| {
            let mut item = self.cause(switch, [switch.value(&before), switch.value(&after)])?;
            let felt = self.count(|row| is_caused(row, switch) && row.effect.tone() != Tone::Plain);
            item.count += &format!(", {} that a mover can feel", grouped(felt));
            Some(item)
        };
        let items: Vec<_> = switches.into_iter().filter_map(cause).collect();
        let sentence = match (all, items.len() as u64) {
            (_, 0) => return None,
            (1, _) => "The rule sets differ in one switch.".to_owned(),
            (all, active) if all == active => format!("The rule sets differ in {all} switches."),
            (all, active) => format!(
                "The rule sets differ in {all} switches, and the changes come from {active} of them."
            ),
        };
        Some((sentence, items))
    }

    fn cause(&self, switch: &Switch, values: [&Value; 2]) -> Option<Item> {
        let item = self.item(switch.name, switch.name, |row| is_caused(row, switch))?;
        let is_retail = self.text.report.sides.names()[0] == "retail";
        let labels = [if is_retail { "Retail" } else { "Before" }, "After"];
        let values = labels.into_iter().zip(values).map(|(label, Value { name, meaning })| {
            let meaning = meaning.split(". ").next().unwrap_or(meaning);
            sentence(&format!("{label} ({name})"), format!("{meaning}."))
        });
        let sentences = [sentence("", format!("{}.", switch.meaning))].into_iter().chain(values);
        Some(Item { sentences: sentences.collect(), ..item })
    }

    /// With the diagnosis's own count of cases, and its shortest.
    fn diagnosed(&self, item: Item, diagnosis: &Diagnosis, cases: u64, shortest: &Example) -> Item {
        let count = match diagnosis.counts_cases {
            true => format!("{}, {}", counted(cases, "case"), item.count),
            false => item.count,
        };
        let case = shortest.case.as_deref().map(describe::case_name);
        let case = case.unwrap_or_else(|| shortest.owner.to_string());
        let place = self.rows.of_example(shortest).and_then(|row| self.places.get(&row));
        let example =
            place.map(|&place| (place, format!("{}, {case}", printable(&shortest.trace))));
        Item { count, example, ..item }
    }

    fn groups(&self) -> Option<Section> {
        let diagnosis = self.text.report.diagnosis.as_ref().filter(|one| !one.groups.is_empty())?;
        let groups = counted(diagnosis.groups.len() as u64, "group");
        let sentence = match diagnosis.fit.iter().any(|fit| !fit.causes.is_empty()) {
            true => format!("What no switch explains falls into {groups}."),
            false => format!("The differences fall into {groups}."),
        };
        let item = |(index, group): (usize, &FaultGroup)| {
            let (value, (name, sentences)) = (number(index), account(group));
            let title = format!("{value}. {name}");
            let item = self.item(&value, &title, |row| row.groups.contains(&index))?;
            Some(self.diagnosed(
                Item { sentences, ..item },
                diagnosis,
                group.count,
                &group.shortest,
            ))
        };
        let items = diagnosis.groups.iter().enumerate().filter_map(item).collect();
        Some(Section { filter: Filter::Group, sentence, items })
    }

    fn effects(&self) -> Option<Section> {
        let mut effects: Vec<_> = self.rows.all.iter().map(|row| row.effect).collect();
        effects.sort_unstable();
        effects.dedup();
        let is_felt = |row: &Row| row.effect.tone() != Tone::Plain;
        let item = |effect: Effect| {
            let (name, words) = effect.name_and_words();
            Some(Item {
                tone: effect.tone(),
                ..self.item(name, words, |row| row.effect == effect)?
            })
        };
        let felt = self.item(FELT, "Any that a mover can feel", is_felt);
        let items: Vec<_> = felt.into_iter().chain(effects.into_iter().filter_map(item)).collect();

        let all = self.text.report.changed().count() as u64;
        let distinct = self.count(|row| row.changed.is_some());
        let mut sentence = counted(distinct, "distinct change");
        if all > distinct {
            sentence += &format!(" ({} with their repeats in other captures)", grouped(all));
        }
        sentence += &match self.count(is_felt) {
            0 => ". No mover is known to feel any.".to_owned(),
            felt => format!(". A mover can feel {}.", grouped(felt)),
        };
        sentence += " Each counts under its worst effect only.";
        (!items.is_empty()).then_some(Section { filter: Filter::Effect, sentence, items })
    }
}

fn is_caused(row: &Row, switch: &Switch) -> bool {
    row.causes().iter().any(|cause| cause == switch.name)
}

/// A group's name, its symptom and what retail does.
fn account(group: &FaultGroup) -> (&'static str, Vec<(String, String)>) {
    let mut sentences = vec![sentence("", plain(&group.symptom))];
    let Some((chief, others)) = group.suspects.split_first() else {
        let tie = "A nudge of 0.1 mm changes each, so rounding may decide it.";
        sentences.extend(group.is_tie.then(|| sentence("", tie)));
        return (group.title(), sentences);
    };
    let account = chief.account();
    sentences.push(sentence("Retail", format!("{} [{}]", account.says, account.symbol)));
    let agreeing =
        if group.agreeing == 0 { "No event".to_owned() } else { counted(group.agreeing, "event") };
    let mut doubt = format!("{agreeing} used it and agreed.");
    if !others.is_empty() {
        let others: Vec<_> = others.iter().map(|other| other.name()).collect();
        doubt += &format!(" The fault may instead be in {}.", others.join(" or "));
    }
    sentences.push(sentence("Evidence", doubt));
    (account.name, sentences)
}
