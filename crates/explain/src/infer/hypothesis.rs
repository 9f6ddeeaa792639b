//! One account of how a pod came to look as it does.

use super::Kind;
use super::model::{BackOff, Cause, Model};
use super::priors;

/// A probe's restarts come in pairs once its loop has had this many.
const PAIRED_FROM: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hypothesis {
    pub model: Model,
    pub onset: Onset,
    /// How many of the restarts are not the loop's: they came before its onset or, if that was the
    /// pod's creation, are those of a container that has since stayed up.
    pub earlier_restarts: u32,
    /// How many are the loop's own.
    pub restarts: u32,
    /// Whether one more restart came somewhere in the loop, which shifts a probe's pairs.
    pub slipped: bool,
    /// Whether the latest runs are taken to be unlike the others.
    pub runs_vary: bool,
    pub prior: f64,
}

/// When the back-off that is in force began to grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Onset {
    Creation,
    /// At any later time.
    Late,
    /// When the kubelet restarted, during the same loop.
    KubeletRestart,
}

impl Hypothesis {
    /// A loop that began with the pod, and accounts for all its restarts.
    pub(super) fn plain(model: Model, restarts: u32, prior: f64) -> Self {
        let onset = Onset::Creation;
        Self {
            model,
            onset,
            earlier_restarts: 0,
            restarts,
            slipped: false,
            runs_vary: false,
            prior,
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match (self.model.cause, self.model.back_off, self.onset) {
            (Cause::Probe(_), ..) => Kind::ProbeKill,
            (Cause::Exits(2..), ..) => Kind::SeveralContainers,
            (_, BackOff::Capped(_) | BackOff::Reduced, _) => Kind::ShorterBackOff,
            (.., Onset::Late) => Kind::StartedLate,
            (.., Onset::Creation) if self.earlier_restarts > 0 => Kind::SeveralContainers,
            _ => Kind::Crash,
        }
    }

    /// The same loop with its pairs shifted by one, if its restarts come in pairs.
    pub(super) fn slip(self) -> Option<Self> {
        let is_paired = self.model.cause.is_probe() && self.restarts >= PAIRED_FROM;
        let chance = (priors::PAIRING_SLIPS * f64::from(self.restarts)).min(1.0);
        (is_paired && self.earlier_restarts == 0).then(|| Self {
            restarts: self.restarts - 1,
            slipped: true,
            prior: self.prior * chance,
            ..self
        })
    }

    /// How far RESTARTS is ahead of the simulated loop's count.
    pub(super) fn offset(&self) -> u32 {
        self.earlier_restarts + u32::from(self.slipped)
    }
}
