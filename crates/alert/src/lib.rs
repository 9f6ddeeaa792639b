//! Do these Prometheus rules catch this failure? This is `crashloop alert`.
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
//!
//! Each trial simulates the workload, scrapes it as kube-state-metrics would, and evaluates the rules
//! as Prometheus would, with scrapes and evaluations at random phases.
//!
//! # The way through the source
//!
//! Start at `question.rs`, where [`Alert`] calls the rest. Each part uses only those above it.
//!
//! | Part | Its job |
//! |---|---|
//! | `monitoring/` | When Prometheus scrapes and evaluates, and what its versions do differently |
//! | `metrics/` | From a workload's trial to kube-state-metrics' series. A new metric is a line in its table. |
//! | `promql/` | Parses an expression, and evaluates it on those series |
//! | `rule_file/`, `rules/` | From YAML to [`Rules`] |
//! | `simulate/` | Runs rules against trials, in each reading of the input, and sums them up as a [`Firing`] |
//! | `diagnose/` | Why a rule misses, and which rule would not |
//! | `finding.rs`, `sweep/`, `survey/` | The three questions: one scenario, many run times, and a fixed set of failures |
//! | `expect.rs` | Turns an answer into a check |
//! | `answer.rs`, `words/`, `chart.rs`, `promtool.rs` | The answer as JSON, as sentences and tables, as a picture, and as a test |

mod answer;
mod chart;
mod diagnose;
mod expect;
mod finding;
mod metrics;
mod monitoring;
mod promql;
mod promtool;
mod question;
pub mod rule_file;
mod rules;
mod simulate;
mod survey;
mod sweep;
mod words;

pub use answer::AlertAnswer;
pub use diagnose::{Purpose, Suggestion};
pub use expect::{Expect, Expectation};
pub use finding::Finding;
pub use metrics::Exporter;
pub use monitoring::{Monitoring, Prometheus, PrometheusError};
pub use promql::SyntaxError;
pub use promtool::{Export, UnitTest};
pub use question::Alert;
pub use rules::{Rule, Rules};
pub use simulate::{Caveats, Checked, Clearing, Firing, NotChecked, Notification, Verdict};
pub use sweep::{RuleSweep, SweepRange};
pub use words::survey::{FailureAnswer, SurveyAnswer};
