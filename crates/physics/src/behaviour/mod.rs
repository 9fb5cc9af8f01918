//! Behaviours: a name for each thing that retail does. Every branch of the physics that can change
//! a result belongs to one, and tells the [`Watcher`](crate::watch::Watcher) so.

macro_rules! behaviours {
    ($($topic:literal $title:literal $about:literal {
        $($variant:ident $name:literal $symbol:literal $says:literal)+
    })+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Behaviour { $($(#[doc = $says] $variant,)+)+ }

        impl Behaviour {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];
        }

        pub static TOPICS: &[Topic] = &[$(Topic {
            name: $topic,
            title: $title,
            about: $about,
            behaviours: &[$(Behaviour::$variant),+],
        }),+];

        pub(super) static ACCOUNTS: &[Account] = &[$($(Account {
            topic: $topic,
            name: concat!($topic, ".", $name),
            symbol: $symbol,
            says: $says,
        },)+)+];
    };
}

mod table;
mod usage;

pub use self::table::{Behaviour, TOPICS};
pub use self::usage::{Behaviours, Usage, Watching};

/// Behaviours that belong together.
pub struct Topic {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub behaviours: &'static [Behaviour],
}

pub struct Account {
    pub topic: &'static str,
    /// With its topic, as in `cylinder.land`.
    pub name: &'static str,
    /// Where the client does it.
    pub symbol: &'static str,
    pub says: &'static str,
}

impl Behaviour {
    pub fn account(self) -> &'static Account {
        &table::ACCOUNTS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.account().name
    }
}
