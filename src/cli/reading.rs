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
    /// Add no derived steps or ticks to a packet capture: no walks between the player's recorded
    /// positions, and no flights, falls or swinging doors
    #[arg(long)]
    pub no_walk: bool,
    /// Take a packet capture's poses as sent, without the client's placement search
    #[arg(long)]
    pub no_place: bool,
    /// Keep the names of players' characters and the addresses of clients. Otherwise a packet
    /// capture or a log is read with stand-ins
    #[arg(long)]
    pub keep_names: bool,
}

impl Reading {
    pub fn options(&self) -> capture::Options {
        let Self { client, no_walk, no_place, keep_names } = *self;
        capture::Options {
            client,
            walk: !no_walk,
            place: !no_place,
            keep_names,
            ..Default::default()
        }
    }

    /// The options as they were given, each after a space.
    pub fn flags(&self) -> String {
        flag("client", self.client)
            + if self.no_walk { " --no-walk" } else { "" }
            + if self.no_place { " --no-place" } else { "" }
            + if self.keep_names { " --keep-names" } else { "" }
    }
}
