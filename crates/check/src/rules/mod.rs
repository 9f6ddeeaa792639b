//! What a review looks for. A rule is one file here, and one line in the list.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::rule::{Definition, Severity};

macro_rules! rules {
    ($($rule:ident in $file:ident,)*) => {
        $(mod $file;)*

        /// A kind of finding. [`Rule::summary`] describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "`summary` describes each")]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub(crate) fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$rule => &$file::RULE,)*
                }
            }
        }
    };
}

// A workload's faults are cured in this order, so a rule comes before those that its cure can raise.
rules! {
    NotChecked in not_checked,
    ProbeCannotRun in probe_cannot_run,
    PostStartFails in post_start_fails,
    SlowStartKilled in slow_start_killed,
    RestartKilled in restart_killed,
    KilledBeforeReady in killed_before_ready,
    ProbeTimeoutOverPeriod in probe_timeout_over_period,
    StartOutlastsDeadline in start_outlasts_deadline,
    StartupOutlastsRollout in startup_outlasts_rollout,
    PreStopOutlastsGrace in pre_stop_outlasts_grace,
    JobNeverFinishes in job_never_finishes,
    JobGivesUp in job_gives_up,
    RunsOverlap in runs_overlap,
    RetriesOutlastSchedule in retries_outlast_schedule,
    HangBlocksSchedule in hang_blocks_schedule,
    RolloutDropsAllPods in rollout_drops_all_pods,
    OutlastsTimeout in outlasts_timeout,
}

impl Rule {
    /// Its name in `--ignore`, in `--enable` and in the output.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// What it finds, as a sentence.
    pub fn summary(self) -> &'static str {
        self.definition().summary
    }

    /// How bad its findings are.
    pub fn severity(self) -> Severity {
        self.definition().severity
    }

    /// Reads names that are separated by commas.
    pub(crate) fn list(text: &str) -> Result<Vec<Self>, String> {
        let named = |name: &str| {
            Self::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
                let all: Vec<_> = Self::ALL.iter().map(|rule| rule.name()).collect();
                format!("there is no rule {name:?}; the rules are {}", all.join(", "))
            })
        };
        text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(named).collect()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
