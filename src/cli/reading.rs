//! The options of every command that reads a capture.

use clap::Args;

use super::args::flag;
use crate::capture::{self, Client};

/// How a capture is read.
#[derive(Args)]
#[command(next_help_heading = "Reading captures")]
pub struct Reading {
    /// Take one client of a packet capture: its number from 1, or its address and port
    #[arg(long)]
    pub client: Option<Client>,
    /// Add no derived steps between the player's recorded positions
    #[arg(long)]
    pub no_walk: bool,
}

impl Reading {
    pub fn options(&self) -> capture::Options {
        capture::Options { client: self.client, walk: !self.no_walk, ..Default::default() }
    }

    /// The options as they were given, each after a space.
    pub fn flags(&self) -> String {
        flag("client", self.client) + if self.no_walk { " --no-walk" } else { "" }
    }
}
