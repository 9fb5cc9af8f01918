//! The visual report: one page that holds its data, its style and its script, and loads nothing.
//!
//! Text from captures reaches the page only as JSON, and the script only ever sets it as text.

mod audit;
mod effect;
mod lead;
pub mod listing;
mod page;
pub mod picture;
mod report;
mod rows;
mod scene;
mod wire;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use self::page::Page;
pub use self::report::{of_files, of_replays};

const MARKUP: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// Each comes after those that it imports.
const MODULES: [&str; 13] = [
    include_str!("dom.js"),
    include_str!("geometry.js"),
    include_str!("model.js"),
    include_str!("canvas.js"),
    include_str!("marks.js"),
    include_str!("views.js"),
    include_str!("camera.js"),
    include_str!("address.js"),
    include_str!("filters.js"),
    include_str!("story.js"),
    include_str!("detail.js"),
    include_str!("lead.js"),
    include_str!("page.js"),
];

fn render(page: &Page) -> Result<String> {
    let script = bundle(&MODULES)?;
    let [script_hash, style_hash] =
        [&script, STYLE].map(|text: &str| BASE64_STANDARD.encode(Sha256::digest(text)));
    // In JSON a `<` can only be within a string, and without it nothing ends the element.
    let data = serde_json::to_string(page)?.replace('<', "\\u003c");
    let page = fill(MARKUP, "{script-hash}", &script_hash)?;
    let page = fill(&page, "{style-hash}", &style_hash)?;
    let page = fill(&page, "<style></style>", &format!("<style>{STYLE}</style>"))?;
    let scripts = format!(
        "<script type=\"application/json\" id=\"data\">{data}</script>\n\
         <script type=\"module\">{script}</script>"
    );
    fill(&page, "<!-- scripts -->", &scripts)
}

/// The modules as one, so each loses its imports.
fn bundle(modules: &[&str]) -> Result<String> {
    let bodies = modules.iter().map(|module| module.rsplit(".js\";\n").next().unwrap_or(module));
    let script: String = bodies.collect();
    let left = script.lines().find(|line| line.starts_with("import "));
    ensure!(left.is_none(), "the page's script still has `{}`", left.unwrap_or_default());
    Ok(script)
}

fn fill(page: &str, marker: &str, text: &str) -> Result<String> {
    let (head, rest) =
        page.split_once(marker).with_context(|| format!("the page lacks {marker}"))?;
    Ok([head, text, rest].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_not_made_with_a_part_left_out() {
        assert!(fill("<style> </style>", "<style></style>", "").is_err());
        assert!(bundle(&["import { a } from './a.js';\nb();\n"]).is_err());
        assert_eq!(bundle(&["import { a } from \"./a.js\";\nb();\n"]).unwrap(), "b();\n");
    }
}
