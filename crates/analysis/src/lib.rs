//! Questions asked of many simulated pods.
//!
//! Each function runs a [`Scenario`](crashloop_kernel::Scenario) many times on rayon's current
//! thread pool and folds the events into a typed answer. The answer depends on the seed, and not
//! on the number of threads.
//!
//! ```
//! use crashloop_analysis::{Goal, Sampling, when};
//! use crashloop_kernel::{Container, Setup};
//!
//! let mut app = Container::new("app");
//! app.run = "5s".parse()?;
//! let scenario = Setup::new(vec![app]).validate()?;
//!
//! let answer = when(&scenario, Goal::Restarts(5), None, &Sampling::default())?;
//! assert_eq!(answer.nominal, Some("2m55s".parse()?));
//! // A real kubelet is a little late each time.
//! assert!(answer.seconds.is_some_and(|seconds| seconds.p5 > 175.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod alert;
mod at;
mod chart;
pub mod check;
mod compat;
mod error;
pub mod explain;
mod fleet;
#[doc(hidden)]
pub mod parallel;
mod plot;
mod rescue;
mod sampling;
mod spread;
mod steady;
mod table;
mod watch;
mod when;

pub use at::{At, PodSnapshot, at, status_shares};
pub use chart::{Chart, ChartError};
#[allow(deprecated, reason = "these are the earlier names")]
pub use compat::*;
pub use error::Error;
pub use fleet::{Fleet, FleetLoad, FleetRecovery, FleetRow, fleet};
pub use plot::{fleet_chart, restarts_chart, timeline_chart};
pub use rescue::{StartupProbeSuggestion, suggest_startup_probes};
pub use sampling::Sampling;
pub use spread::Spread;
pub use table::{Extent, RestartRow, Rows, TimeRow, by_restart, by_time};
pub use watch::{WatchLine, watch};
pub use when::{Cause, Completion, Failure, Goal, Recovery, When, when};
