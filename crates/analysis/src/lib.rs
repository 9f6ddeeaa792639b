//! Questions asked of many simulated pods.
//!
//! Each function runs a [`Scenario`](crashloop_kernel::Scenario) many times and folds the events
//! into figures: [`when`], [`at`], [`by_restart`], [`by_time`], [`watch`] and [`fleet`], and the
//! modules [`explain`], [`alert`] and [`check`]. For the same answers in words, as the command
//! gives them, use `crashloop-report`.
//!
//! ```
//! use crashloop_analysis::{Goal, Sampling, when};
//! use crashloop_kernel::{Container, Setup};
//!
//! let app = Container::new("app").with_run("5s".parse()?);
//! let scenario = Setup::new(vec![app]).validate()?;
//!
//! let sampling = Sampling::default().with_trials(1000);
//! let answer = when(&scenario, Goal::Restarts(5), None, &sampling)?;
//! assert_eq!(answer.nominal, Some("2m55s".parse()?));
//! // A real kubelet is a little late each time.
//! assert!(answer.seconds.is_some_and(|seconds| seconds.p5 > 175.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature, each on by default | Gives |
//! |---|---|
//! | `threads` | Trials on rayon's current thread pool. An answer depends on the seed, and not on the number of threads. |
//! | `charts` | [`Chart::svg`] |
//! | `png` | [`Chart::png`] |

pub mod alert;
mod at;
mod bisect;
mod chart;
pub mod check;
mod error;
pub mod explain;
mod extrapolate;
mod fleet;
mod goal;
mod horizon;
#[doc(hidden)]
pub mod parallel;
mod plot;
mod sampling;
mod spread;
mod startup_probe;
mod table;
mod watch;
mod when;

pub use at::{At, PodSnapshot, at, status_shares};
pub use chart::{Chart, ChartError};
pub use error::Error;
pub use fleet::{Fleet, FleetLoad, FleetRecovery, FleetRow, fleet};
pub use goal::Goal;
pub use plot::{fleet_chart, restarts_chart, timeline_chart};
pub use sampling::Sampling;
pub use spread::Spread;
pub use startup_probe::{
    PhaseEffect, StartupProbeSuggestion, phase_effects, suggest_startup_probes,
};
pub use table::{Extent, RestartRow, Rows, TimeRow, by_restart, by_time};
pub use watch::{WatchLine, watch};
pub use when::{Cause, Completion, Failure, Recovery, When, when};
