//! Does a Prometheus rule catch this crash loop?
//!
//! Each trial simulates the pod, scrapes it as kube-state-metrics would, and evaluates the rules as
//! Prometheus would, with scrapes and evaluations at random phases.
//!
//! ```
//! use crashloop_analysis::Sampling;
//! use crashloop_analysis::alert::{self, Monitoring, Rule, Verdict};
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

mod chart;
mod check;
mod diagnose;
mod firing;
mod inquiry;
mod labels;
mod metrics;
mod monitoring;
mod plan;
mod promql;
mod promtool;
mod rhythm;
mod rule;
mod scrape;
mod states;
mod suggest;
mod sweep;

use crashloop_kernel::{ScenarioError, Span};

pub use chart::{run_chart, sweep_chart};
pub use check::{Finding, check};
pub use firing::{Clearing, Firing, Verdict};
pub use monitoring::{Monitoring, Prometheus, PrometheusError};
pub use plan::NotChecked;
pub use promql::syntax::SyntaxError;
pub use promtool::{Export, UnitTest};
pub use rule::Rule;
pub use suggest::Suggestion;
pub use sweep::{RuleSweep, Sweep, sweep};

/// Why no rule can be checked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AlertError {
    /// The scrape interval does not suit the time watched.
    #[error("{}", monitoring::misfit("scrapes", *every, *until))]
    #[non_exhaustive]
    Scrape {
        /// The interval.
        every: Span,
        /// The time watched.
        until: Span,
    },
    /// The evaluation interval does not suit the time watched.
    #[error("{}", monitoring::misfit("evaluations", *every, *until))]
    #[non_exhaustive]
    Evaluate {
        /// The interval.
        every: Span,
        /// The time watched.
        until: Span,
    },
    /// One trial's samples would not fit in memory.
    #[error("that many pods make too many samples; watch them for a shorter time")]
    TooManySamples,
    /// A sweep's range is empty or endless, or starts at zero.
    #[error("a sweep goes from a time above zero to a longer one, like 1s..15m")]
    SweepRange,
    /// A sweep names a container that the pod does not have.
    #[error("the pod has no container number {0}")]
    NoContainer(usize),
    /// One of a sweep's scenarios is not valid.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The sample cannot be drawn.
    #[error(transparent)]
    Sampling(#[from] crate::Error),
}
