//! Reviewing the timing of a whole release, as `crashloop check` does.
//!
//! ```
//! use crashloop_check::{Check, Release, Rule};
//! use crashloop_analysis::{Question, Sampling, Source};
//!
//! let pod = "
//! kind: Pod
//! metadata: {name: web}
//! spec:
//!   containers:
//!   - {name: app, image: 'web:1', livenessProbe: {tcpSocket: {port: 80}}}
//! ";
//! let release = Release::from(&Source::new("pod.yaml", pod)?);
//! let report = Check::new().with("start-time", "45s")?.ask(&release, &Sampling::default())?;
//!
//! let review = report.answer();
//! assert_eq!(review.workloads[0].containers[0].tolerated_start, Some("20s".parse()?));
//! assert_eq!((review.findings[0].rule, review.findings[0].line), (Rule::SlowStartKilled, 6));
//! assert!(review.findings[0].fix.contains("failureThreshold: 6"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ci;
mod declared;
pub mod limits;
mod page;
mod question;
mod release;
mod review;
mod rules;
mod subject;

pub use question::Check;
pub use release::Release;
pub use review::{ContainerTiming, Finding, Review, Skipped, WorkloadTiming};
pub use rules::{Rule, Severity};
