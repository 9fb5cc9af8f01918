//! Naming a world.

use super::DOOR;
use crate::support::project::{Project, Run};

const FOLDER: &str = r#""C:/Turbine/Asheron's Call""#;

#[test]
fn the_games_folder_in_the_wrong_quotes_gets_a_hint_that_works() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    let complaint = |line: &str| {
        project.write("floodmark.toml", format!("# Mine\n{line}\n"));
        project.run("replay door.jsonl", 2).stderr
    };
    for path in [
        r"'C:\Turbine\Asheron's Call'",
        r#""C:\Turbine\Asheron's Call""#,
        "'C:/Turbine/Asheron's Call'",
        r"C:\Turbine\Asheron's Call",
    ] {
        let said = complaint(&format!("world = {path}"));
        assert!(said.contains("line 2") && said.contains(FOLDER), "{said}");
    }
    assert!(!complaint(&format!("world = {FOLDER}")).contains("TOML"));
    assert!(!complaint(r"wrold = 'C:\Games'").contains("forward slashes"));
}

#[test]
fn openacs_variable_comes_after_acdreams() {
    let project = Project::bare();
    project.write("door.jsonl", DOOR);
    let mut command = project.command("replay door.jsonl");
    Run::of(command.env("OPENAC_DAT_DIR", "sample"), 0);
    Run::of(command.env("ACDREAM_DAT_DIR", "nowhere"), 2).complains("nowhere");
}
