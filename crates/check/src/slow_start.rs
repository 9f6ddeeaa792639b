//! What becomes of a start that is slower than a container's probes allow.

use crashloop_analysis::killed_starts;
use crashloop_kernel::{Distribution, ProbeKind, Setup, Span, Workload};

use crate::demonstration::Demonstration;
use crate::limits::probes::starting;
use crate::limits::trials::{Simulated, sampling};
use crate::subject::{Allowance, Subject};

pub(crate) struct SlowStart<'s> {
    subject: &'s Subject<'s>,
    index: usize,
    pub start: Span,
    pub allowance: &'s Allowance,
    period: Span,
}

impl<'s> SlowStart<'s> {
    /// There is none if the container's probes allow such a start.
    pub(crate) fn of(subject: &'s Subject<'s>, index: usize, start: Option<Span>) -> Option<Self> {
        let allowance = subject.allowances[index].as_ref()?;
        let start = start.filter(|&start| start > allowance.start)?;
        let period = allowance.container.probe(allowance.killer)?.period;
        Some(Self { subject, index, start, allowance, period })
    }

    /// Image pulls that let the probe's ticks fall anywhere in the start.
    fn pulls(&self) -> Distribution {
        Distribution::Uniform(Span::SECOND, Span::SECOND + self.period)
    }

    /// The share of whole pods in which a first start of this length is killed.
    pub(crate) fn killed_share(&self, start: Span) -> Simulated<f64> {
        let sound = self.subject.sound().with_workload(Workload::Pod);
        let mut pod: Setup = sound.with_first_start(self.pulls());
        pod.active_deadline = None;
        pod.containers.iter_mut().for_each(|it| it.healthy_after = Distribution::ZERO);
        pod.containers[self.index] = starting(&self.allowance.container, start);
        Ok(killed_starts(&pod.validate()?, self.index, &sampling()))
    }

    /// The container whose `postStart` hook holds the probes back for all of the first start.
    pub(crate) fn shield(&self) -> Simulated<Option<&'s str>> {
        let mut later = self.subject.setup.containers[self.index + 1..].iter();
        let Some(hooked) = later.find(|it| it.post_start.shortest() > Span::ZERO) else {
            return Ok(None);
        };
        // If a somewhat slower start is never killed either, that is not luck.
        let margin = Span::from_millis(self.period.as_millis() / 4) + Span::SECOND;
        Ok((self.killed_share(self.start + margin)? == 0.0).then_some(&hooked.name))
    }

    /// A question about this container, with the probes that can kill its start.
    pub(crate) fn with_probes(&self, mut shown: Demonstration) -> Demonstration {
        let Self { subject, index, allowance, .. } = *self;
        let own = &subject.setup.containers[index];
        if allowance.killer == ProbeKind::Liveness && own.startup.is_some() {
            shown = shown.flag("startup", subject.named(index, "none"));
            let delayed = allowance.container.liveness.filter(|&it| Some(it) != own.liveness);
            if let Some(liveness) = delayed {
                let delay = format!("delay={}", liveness.initial_delay);
                shown = shown.flag("liveness", subject.named(index, delay));
            }
        }
        shown
    }

    /// Shows the kill. A start that is only just too slow is hardly ever killed, so it is made longer.
    pub(crate) fn demonstration(&self) -> Simulated<Demonstration> {
        let Self { subject, index, .. } = *self;
        let mut start = self.start;
        let mut step = Span::SECOND;
        while step <= self.period * 2 && self.killed_share(start)? == 0.0 {
            start = self.start + step;
            step = step * 2;
        }
        let shown = subject.staying_up(subject.first_kill(index), index, "healthy-after", start);
        Ok(self.with_probes(shown).flag("first-start", self.pulls()))
    }

    pub(crate) fn line(&self) -> Option<usize> {
        self.subject.probe(self.index, self.allowance.killer).map(|probe| probe.line)
    }
}
