//! Does a Prometheus rule catch this crash loop?
//!
//! Each trial simulates the workload, scrapes it as kube-state-metrics would, and evaluates the rules as
//! Prometheus would, with scrapes and evaluations at random phases.
//!
//! ```
//! use crashloop_analysis::Sampling;
//! use crashloop_alert::simulate::{self as alert, Monitoring, Rule, Verdict};
//! use crashloop_kernel::{Container, Setup};
//!
//! let mut app = Container::new("app");
//! app.run = "5s".parse()?;
//! let scenario = Setup::new(vec![app]).validate()?;
//!
//! let mut rule = Rule::new("Restarts", "rate(kube_pod_container_status_restarts_total[5m]) > 0")?;
//! rule.hold = "15m".parse()?;
//!
//! let findings = alert::check(&scenario, &[rule], &Monitoring::default(), &Sampling::default())?;
//! let finding = findings[0].as_ref().map_err(Clone::clone)?;
//! assert_eq!(finding.firing.verdict, Verdict::Silent);
//! assert!(finding.why.as_ref().is_some_and(|why| why.contains("the 5m window empties")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod caveats;
pub(crate) mod firing;
pub(crate) mod plan;
pub(crate) mod scope;
pub(crate) mod states;
pub(crate) mod trials;

pub use crate::chart::{run_chart, sweep_chart};
pub use crate::diagnose::purpose::Purpose;
pub use crate::diagnose::suggest::Suggestion;
pub use crate::error::{AlertError, NotChecked};
pub use crate::finding::{Finding, check};
pub use crate::metrics::subject::{Metadata, Subject};
pub use crate::monitoring::Monitoring;
pub use crate::monitoring::version::{Prometheus, PrometheusError};
pub use crate::promql::SyntaxError;
pub use crate::promtool::{Export, UnitTest};
pub use crate::rules::rule::Rule;
pub use crate::simulate::caveats::Caveats;
pub use crate::simulate::firing::{Clearing, Firing, Notification, Verdict};
pub use crate::sweep::{RuleSweep, Sweep, sweep};
