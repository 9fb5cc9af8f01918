//! The results of `diff` and `check`, as text, as data and as a page.

pub mod audit;
pub mod basis;
pub mod ci;
pub mod ci_formats;
pub mod contract;
mod groups;
pub mod html;
pub mod json;
pub mod review;
pub mod text;
