//! docs/behaviours.md: what retail does, with the cases of a corpus that show it.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::behaviour::TOPICS;

use super::Sabotage;
use super::behaviours::{Coverage, UsingCase};
use crate::project::TRACES;
use crate::support::text::counted;

const MOST_LINKS: usize = 3;
const INTRODUCTION: &str = "\
# What retail does

Each **behaviour** is one thing that the September 2013 client does, under the client's own symbol. Every branch of the
physics that can change a result belongs to one. `hunt` and `diff` name them when they blame one, and `sabotage` fails on
one that no trace uses. [The physics core](physics.md) says what these rules rest on.

A mover's **foot** is its Setup's first sphere, and its **head** the second. A **walker** is a mover that is in contact with
the ground. Each entry links to the cases that were made for it, or else to the first that use it.

`floodmark sabotage --format markdown` writes this page.
";

pub struct Page<'a>(pub &'a Sabotage);

fn link(case: &UsingCase) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-./".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let file: String = case.file.bytes().map(escape).collect();
    // A trace has its header on the first line, and then one event on each.
    match (file.strip_suffix(".jsonl"), case.mark.as_ref().map(|mark| mark.0 + 1)) {
        (Some(name), Some(line)) => format!("[{name}:{line}](../{TRACES}/{file}#L{line})"),
        _ => format!("[{file}](../{TRACES}/{file})"),
    }
}

fn cases(coverage: &Coverage) -> String {
    let is_made_for_it = |case: &&UsingCase| {
        case.mark
            .as_ref()
            .is_some_and(|mark| mark.1.split(' ').next() == Some(coverage.behaviour.name()))
    };
    let mut best: Vec<_> = coverage.cases.iter().collect();
    let topic = coverage.behaviour.account().topic;
    best.sort_by_key(|case| (!is_made_for_it(case), case.is_by_load, case.trace != topic));
    let links: Vec<_> = best.into_iter().take(MOST_LINKS).map(link).collect();
    match coverage.cases.len() {
        0 => "No case".to_owned(),
        count => format!("{}: {}", counted(count as u64, "case"), links.join(", ")),
    }
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let contents: Vec<_> = TOPICS
            .iter()
            .map(|topic| {
                format!("[{}](#{})", topic.title, topic.title.to_lowercase().replace(' ', "-"))
            })
            .collect();
        writeln!(f, "{INTRODUCTION}\n{}", contents.join(" · "))?;
        for topic in TOPICS {
            writeln!(f, "\n## {}\n\n{}\n", topic.title, topic.about)?;
            for &behaviour in topic.behaviours {
                let (account, cases) =
                    (behaviour.account(), cases(&self.0.behaviours[behaviour as usize]));
                writeln!(
                    f,
                    "- **{}** `{}`. {}\n  <sub>{cases}</sub>",
                    account.name, account.symbol, account.says
                )?;
            }
        }
        Ok(())
    }
}
