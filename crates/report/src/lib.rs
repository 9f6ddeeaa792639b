//! Answers about Kubernetes crash loops, as typed reports and in plain words.
//!
//! This is all that the `crashloop` command does, but for reading files and printing. Describe a
//! pod as a [`Case`], ask it a [`Question`], and read the [`Report`] as figures, as sentences, or
//! rendered in a [`Format`].
//!
//! ```
//! use crashloop_report::{Case, Format, Goal, Question, Sampling, Settings, When};
//!
//! let settings = Settings::new().with("run", "5s")?.with("kubernetes", "1.34")?;
//! let case = Case::from_settings(&settings)?;
//! let report = When::new(Goal::Restarts(5)).ask(&case, &Sampling::default().with_trials(500))?;
//!
//! assert_eq!(report.answer().nominal, Some("2m55s".parse()?));
//! assert!(report.sentences()[0].starts_with("RESTARTS reaches 5 about 3m"));
//! assert!(report.render(Format::Json)?.contains(r#""nominal_seconds": 175"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Question | Command |
//! |---|---|
//! | [`When`] | `crashloop when` |
//! | [`At`] | `crashloop at` |
//! | [`Timetable`] | `crashloop table` |
//! | [`Watch`] | `crashloop watch` |
//! | [`Fleet`] | `crashloop fleet` |
//! | [`Plot`] | `crashloop plot` |
//! | [`explain`], [`alert`], [`check`] | The commands of those names |
//!
//! Nothing here opens a file or reads a clock: a file's text comes in as a [`Source`]. The features
//! `charts` (SVG), `png` and `threads` are on by default. With `charts` alone, the crate compiles
//! for WebAssembly.

pub mod alert;
mod at;
mod case;
pub mod check;
mod error;
pub mod explain;
mod fleet;
mod note;
mod plot;
mod question;
mod remarks;
mod render;
mod report;
mod settings;
mod source;
mod timetable;
mod watch;
mod when;

pub use at::{At, AtAnswer};
pub use case::Case;
pub use crashloop_analysis::{Chart, Goal, Sampling};
pub use error::{Error, Result};
pub use fleet::{Fleet, FleetAnswer};
pub use note::*;
pub use plot::{Drawing, Plot, PlotKind};
pub use question::Question;
pub use remarks::{Remark, Remarks};
pub use render::{Format, plain, plain_lines};
pub use report::{Comparison, Report};
pub use settings::{Cluster, Settings, positive_time};
pub use source::Source;
pub use timetable::{Timetable, TimetableAnswer};
pub use watch::{Watch, WatchAnswer};
pub use when::{When, WhenAnswer};
