//! What every controller does.

use crate::context::Context;
use crate::pods::Pods;
use crate::{Instant, PodId};

/// A controller creates and deletes pods. It acts when it is made, when one of its pods changes, and
/// when a timer of its own is due.
pub(crate) trait Controller {
    /// When its next timer is due.
    fn due(&self) -> Instant;

    /// Hears that a pod's status has changed, or that it is deleted or gone. It does not hear of a
    /// deletion that it made itself.
    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>);

    /// Does what is due.
    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>);
}

/// What happens at time zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The workload is created. A CronJob is created at a random moment of its schedule.
    Install,
    /// The workload's template becomes the scenario's. Until then its pods were healthy, and they
    /// stop as the scenario's do. A CronJob is due. A kind with no rollout is just created.
    Update,
}

/// How much of a workload is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// One pod stands for all the replicas, and one Job for all those of a CronJob.
    OnePod,
    All(Start),
}
