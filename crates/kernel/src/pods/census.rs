//! How many pods are in each state, kept up as they change so that no sync has to count them.

use crate::{Revision, WorkloadStatus};

/// How far a pod is on its way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Active,
    /// It has reached a terminal phase by itself.
    Ended,
    /// It is deleted, and its containers may still run.
    Terminating,
    /// It is deleted and has a terminal phase, but is still listed.
    Stopped,
    Gone,
}

impl Stage {
    pub(crate) const LISTED: &[Self] =
        &[Self::Active, Self::Ended, Self::Terminating, Self::Stopped];
}

/// Each of these implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Readiness {
    Exists,
    /// Its Ready condition holds, as it may while the pod is terminating.
    Ready,
    /// Its controller has seen it Ready for `minReadySeconds`.
    Available,
}

/// What a controller makes of a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PodState {
    pub stage: Stage,
    pub readiness: Readiness,
}

impl PodState {
    pub(crate) const GONE: Self = Self { stage: Stage::Gone, readiness: Readiness::Exists };
    pub(crate) const AVAILABLE: Self =
        Self { stage: Stage::Active, readiness: Readiness::Available };
}

/// Counts by revision, stage and least readiness.
#[derive(Debug, Default)]
pub(crate) struct Census([[[u32; 3]; 5]; 2]);

impl Census {
    pub(super) fn record(&mut self, revision: Revision, from: PodState, to: PodState) {
        let by_stage = &mut self.0[revision as usize];
        if from.stage != Stage::Gone {
            let left = &mut by_stage[from.stage as usize][..=from.readiness as usize];
            left.iter_mut().for_each(|count| *count -= 1);
        }
        if to.stage != Stage::Gone {
            let entered = &mut by_stage[to.stage as usize][..=to.readiness as usize];
            entered.iter_mut().for_each(|count| *count += 1);
        }
    }

    /// How many pods of one revision are in any of these stages, and at least this ready.
    #[inline]
    pub(crate) fn count(&self, revision: Revision, stages: &[Stage], least: Readiness) -> u32 {
        stages.iter().map(|&stage| self.0[revision as usize][stage as usize][least as usize]).sum()
    }

    /// A status with only the pods that get traffic filled in.
    #[inline]
    pub(crate) fn serving(&self) -> WorkloadStatus {
        WorkloadStatus {
            ready_old: self.count(Revision::Old, &[Stage::Active], Readiness::Ready),
            ready_new: self.count(Revision::New, &[Stage::Active], Readiness::Ready),
            ..WorkloadStatus::default()
        }
    }

    /// Like [`Self::count`], for both revisions.
    #[inline]
    pub(crate) fn total(&self, stages: &[Stage], least: Readiness) -> u32 {
        self.count(Revision::Old, stages, least) + self.count(Revision::New, stages, least)
    }
}
