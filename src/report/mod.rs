//! The results of `diff` and `check`, as text, as data and as a page.

pub mod basis;
pub mod ci;
pub mod contract;
mod groups;
pub mod html;
pub mod json;
pub mod review;
pub mod text;
