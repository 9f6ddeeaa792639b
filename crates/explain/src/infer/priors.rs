//! How common each cause is taken to be, among pods that someone asks about.
//!
//! These are judgements and not measurements. They order the readings that fit the evidence, and
//! cannot make one fit.

// What keeps a pod restarting.

/// Most loops are an app that exits by itself.
pub(super) const CRASH: f64 = 0.55;
/// Probes that kill are the next commonest.
pub(super) const PROBE: f64 = 0.15;
/// Several containers that are not ready mostly fail for one reason.
pub(super) const SEVERAL_UNREADY: f64 = 0.8;
/// A container that is ready now is seldom looping too.
pub(super) const SEVERAL_READY: f64 = 0.03;
/// Few clusters change the kubelet's back-off, which needs 1.32 or later.
pub(super) const SHORTER_BACK_OFF: f64 = 0.01;
/// Leaks and slow hangs are common, but people more often ask about what has just begun.
pub(super) const SLOW: f64 = 0.03;
/// Restarts hours apart are common, as nodes restart, but people seldom ask about them.
pub(super) const OCCASIONAL: f64 = 0.01;

// A loop's history, against one that began with the pod and has gone on evenly.

/// A slow pull, or a dependency that broke later.
pub(super) const LATE: f64 = 0.35;
/// Unrelated restarts came first. This is for each length that the loop may have.
pub(super) const AFTER_EARLIER_RESTARTS: f64 = 0.05;
/// People restart the kubelet when they debug a node, and upgrades do.
pub(super) const KUBELET_RESTART: f64 = 0.05;
/// Runs that depend on load or on input differ in length.
pub(super) const RUNS_VARY: f64 = 0.4;
/// A probe keeps better time, unless the app hangs at random.
pub(super) const KILLS_VARY: f64 = 0.1;
/// A probe's restarts come in pairs. Each has this chance to break the pairing, by a crash or a
/// kubelet restart.
pub(super) const PAIRING_SLIPS: f64 = 0.02;

// How long runs last, as the median in seconds and the spread of a log-normal distribution.

/// Most crashes come during start-up.
pub(super) const CRASH_RUN: (f64, f64) = (8.0, 2.4);
/// Most probes give up after half a minute to a few.
pub(super) const PROBED_RUN: (f64, f64) = (60.0, 1.0);
/// Runs that vary are mostly within a factor of three of their mean.
pub(super) const RUN_SPREAD: f64 = 1.0;
/// From half a minute to a year, a loop is as likely to begin in one order of magnitude of the
/// pod's age as in the next: the least age in seconds, and the logarithm of the range.
pub(super) const LATENESS: (f64, f64) = (30.0, 14.0);
/// Likewise for the count of occasional restarts, from one to a thousand.
pub(super) const LOG_COUNTS: f64 = 7.0;

// How far the run under way may be from the usual one, as a share of it.

/// The pod's age bears out the length, but no two crashes are quite alike.
pub(super) const STEADY_VARIATION: f64 = 0.1;
/// One run was measured, and nothing shows that the others were like it.
pub(super) const UNCONFIRMED_VARIATION: f64 = 0.5;
/// The last run was unlike the others.
pub(super) const WIDE_VARIATION: f64 = 2.0;
/// That a run which has outlasted the usual one still ends within that variation.
pub(super) const OVERRUN: f64 = 0.3;

// Signs of a probe, as factors on `PROBE`.

/// SIGKILL or SIGTERM, and it has a probe that could have sent it.
pub(super) const SIGNAL_WITH_PROBE: f64 = 50.0;
/// A signal and unknown probes; or a probe and exit code 0, which an app gives that handles
/// SIGTERM.
pub(super) const HINT_OF_PROBE: f64 = 5.0;
/// An app that is stopped seldom exits with an error of its own.
pub(super) const OWN_ERROR: f64 = 0.1;
/// A failed probe is on record, though a crash makes probes fail too.
pub(super) const PROBE_FAILED: f64 = 5.0;
/// Among init containers, only a sidecar has probes.
pub(super) const PROBE_ON_INIT: f64 = 0.05;
/// An app that fails its liveness probe mostly fails its readiness probe too: the factors for a
/// running pod that is ready, and for one that is not.
pub(super) const PROBE_BY_READINESS: (f64, f64) = (0.5, 2.0);
/// A Killing event settles it. A crash stays only for runs that no simulated probe gives.
pub(super) const CRASH_DESPITE_KILLING: f64 = 0.001;

/// A few extra restarts make a crash look like a probe's kills, so one row shows no more than this.
pub(super) const PROBE_FROM_A_ROW: f64 = 0.85;

// That the run under way is the last, and the pod has recovered.

/// Many pods restart once or twice while they wait for another: the odds are this over the square
/// of the count.
pub(super) const RECOVERY: f64 = 4.0;
/// A pod that has recovered is soon ready.
pub(super) const RECOVERY_UNREADY: f64 = 0.5;
/// One that a probe has killed, and that is still not ready, is almost surely failing it again.
pub(super) const RECOVERY_UNREADY_AFTER_KILL: f64 = 0.001;

// What real pods show that simulated ones do not.

/// Any other sync turns Error into CrashLoopBackOff, so real pods sometimes show it early.
pub(super) const EARLY_BACK_OFF: f64 = 0.1;
/// A container that is not ready may be running all the same.
pub(super) const UNREADY_BUT_RUNNING: f64 = 0.3;
/// The kubelet drops events that come too fast, so there were more starts than it counted.
pub(super) const EVENTS_BEHIND: f64 = 0.05;
/// A wait may be nothing like the back-off's, as when the node was down.
pub(super) const ODD_WAIT: f64 = 0.02;
/// No single row of a watch can rule a loop out: it may be out of order, or one run may be odd.
pub(super) const ODD_ROW: f64 = 0.01;
/// That a run which a row only hints at was an unusually long one.
pub(super) const ODD_RUN: f64 = 0.05;
