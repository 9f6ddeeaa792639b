//! From what a paste says to what the inference weighs.

pub(crate) mod clock;
pub(crate) mod events;
pub(crate) mod node_clocks;
pub(crate) mod peers;
pub(crate) mod statuses;
