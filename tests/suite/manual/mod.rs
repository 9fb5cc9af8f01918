//! The manual, held to the product and to itself.

mod links;
#[cfg(unix)]
mod walkthroughs;

use crate::support::project::own_file;

fn page(path: &str) -> String {
    String::from_utf8(own_file(path)).unwrap().replace("\r\n", "\n")
}
