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
//! | [`Rollout`] | `crashloop rollout` |
//! | [`Cron`] | `crashloop cron` |
//! | [`Plot`] | `crashloop plot` |
//! | [`explain`], [`alert`], [`check`] | The commands of those names |
//!
//! Nothing here opens a file or reads a clock: a file's text comes in as a [`Source`]. The features
//! `charts` (SVG), `png` and `threads` are on by default. With `charts` alone, the crate compiles
//! for WebAssembly.

pub use crashloop_analysis::output::{plain, plain_lines};
pub use crashloop_analysis::settings::{FLAGS, Flag, Group, Value, values};
pub use crashloop_analysis::{
    At, AtAnswer, Block, Case, Chart, Cluster, CommandLine, Comparison, Cron, CronAnswer, Drawing,
    Error, Fleet, FleetAnswer, Format, Goal, Note, Plot, PlotKind, Question, Remark, Remarks,
    Report, Result, Rollout, RolloutAnswer, RolloutForecast, RolloutOutcome, Sampling, Settings,
    Source, StartupProbeAdvice, StrategyChange, Timetable, TimetableAnswer, Watch, WatchAnswer,
    When, WhenAnswer,
};
pub use {crashloop_alert as alert, crashloop_check as check, crashloop_explain as explain};
