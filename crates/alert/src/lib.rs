//! Do these Prometheus rules catch this crash loop? This is `crashloop alert`.
//!
//! ```
//! use crashloop_alert::{Alert, Expect, Expectation, Rules};
//! use crashloop_analysis::{Case, Question, Sampling, Settings};
//!
//! let case = Case::from_settings(&Settings::new().with("run", "6m")?)?;
//! let question = Alert::new(Rules::standard()).with_expectation(Expectation::new(Expect::Fires));
//! let report = question.ask(&case, &Sampling::default().with_trials(100))?;
//!
//! assert!(report.sentences()[0].starts_with("KubePodCrashLooping does not fire"));
//! assert_eq!(report.answer().failures().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ask;
mod chart;
mod diagnose;
mod error;
mod expect;
mod finding;
mod metrics;
mod monitoring;
mod note;
mod promql;
mod promtool;
mod question;
pub mod rule_file;
mod rules;
pub mod simulate;
mod sweep;
mod watched;
mod words;

pub use crate::simulate::{
    Caveats, Finding, Firing, Monitoring, NotChecked, Prometheus, Purpose, Rule, Sweep, UnitTest,
    Verdict,
};
pub use expect::{Expect, Expectation};
pub use note::AlertNote;
pub use question::Alert;
pub use rules::Rules;
pub use sweep::range::SweepRange;
pub use words::json::AlertAnswer;
