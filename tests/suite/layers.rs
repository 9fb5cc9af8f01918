//! Each module of src/ imports only from those that `src/lib.rs` declares before it.

use std::fs;
use std::path::Path;

/// The modules that `code` names by a path from the crate's root. It lies `depth` modules below.
fn imports(code: &str, depth: usize) -> Vec<String> {
    let lines = code.lines().map(|line| if line.trim().starts_with("//") { "" } else { line });
    let code = lines.collect::<String>().replace(&"super::".repeat(depth), "crate::");
    let word = |text: &str| {
        let is_in_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
        text.trim_start().chars().take_while(is_in_word).collect::<String>()
    };
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            names.push(word(path));
            continue;
        };
        names.push(word(group));
        let mut open = 1;
        for (at, letter) in group.char_indices() {
            match letter {
                '{' => open += 1,
                '}' if open == 1 => break,
                '}' => open -= 1,
                ',' if open == 1 => names.push(word(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let code = "use crate::a::B;\n// crate::no\nuse crate::{c::{no, No}, d};\nuse super::no;\n\
                fn f() { super::super::e::f() }";
    assert_eq!(imports(code, 2), ["a", "c", "d", "e"]);
}

#[test]
fn no_import_runs_against_the_layers() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(sources.join("lib.rs")).unwrap();
    let layers: Vec<_> = (root.lines())
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(layers.starts_with(&["support"]) && layers.ends_with(&["cli"]), "{layers:?}");

    let mut faults = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        for file in walkdir::WalkDir::new(sources.join(layer)).sort_by_file_name() {
            let file = file.unwrap();
            if file.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let depth = file.depth() + usize::from(file.file_name() != "mod.rs");
            for name in imports(&fs::read_to_string(file.path()).unwrap(), depth) {
                if layers[index + 1..].contains(&name.as_str()) {
                    faults.push(format!("{} imports {name}", file.path().display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "src/lib.rs has the order of the layers:\n{}", faults.join("\n"));
}
