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

mod blame;
mod caveats;
mod chart;
mod check;
mod diagnose;
mod error;
mod firing;
mod inquiry;
mod labels;
mod metrics;
mod monitoring;
mod plan;
mod prometheus;
mod promql;
mod promtool;
mod purpose;
mod rhythm;
mod rule;
mod scope;
mod scrape;
mod states;
mod subject;
mod suggest;
mod sweep;
mod trials;

pub use caveats::Caveats;
pub use chart::{run_chart, sweep_chart};
pub use check::{Finding, check};
pub use error::{AlertError, NotChecked};
pub use firing::{Clearing, Firing, Notification, Verdict};
pub use monitoring::Monitoring;
pub use prometheus::{Prometheus, PrometheusError};
pub use promql::SyntaxError;
pub use promtool::{Export, UnitTest};
pub use purpose::Purpose;
pub use rule::Rule;
pub use subject::{Metadata, Subject};
pub use suggest::Suggestion;
pub use sweep::{RuleSweep, Sweep, sweep};
