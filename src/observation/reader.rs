//! A whole stream of observations, from a file or an outside engine.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};

use super::Observation;
use super::wire::{Line, Resolver};
use crate::support::lines::BoundedLines;

/// The longest line, in bytes.
const LONGEST_LINE: usize = (1 << 24) - 1;

/// Gives `Start`, facts whose `at` never falls, and `End`; or an error that names the line.
pub struct Reader<R> {
    lines: BoundedLines<R>,
    other_lines: u64,
    phase: Phase,
    /// The second observation of the last line.
    waiting: Option<Observation>,
    capture: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    BeforeStart,
    At(u64),
    Ended,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        let phase = Phase::BeforeStart;
        Self {
            lines: BoundedLines::new(input, LONGEST_LINE),
            other_lines: 0,
            phase,
            waiting: None,
            capture: None,
        }
    }

    /// Lines so far that were neither blank nor started with `{`, and were passed over.
    pub fn other_lines(&self) -> u64 {
        self.other_lines
    }

    /// The hash of the events, if `end` had one.
    pub fn capture(&self) -> Option<&str> {
        self.capture.as_deref()
    }

    /// The next observation, or `None` once the stream has ended as it should.
    ///
    /// # Errors
    /// If a line is not an observation or is out of order, or the stream stops before `end`.
    pub fn read(&mut self, resolve: &mut Resolver) -> Result<Option<Observation>> {
        if self.waiting.is_some() {
            return Ok(self.waiting.take());
        }
        loop {
            if !self.lines.advance().with_context(|| format!("line {}", self.lines.number()))? {
                return match self.phase {
                    Phase::Ended => Ok(None),
                    Phase::BeforeStart => bail!("it holds no observations: there is no \"start\""),
                    Phase::At(at) => bail!(
                        "line {}: the observations stop at event {at} with no \"end\"; the run \
                         failed, or its output was cut off",
                        self.lines.number() - 1
                    ),
                };
            }
            if let Some(found) =
                self.parse(resolve).with_context(|| format!("line {}", self.lines.number()))?
            {
                return Ok(Some(found));
            }
        }
    }

    fn parse(&mut self, resolve: &mut Resolver) -> Result<Option<Observation>> {
        ensure!(!self.lines.is_too_long(), "the line is longer than 16 MiB");
        let line = self.lines.line();
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
        if !line.starts_with(b"{") {
            self.other_lines += u64::from(!line.is_empty());
            return Ok(None);
        }
        let line = Line::parse(line).map_err(|error| {
            // Its own line number is always 1.
            anyhow::anyhow!(error.to_string().replace(" at line 1 column", " at column"))
        })?;
        if let Line::End { capture, .. } = &line {
            self.capture.clone_from(capture);
        }
        let observation;
        (observation, self.waiting) = line.into_observations(resolve)?;
        self.phase = match (self.phase, &observation) {
            (Phase::BeforeStart, Observation::Start { .. }) => Phase::At(0),
            (Phase::BeforeStart, _) => bail!("the first observation must be \"start\""),
            (Phase::Ended, _) => bail!("an observation follows \"end\""),
            (Phase::At(_), Observation::Start { .. }) => bail!("there is a second \"start\""),
            (Phase::At(last), Observation::Fact { at, .. } | Observation::End { at })
                if *at < last =>
            {
                bail!("`at` falls from {last} to {at}; echo the `at` of the event being handled")
            }
            (Phase::At(_), Observation::Fact { at, .. }) => Phase::At(*at),
            (Phase::At(_), Observation::End { .. }) => Phase::Ended,
        };
        Ok(Some(observation))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::observation::wire::{self, StaticName};

    fn rewrite(text: &str) -> Result<(String, u64)> {
        let mut reader = Reader::new(text.as_bytes());
        let mut resolve =
            |name: StaticName| Ok((format!("0xA9B4FFFE#{}", name.origin.x).parse()?, None));
        let mut out = Vec::new();
        while let Some(observation) = reader.read(&mut resolve)? {
            wire::write(&mut out, &observation)?;
        }
        Ok((String::from_utf8(out)?, reader.other_lines()))
    }

    #[test]
    fn every_kind_of_line_is_written_as_it_was_read() {
        let text = r#"{"obs":"start","version":2,"build":"retail"}
{"obs":"shapes","at":2,"id":"0x80000001","model":"0x020000B9","shapes":[{"kind":"bsp","model":"0x01000012","origin":[0.0,0.0,1.25],"rotation":[1.0,0.0,0.0,0.0],"scale":1.0,"radius":1.81,"centre":[0.0,0.1,0.0]},{"kind":"cylinder","origin":[0.0,0.0,0.0],"radius":0.4,"height":1.2},{"kind":"sphere","origin":[0.0,0.0,0.475],"radius":0.48}]}
{"obs":"cells","at":2,"id":"0x80000001","route":"box","cells":["0xA9B40016","0xA9B40118"]}
{"obs":"moved","at":4,"id":"0x80000001","ok":true,"cell":"0xA9B40118","origin":[65.3,132.4,94.005],"contact":null,"sliding":null,"collision_normal":null,"hit":[]}
{"obs":"moved","at":5,"id":"0x80000001","ok":true,"cell":"0xA9B40118","origin":[65.3,132.4,94.0],"contact":{"normal":[0.0,0.0,1.0],"d":-94.0,"cell":"0xA9B40118","water":false},"sliding":[1.0,0.0,0.0],"collision_normal":[0.0,1.0,0.0],"hit":["0x80000002"]}
{"obs":"moved","at":6,"id":"0x80000001","ok":false,"cell":"0xA9B40118","origin":[65.3,132.4,94.0]}
{"obs":"moved","at":7,"id":"0x80000001","ok":true,"cell":"0xA9B40118","origin":[65.3,132.4,94.0],"rotation":[0.0,0.0,0.0,1.0],"contact":null,"sliding":null,"collision_normal":null,"hit":[]}
{"obs":"placed","at":7,"id":"0x80000002","ok":true,"cell":"0xA9B40031","origin":[156.2,14.667,98.005],"contact":null}
{"obs":"placed","at":7,"id":"0x80000003","ok":false}
{"obs":"ticked","at":7,"id":"0x80000004","cell":"0xA9B40031","origin":[150.0,12.0,99.2],"rotation":[1.0,0.0,0.0,0.0],"velocity":[0.0,0.0,-3.1],"state":"0x00400408","contact":null,"sliding":null,"hit":[]}
{"obs":"ticked","at":7,"id":"0x80000005","origin":[150.0,12.0,99.2],"velocity":[0.0,0.0,-3.1],"unknown":["contact","sliding","hit","cell","rotation","state"]}
{"obs":"misplaced","at":7,"id":"0xA9B4FFFF#extra.0","origin":[1.0,2.0,3.0],"expected":null}
{"obs":"gone","at":8,"id":"0x80000001"}
{"obs":"end","at":10}
"#;
        assert_eq!(rewrite(text).unwrap(), (text.to_owned(), 0));
    }

    #[test]
    fn an_outside_engine_may_be_loose() {
        let loose = "\u{FEFF}Starting up\r\n\r\n".to_owned()
            + r#"{"reports":["cells","shapes"],"owners":["static"],"obs":"start","pid":7}
{"obs":"cells","at":1,"model":"0x020000b9","landblock":"0xA9B4FFFF","origin":[3,0,0],"route":"mine","cells":[2847146241,"0xa9b40002","0xA9B40002"]}
{"obs":"shapes","at":1,"id":"0xA9B4FFFE#3","model":"0x020000B9","shapes":[{"kind":"bsp","model":"0x01000012","origin":[-0.0,0,0],"radius":1,"centre":[0,0,0]}]}
{"obs":"end","at":1}
Done."#;
        let tidy = r#"{"obs":"start","version":2,"build":"","reports":["shapes","cells"],"owners":["static"]}
{"obs":"cells","at":1,"id":"0xA9B4FFFE#3","cells":["0xA9B40002","0xA9B40101"]}
{"obs":"shapes","at":1,"id":"0xA9B4FFFE#3","model":"0x020000B9","shapes":[{"kind":"bsp","model":"0x01000012","origin":[0.0,0.0,0.0],"rotation":[1.0,0.0,0.0,0.0],"scale":1.0,"radius":1.0,"centre":[0.0,0.0,0.0]}]}
{"obs":"end","at":1}
"#;
        assert_eq!(rewrite(&loose).unwrap(), (tidy.to_owned(), 2));
    }

    #[test]
    fn a_broken_stream_is_refused_at_its_line() {
        let shape = |shape: &str| {
            format!(r#"{{"obs":"shapes","at":3,"id":1,"model":2,"shapes":[{{{shape}}}]}}"#)
        };
        let no_centre = shape(r#""kind":"bsp","model":1,"origin":[0,0,0],"radius":1"#);
        let too_large = shape(r#""kind":"sphere","origin":[0,0,0],"radius":1e39"#);
        let turned = shape(
            r#""kind":"bsp","model":1,"origin":[0,0,0],"radius":1,"centre":[0,0,0],"Rotation":[0,0,0,1]"#,
        );
        let step = |kind: &str, field: &str| {
            format!(
                r#"{{"obs":"{kind}","at":3,"id":1,"ok":true,"cell":1,"origin":[0,0,0],{field}}}"#
            )
        };
        for (last_line, cause) in [
            (&turned[..], "write `rotation`"),
            (&step("moved", r#""collisionNormal":[1,0,0]"#), "write `collision_normal`"),
            (&step("moved", r#""hits":[2]"#), "write `hit`"),
            (&step("moved", r#""sliding_normal":null"#), "write `sliding`"),
            (&step("placed", r#""contcat":null"#), "write `contact`"),
            (&step("moved", r#""hit":[],"hits":3,"strides":2"#), "no \"end\""),
            (&step("ticked", r#""rotation":[1,0,0,0],"state":0"#), "missing field `velocity`"),
            (r#"{"obs":"placed","at":3,"id":1,"ok":true}"#, "missing field `cell`"),
            (r#"{"obs":"gone","at":3,"id":1}"#, "no \"end\""),
            (r#"{"obs":"gone","at":1,"id":1}"#, "falls from 2 to 1"),
            (r#"{"obs":"end","at":1}"#, "falls from 2 to 1"),
            (r#"{"obs":"gone","at":3}"#, "name the owner"),
            (r#"{"obs":"start"}"#, "second"),
            (r#"{"obs":"cells","at":3,"id":1,"cel"#, "EOF"),
            (&no_centre, "centre"),
            (&too_large, "finite"),
        ] {
            let start = r#"{"obs":"start"}
{"obs":"gone","at":2,"id":1}"#;
            let error = format!("{:#}", rewrite(&format!("{start}\n{last_line}")).unwrap_err());
            assert!(error.starts_with("line 3") && error.contains(cause), "{error}");
        }
    }
}
