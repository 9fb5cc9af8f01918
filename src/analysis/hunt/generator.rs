//! A stream of cases that favours the behaviours which it has seldom used.
//!
//! Cases come in rounds. Each is made from its own number and from what earlier rounds found, so
//! the stream does not depend on the threads that make it.

use floodmark_physics::behaviour::Behaviour;
use rayon::prelude::*;

use super::adjustment::Adjustment;
use super::case::Case;
use super::dice::Dice;
use super::reference::{Made, Reference};
use super::scenario::Survey;
use super::thresholds::{self, Threshold};

const TRIES_IN_A_ROUND: u64 = 1024;
/// How many cases are kept for each behaviour, to be varied.
const EXAMPLES: usize = 24;

/// One case, or two that lie on either side of a threshold.
pub struct Find {
    pub cases: Vec<Made>,
    pub threshold: Option<thresholds::Kind>,
}

pub struct Generator<'a, 'w> {
    survey: &'a Survey,
    reference: &'a Reference<'w>,
    seed: u64,
    tries: u64,
    /// For each behaviour: how many cases have used it, and the latest of them.
    examples: Vec<(usize, Vec<Case>)>,
}

impl<'a, 'w> Generator<'a, 'w> {
    pub fn new(survey: &'a Survey, reference: &'a Reference<'w>, seed: u64) -> Self {
        Self {
            survey,
            reference,
            seed,
            tries: 0,
            examples: vec![Default::default(); Behaviour::ALL.len()],
        }
    }

    /// Of the tries, so many in a hundred look for a threshold.
    pub fn round(&mut self, threshold_percent: u32) -> Vec<Find> {
        let numbers = self.tries..self.tries + TRIES_IN_A_ROUND;
        self.tries = numbers.end;
        let make = |number| self.make(&mut Dice::new(self.seed, number), threshold_percent);
        let finds: Vec<_> = numbers.into_par_iter().filter_map(make).collect();
        for made in finds.iter().flat_map(|find| &find.cases) {
            for behaviour in made.all_used().iter() {
                let (count, examples) = &mut self.examples[behaviour as usize];
                *count += 1;
                // A common behaviour keeps its examples for longer, which saves copying them.
                if examples.len() < EXAMPLES {
                    examples.push(made.case.clone());
                } else if count.is_multiple_of(1 + *count / 512) {
                    examples[*count / (1 + *count / 512) % EXAMPLES] = made.case.clone();
                }
            }
        }
        finds
    }

    fn make(&self, dice: &mut Dice, threshold_percent: u32) -> Option<Find> {
        let single = |made| Find { cases: vec![Made::new(made)], threshold: None };
        if self.tries > TRIES_IN_A_ROUND && dice.percent(threshold_percent) {
            let (sought, example) = self.example(dice, 2)?;
            let Threshold { kind, sides } =
                thresholds::find(self.reference, example, sought, dice)?;
            Some(Find { cases: sides.map(Made::new).into(), threshold: Some(kind) })
        } else if self.tries > TRIES_IN_A_ROUND && dice.percent(25) {
            let (_, example) = self.example(dice, 6)?;
            let (adjustment, reach) = (Adjustment::any(example, dice)?, dice.magnitude(0.02, 0.6));
            let case = adjustment.of(example, dice.within(reach), Some(3));
            let outcome = self.reference.play(&case).filter(|_| case != *example)?;
            Some(single((case, outcome)))
        } else {
            self.survey.make(self.reference, dice).map(single)
        }
    }

    /// A case that uses the rarest of so many behaviours.
    fn example(&self, dice: &mut Dice, draws: usize) -> Option<(Behaviour, &Case)> {
        let drawn = (0..draws).filter_map(|_| dice.pick(Behaviour::ALL).copied());
        let count = |&behaviour: &Behaviour| self.examples[behaviour as usize].0;
        let behaviour = drawn.filter(|behaviour| count(behaviour) > 0).min_by_key(count)?;
        Some((behaviour, dice.pick(&self.examples[behaviour as usize].1)?))
    }
}
