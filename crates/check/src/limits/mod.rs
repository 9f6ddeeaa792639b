//! What a workload's probes and limits allow at worst, and the least change that allows more.
//!
//! The other questions ask what is likely. These figures hold for every phase of a probe's ticks,
//! and however early or late the kubelet acts. Each change is simulated before it is returned.
//!
//! ```
//! use crashloop_check::limits::{startup_probe_for, tolerated_start};
//! use crashloop_kernel::{Container, Probe};
//!
//! let web = Container::new("web").with_liveness(Probe::default());
//! assert_eq!(tolerated_start(&web), Some("20s".parse()?));
//! let startup = startup_probe_for(&web, "45s".parse()?);
//! assert_eq!(startup.map(|probe| probe.failure_threshold), Some(6));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attempts;
mod container;
mod job;
mod lateness;

pub use container::{
    TIME_TO_STOP, Window, failure_detected, grace_for, hang_detected, is_always_killed,
    liveness_threshold_for, progress_deadline_for, startup_probe_for, tolerated_start,
};
pub use job::{JobNeeds, Jobs, Retries};

use crashloop_kernel::Timing;

/// The same trials for every review, so that its result never changes between runs.
fn trials(count: usize) -> impl Iterator<Item = Timing> {
    (0..count as u64).map(|trial| Timing::Sampled { seed: 0, trial })
}

/// The largest count, or number of seconds, that the API takes in most fields.
const MOST: u32 = i32::MAX.unsigned_abs();
