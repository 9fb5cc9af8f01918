//! The published JSON Schemas.

use floodmark::capture::{Location, trace};
use floodmark::engine::schema;
use floodmark::observation::wire;
use serde_json::Value;

use crate::support::project::{Project, own_file};

#[test]
fn the_published_files_are_what_the_types_give() {
    for (name, schema) in [("trace", schema::trace()), ("observation", schema::observation())] {
        let path = format!("docs/{name}.schema.json");
        let fresh = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &fresh).unwrap();
        }
        assert!(own_file(&path) == fresh.as_bytes(), "{path} is stale; run with UPDATE_SCHEMAS=1");
    }
}

/// Demands that each line is valid, and that with any one field taken out, or holding a list of a
/// list, the schema and the reader agree.
fn hold_to_schema(name: &str, text: &str, reads: impl Fn(&str) -> bool) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let published = serde_json::from_slice(&own_file(&format!("docs/{name}.schema.json")));
    compiler.add_resource("urn:line", published.unwrap()).unwrap();
    let schema = compiler.compile("urn:line", &mut schemas).unwrap();
    assert!(text.lines().count() > 100);
    for line in text.lines() {
        let value: Value = serde_json::from_str(line).unwrap();
        schemas.validate(&value, schema).unwrap_or_else(|error| panic!("{line}: {error:#}"));
        for field in value.as_object().unwrap().keys() {
            let (mut without, mut spoiled) = (value.clone(), value.clone());
            without.as_object_mut().unwrap().remove(field);
            spoiled[field] = serde_json::json!([[]]);
            for changed in [without, spoiled] {
                let is_valid = schemas.validate(&changed, schema).is_ok();
                assert_eq!(is_valid, reads(&changed.to_string()), "{changed}");
            }
        }
    }
}

fn sample() -> Project {
    let project = Project::bare();
    project.run("init . --sample", 0);
    project
}

#[test]
fn real_trace_lines_are_valid() {
    let project = sample();
    let import = |path| project.run(&format!("import traces/{path} -o -"), 0).stdout;
    let names = project.path("traces").read_dir().unwrap();
    let names = names.map(|file| file.unwrap().file_name().into_string().unwrap());
    let text: String = names.filter(|name| name != ".gitignore").map(import).collect();
    hold_to_schema("trace", &text, |line| trace::parse_line(line, Location::Nowhere).is_ok());
}

#[test]
fn real_observations_are_valid() {
    let by_place =
        r#"{"obs":"gone","at":1,"model":"0x020000B9","landblock":"0xA9B4FFFF","origin":[1,2,3]}"#;
    let text = sample().run("replay traces/session.pcap --format jsonl", 0).stdout + by_place;
    hold_to_schema("observation", &text, |line| {
        let resolve = &mut |_| Ok(("0xA9B4FFFE#0".parse()?, None));
        serde_json::from_str::<wire::Line>(line).is_ok_and(|l| l.into_observations(resolve).is_ok())
    });
}
