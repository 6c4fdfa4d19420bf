//! The rules, on a real store and with a made-up caller.

mod events;
mod importing;
mod plan;
mod sittings;
mod world;
