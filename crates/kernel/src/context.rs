//! What every part of a simulation shares.

use crate::event::Sink;
use crate::process::Outage;
use crate::sampler::Sampler;
use crate::{Revision, Scenario, Timing};

pub(crate) struct Context<'s, 'o> {
    pub scenario: &'s Scenario,
    /// The template of the pods from before an update.
    pub old: &'s Scenario,
    pub sampler: Sampler,
    pub sink: Sink<'o>,
    pub outage: Outage,
}

impl<'s, 'o> Context<'s, 'o> {
    pub(crate) fn new(scenario: &'s Scenario, timing: Timing, sink: Sink<'o>) -> Self {
        let mut sampler = Sampler::new(timing);
        let outage = Outage::draw(scenario, &mut sampler);
        Self { scenario, old: scenario, sampler, sink, outage }
    }

    /// Does something to a pod of this revision, which finds its own template in `scenario`.
    #[inline]
    pub(crate) fn as_revision<T>(
        &mut self,
        revision: Revision,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let new = self.scenario;
        if revision == Revision::Old {
            self.scenario = self.old;
        }
        let result = act(self);
        self.scenario = new;
        result
    }
}
