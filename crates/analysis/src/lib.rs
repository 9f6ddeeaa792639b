//! Questions asked of many simulated pods.
//!
//! [`Settings`] and files become a [`Case`]. A [`Question`] runs its scenario many times and folds
//! the events into a [`Report`]: [`When`], [`At`], [`Timetable`], [`Watch`], [`Fleet`], [`Rollout`]
//! and [`Cron`], each in the folder of its command, with its figures and its words. The figures
//! alone come from functions such as [`when`]:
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

mod at;
pub mod bisect;
mod case;
pub mod chart;
mod cron;
mod error;
mod extrapolate;
mod fleet;
mod goal;
mod horizon;
pub mod limit;
mod note;
pub mod output;
pub mod parallel;
pub mod plot;
mod question;
mod remarks;
mod rollout;
mod sampling;
pub mod settings;
mod source;
mod spread;
mod startup_probe;
mod table;
mod watch;
mod when;

pub use at::{At, AtAnswer, PodSnapshot, at, status_shares};
pub use case::{Alternative, Case, Legend, waits};
pub use chart::{Chart, ChartError};
pub use cron::{Cron, CronAnswer};
pub use error::{Error, Result};
pub use fleet::{Fleet, FleetAnswer, FleetRecovery, FleetRow, fleet};
pub use goal::Goal;
pub use limit::Limit;
pub use note::{Note, StartupProbeAdvice};
pub use output::{Block, Comparison, Format, Layout, Report};
pub use plot::{Drawing, Plot, PlotKind, fleet_chart, restarts_chart, timeline_chart};
pub use question::Question;
pub use remarks::{Remark, Remarks};
pub use rollout::{
    ChangedField, OutcomeShare, Rollout, RolloutAnswer, RolloutForecast, RolloutOutcome,
    RolloutWatch, StrategyChange, ToolForecast,
};
pub use sampling::{Progress, Sampling};
pub use settings::{Cluster, CommandLine, Settings};
pub use source::Source;
pub use spread::Spread;
pub use startup_probe::{
    PhaseEffect, StartupProbeSuggestion, killed_starts, phase_effects, startup_probe_for,
    suggest_startup_probes,
};
pub use table::{
    Extent, RestartRow, Rows, TimeRow, Timetable, TimetableAnswer, by_restart, by_time,
};
pub use watch::{Watch, WatchAnswer, WatchLine, watch};
pub use when::{Cause, Completion, Failure, Recovery, When, WhenAnswer, when};
