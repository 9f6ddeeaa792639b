//! Reviewing the timing of a whole release, as `crashloop check` does.
//!
//! ```
//! use crashloop_analysis::{Question, Sampling, Source};
//! use crashloop_check::{Check, Release, Rule};
//!
//! let pod = "
//! kind: Pod
//! metadata: {name: web}
//! spec:
//!   containers:
//!   - {name: app, image: 'web:1', livenessProbe: {tcpSocket: {port: 80}}}
//! ";
//! let source = Source::new("pod.yaml", pod)?;
//! let check = Check::new().with("start-time", "45s")?;
//! let report = check.ask(&Release::from(&source), &Sampling::default())?;
//!
//! let review = report.answer();
//! assert_eq!(review.workloads[0].containers[0].tolerated_start, Some("20s".parse()?));
//! assert_eq!((review.findings[0].rule, review.findings[0].line), (Rule::SlowStartKilled, 6));
//! assert!(review.apply(&source)?.contains("startupProbe: {tcpSocket: {port: 80}, failureThreshold: 6}"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cures;
mod declared;
mod demonstration;
mod difference;
mod judge;
mod limits;
mod needs;
mod output;
mod question;
mod release;
mod review;
mod reviewer;
mod rule;
mod rules;
mod slow_start;
mod subject;

pub use limits::probes::Window;
pub use question::Check;
pub use release::Release;
pub use review::{Change, ContainerTiming, Finding, Review, Skipped, WorkloadTiming};
pub use rule::Severity;
pub use rules::Rule;
