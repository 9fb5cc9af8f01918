//! Each command and exit code, through the real binary on the sample world.

mod causes;
mod check;
mod ci;
mod contract_directions;
mod contracts;
mod diff;
mod explain;
mod explain_steps;
mod html;
mod hunt;
mod owners;
mod pack;
#[cfg(unix)]
mod privacy;
mod probe;
mod project;
mod ratchet;
mod replay;
mod review;
mod rules;
mod sabotage;
mod settings;
mod show;
mod sweep;
mod ticks;
mod trim;
#[cfg(unix)]
mod workflow;

/// A door with a cylinder and a BSP part. acdream-0d62a5ff lists it in 0xA9B40114 alone, and
/// acdream-4abd1b5e, which drops the cylinder, in 0xA9B40113 too.
const DOOR: &str = r#"{"ev":"spawn","id":"0x80000001","setup":"0x020000BA","cell":"0xA9B40114","origin":[59.2997,127.3,94.005],"rotation":[0.9912212,0,0,0.132214],"name":"Door"}
"#;

const EXCLUSIVITY_FIX: &str = "--before acdream-0d62a5ff --after acdream-4abd1b5e";

/// A step that a closed door stops.
const BLOCKED_STEP: &str = r#"{"ev":"spawn","id":"0x80000006","setup":"0x02000115","cell":"0xA9B40100","origin":[129.2,0.5,98.005],"rotation":[0,0,0,-1],"state":"0x00010008"}
{"ev":"spawn","id":"0x50000001","setup":"0x02000001","state":"0x00400408"}
{"ev":"move","id":"0x50000001","target":[129.2001,0.30003518,98.005005],"from":{"cell":"0xA9B40029","origin":[128.9823,0.11793518,98.005005],"rotation":[0.788489,0,0,0.6150488],"contact":{"normal":[0,0,1],"d":-98,"cell":"0xA9B40029","water":false},"on_walkable":true}}
"#;

/// Another object in the door's landblock.
const BYSTANDER: &str = r#"{"ev":"spawn","id":"0x70000009","setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,94]}
"#;
