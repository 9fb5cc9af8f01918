//! Sorts messages by client. Each client has a world of its own, and they are replayed in turn.

use std::net::SocketAddrV4;

use anyhow::{Context, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::PacketMoment;
use super::damage::{Damage, Harm};
use super::message::{self, LOG_OFF_MESSAGE};
use super::session::{self, Session};
use super::transport::{Delivery, Transport};
use crate::capture::limits::{MAX_CLIENTS, MAX_CONNECTIONS};
use crate::capture::{Client, Notes, Options, Sink};
use crate::support::spill::Spill;

/// How many clients a message lists.
const LISTED: usize = 20;

/// The messages of a client that must wait its turn, each with its [`PacketMoment`].
type Backlog = Spill<3>;

pub(super) struct Clients {
    wanted: Option<Client>,
    /// Remarks end up in traces and reports, so they hold addresses only if asked to.
    shows_addresses: bool,
    /// In order of appearance.
    found: Vec<(SocketAddrV4, Backlog)>,
    indices: FxHashMap<SocketAddrV4, usize>,
    /// Seen logging in or off, which is not yet enough to count as a client.
    outside: FxHashSet<SocketAddrV4>,
    /// The client that is replayed while the file is read.
    first: Option<usize>,
    session: Session,
    /// Stays empty: the backlogs share its file.
    spill: Backlog,
}

impl Clients {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            wanted: options.client,
            shows_addresses: options.keep_names,
            found: Vec::new(),
            indices: FxHashMap::default(),
            outside: FxHashSet::default(),
            first: None,
            session: Session::new(options),
            spill: Backlog::default(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub(super) fn take(
        &mut self,
        delivery: Delivery,
        damage: &mut Damage,
        sink: &mut Sink,
    ) -> anyhow::Result<()> {
        let Delivery { client, moment, message } = delivery;
        match self.indices.get(&client).copied() {
            index @ Some(_) if index == self.first => {
                feed(&mut self.session, moment, message, damage, sink)
            }
            Some(_) if self.wanted.is_some() => Ok(()),
            Some(index) => {
                let numbers = [moment.micros.cast_unsigned(), moment.number, moment.offset];
                self.found[index].1.push(numbers, |out| out.extend_from_slice(message)).context(
                    "cannot keep another client's messages in a temporary file; make room in the \
                     temporary folder, or pick one client with --client",
                )
            }
            None if message == LOG_OFF_MESSAGE => {
                if self.outside.len() < MAX_CONNECTIONS {
                    self.outside.insert(client);
                }
                Ok(())
            }
            None => {
                self.add(client, moment)?;
                if self.outside.remove(&client) {
                    self.take(Delivery { message: LOG_OFF_MESSAGE, ..delivery }, damage, sink)?;
                }
                self.take(delivery, damage, sink)
            }
        }
    }

    fn add(&mut self, client: SocketAddrV4, moment: PacketMoment) -> anyhow::Result<()> {
        let index = self.found.len();
        ensure!(
            index < MAX_CLIENTS,
            "{}: more than the limit of {MAX_CLIENTS} clients; filter the capture down to fewer",
            moment.location()
        );
        let is_first = match self.wanted {
            None => index == 0,
            Some(Client::Number(number)) => number.get() == index + 1,
            Some(Client::Endpoint(endpoint)) => endpoint == client,
        };
        self.first = self.first.or(is_first.then_some(index));
        self.indices.insert(client, index);
        self.found.push((client, self.spill.sharing_file()));
        Ok(())
    }

    /// Replays the clients that have waited.
    pub(super) fn finish(
        mut self,
        transport: &Transport,
        damage: &mut Damage,
        sink: &mut Sink,
    ) -> anyhow::Result<Notes> {
        let (count, list) = (self.found.len(), self.list());
        let Some(first) = self.first else {
            bail!("no such client; give --client a number or an address from these: {list}");
        };
        self.session.run_out(transport.last_heard(self.found[first].0), sink)?;
        let list = if self.shows_addresses { format!(": {list}") } else { String::new() };
        let remark = if self.wanted.is_some() {
            format!("Took client {} of {count}{list}.", first + 1)
        } else {
            for (index, (client, backlog)) in self.found.into_iter().enumerate().skip(1) {
                self.session.turn_to(format!("client {}", index + 1), sink)?;
                let mut backlog = backlog.reader();
                while let Some(([micros, number, offset], message)) = backlog.take()? {
                    let moment = PacketMoment { micros: micros.cast_signed(), number, offset };
                    feed(&mut self.session, moment, message, damage, sink)?;
                }
                self.session.run_out(transport.last_heard(client), sink)?;
            }
            format!("Took {count} clients in turn{list}. --client picks one.")
        };
        let mut notes = self.session.into_notes();
        notes.remarks.extend((count > 1).then_some(remark));
        Ok(notes)
    }

    fn list(&self) -> String {
        let shown = self.found.iter().zip(1..=LISTED);
        let mut names: Vec<_> = shown.map(|((client, _), n)| format!("{n} is {client}")).collect();
        if self.found.len() > LISTED {
            names.push(format!("and {} more", self.found.len() - LISTED));
        }
        names.join(", ")
    }
}

fn feed(
    session: &mut Session,
    moment: PacketMoment,
    bytes: &[u8],
    damage: &mut Damage,
    sink: &mut Sink,
) -> anyhow::Result<()> {
    match message::decode(bytes).map(|message| message.map(session::admit)) {
        Ok(Some(Ok(message))) => return session.take(message, moment, sink),
        Ok(None) => {}
        Ok(Some(Err(_))) => damage.count(Harm::OutOfLimits, moment),
        Err(_) => damage.count(Harm::Malformed, moment),
    }
    Ok(())
}
