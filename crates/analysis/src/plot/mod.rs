//! The charts of `plot` and `fleet`. Each takes labelled scenarios, to be shown side by side.

mod fleet;
mod moments;
mod restarts;
mod timeline;

pub use fleet::fleet_chart;
pub use restarts::restarts_chart;

pub(crate) use timeline::Timeline;
pub use timeline::timeline_chart;

const POD_AGE: &str = "Time since the pod was created";
