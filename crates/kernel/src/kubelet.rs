//! The kubelet's settings, and the back-off curve that they give.

use crate::{Gate, GateError, Gates, Span, Version};

/// A delay that doubles up to a cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Curve {
    /// The first delay.
    pub first: Span,
    /// The longest delay.
    pub cap: Span,
}

impl Curve {
    /// 10 s, doubling to 300 s.
    pub const DEFAULT: Self = Self { first: Span::from_secs(10), cap: Span::from_secs(300) };
    /// 1 s, doubling to 60 s: what the decay gate is meant to give.
    pub const REDUCED: Self = Self { first: Span::SECOND, cap: Span::from_secs(60) };

    /// A back-off record older than this is forgotten, whatever the curve.
    pub const RESET_AFTER: Span = Span::from_secs(600);

    /// Each delay in turn, ending with the cap.
    pub fn delays(self) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self.first), move |&delay| {
            (Span::ZERO < delay && delay < self.cap).then(|| self.after(delay))
        })
    }

    #[inline]
    pub(crate) fn after(self, delay: Span) -> Span {
        (delay * 2).min(self.cap)
    }
}

/// The parts of a KubeletConfiguration that change restart timing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KubeletConfig {
    /// `featureGates`
    pub gates: Gates,
    /// `crashLoopBackOff.maxContainerRestartPeriod`
    pub max_restart_period: Option<Span>,
    /// `syncFrequency`, if it is not a minute.
    pub sync_frequency: Option<Span>,
}

/// Why a kubelet would not start with a configuration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KubeletError {
    /// A gate is not valid in this version.
    #[error(transparent)]
    Gate(#[from] GateError),
    /// The period is outside 1 s to 300 s.
    #[error("maxContainerRestartPeriod is {0}, but the kubelet accepts only 1s to 300s")]
    PeriodOutOfRange(Span),
    /// The period is set while its gate is off.
    #[error(
        "maxContainerRestartPeriod is set while the feature gate {gate} is off, so a {0} kubelet would not start; turn the gate on",
        gate = Gate::BackOffMax
    )]
    PeriodWithoutGate(Version),
    /// The period is set in a version that does not have it.
    #[error("Kubernetes {0} has no maxContainerRestartPeriod; it came in {since}", since = Gate::BackOffMax.since())]
    PeriodUnknown(Version),
    /// `syncFrequency` is zero, or longer than the model can count.
    #[error("syncFrequency is {0}, but it must be over 0s and at most 100 years")]
    SyncFrequencyOutOfRange(Span),
}

impl KubeletConfig {
    /// The `syncFrequency` of a kubelet that sets none.
    pub const DEFAULT_SYNC_FREQUENCY: Span = Span::from_secs(60);

    /// The base wait after a sync that had no error.
    #[inline]
    pub(crate) fn resync_interval(&self) -> Span {
        self.sync_frequency.unwrap_or(Self::DEFAULT_SYNC_FREQUENCY)
    }

    /// Sets `maxContainerRestartPeriod` and turns its gate on.
    pub fn limit_period(&mut self, period: Span) {
        self.max_restart_period = Some(period);
        self.gates.set(Gate::BackOffMax, true);
    }

    /// Gives [`Curve::REDUCED`], by whichever settings do that in `version`.
    pub fn reduce_decay(&mut self, version: Version) {
        self.gates.set(Gate::ReducedDecay, true);
        self.max_restart_period =
            self.gates.is_on(Gate::BackOffMax, version).then_some(Curve::REDUCED.cap);
    }

    /// The crash back-off curve in `version`.
    ///
    /// ```
    /// use crashloop_kernel::{Gate, KubeletConfig};
    ///
    /// let mut config = KubeletConfig::default();
    /// config.gates.set(Gate::ReducedDecay, true);
    /// assert_eq!(config.curve("1.34".parse()?)?.cap.to_string(), "1m");
    /// assert_eq!(config.curve("1.35".parse()?)?.cap.to_string(), "5m");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a kubelet of that version would refuse to start.
    pub fn curve(&self, version: Version) -> Result<Curve, KubeletError> {
        if self.max_restart_period.is_some() && version < Gate::BackOffMax.since() {
            return Err(KubeletError::PeriodUnknown(version));
        }
        let resync = self.resync_interval();
        if resync == Span::ZERO || resync > Span::LONGEST {
            return Err(KubeletError::SyncFrequencyOutOfRange(resync));
        }
        self.gates.check(version)?;
        let on = |gate| self.gates.is_on(gate, version);
        let base = if on(Gate::ReducedDecay) { Curve::REDUCED } else { Curve::DEFAULT };
        let cap = match (on(Gate::BackOffMax), self.max_restart_period) {
            (false, None) => base.cap,
            (false, Some(_)) => return Err(KubeletError::PeriodWithoutGate(version)),
            // The field's default takes no notice of the decay gate.
            (true, None) => Curve::DEFAULT.cap,
            (true, Some(cap)) if (Span::SECOND..=Curve::DEFAULT.cap).contains(&cap) => cap,
            (true, Some(cap)) => return Err(KubeletError::PeriodOutOfRange(cap)),
        };
        Ok(Curve { first: base.first.min(cap), cap })
    }
}
