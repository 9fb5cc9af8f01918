//! Every link in the manual, and every page that the code names, leads somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::page;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The text files in these folders, each with its text.
fn files(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let walks = folders.iter().map(|folder| WalkDir::new(Path::new(ROOT).join(folder)));
    let paths = walks.flatten().map(|entry| entry.unwrap().into_path());
    paths.filter_map(|path| fs::read_to_string(&path).ok().map(|text| (path, text))).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let mut files = files(&["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs", "tests/data"]);
    files.retain(|(path, _)| path.extension().is_some_and(|extension| extension == "md"));
    files
}

/// What is outside the fenced blocks.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").step_by(2)
}

fn links(text: &str) -> impl Iterator<Item = &str> {
    let targets = prose(text).flat_map(|prose| prose.split("](").skip(1));
    targets.filter_map(|rest| rest.split(')').next()).filter(|target| !target.contains("://"))
}

/// The anchor that GitHub gives each heading.
fn anchors(text: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    prose(text).flat_map(str::lines).filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// An anchor must be that of exactly one heading, since a second would make its meaning uncertain.
fn resolves(from: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    if anchor.is_empty() {
        return path.exists();
    }
    fs::read_to_string(path).is_ok_and(|text| match anchor.strip_prefix('L') {
        Some(line) => line.parse().is_ok_and(|line: usize| line <= text.lines().count()),
        None => anchors(&text).iter().filter(|one| *one == anchor).count() == 1,
    })
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let pages = pages();
    let all = pages.iter().flat_map(|(path, text)| links(text).map(move |link| (path, link)));
    let (sound, broken): (Vec<_>, Vec<_>) = all.partition(|(path, link)| resolves(path, link));
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(sound.len() > pages.len());
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = page("README.md");
    let linked = Vec::from_iter(links(&readme).map(|link| Path::new(ROOT).join(link)));
    for (path, _) in pages().iter().filter(|(path, _)| path.starts_with(format!("{ROOT}/docs"))) {
        assert!(linked.contains(path), "{}", path.display());
    }
}

#[test]
fn every_page_that_the_code_names_exists() {
    for (path, text) in files(&["src", "crates", "tests/suite", "tools/adapters", "contracts"]) {
        for rest in text.split("docs/").skip(1) {
            let mut words = rest.split(|c: char| !c.is_alphanumeric() && !"-/.".contains(c));
            let name = words.next().unwrap().trim_end_matches('.');
            let exists = Path::new(ROOT).join("docs").join(name).exists();
            assert!(exists || !name.ends_with(".md"), "{} names {name}", path.display());
        }
    }
}
