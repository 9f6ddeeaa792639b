//! What every part of a simulation shares.

use crate::Scenario;
use crate::event::Sink;
use crate::process::Outage;
use crate::sampler::Sampler;

pub(crate) struct Context<'s, 'o> {
    pub scenario: &'s Scenario,
    pub sampler: Sampler,
    pub sink: Sink<'o>,
    pub outage: Outage,
}
