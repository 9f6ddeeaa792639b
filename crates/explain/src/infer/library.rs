//! Simulated pods, shared by every row that is explained.
//!
//! Nothing is simulated until a row needs it, and what a stratum holds depends only on the seed. So
//! an answer depends neither on the other rows nor on the threads.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crashloop_kernel::{KubeletConfig, Timing};

use super::model::Model;
use super::range::Range;
use super::trajectory::Trajectory;

/// How many of a stratum's pods are simulated first, to see whether the rest are needed.
pub(super) const PILOT: usize = 6;

#[derive(Debug)]
pub(super) struct Library {
    pub kubelet: KubeletConfig,
    pub seed: u64,
    pub stratum_size: u32,
    strata: Mutex<BTreeMap<Model, Arc<[Stratum]>>>,
}

/// Pods of one model whose runs fall in one narrow band.
#[derive(Debug)]
pub(super) struct Stratum {
    model: Model,
    number: u32,
    pub band: Range,
    /// The share of the model's loops that it stands for.
    pub prior: f64,
    pilot: OnceLock<Vec<Trajectory>>,
    rest: OnceLock<Vec<Trajectory>>,
}

impl Library {
    pub(super) fn new(kubelet: KubeletConfig, seed: u64, stratum_size: u32) -> Self {
        Self { kubelet, seed, stratum_size, strata: Mutex::default() }
    }

    pub(super) fn strata(&self, model: Model) -> Arc<[Stratum]> {
        let stratum = |(band, number)| Stratum {
            model,
            number,
            band,
            prior: model.prior(band),
            pilot: OnceLock::new(),
            rest: OnceLock::new(),
        };
        let mut strata = self.strata.lock().unwrap_or_else(PoisonError::into_inner);
        strata.entry(model).or_insert_with(|| model.bands().zip(0..).map(stratum).collect()).clone()
    }

    /// The first few pods of a stratum.
    pub(super) fn pilot<'c>(&self, stratum: &'c Stratum) -> &'c [Trajectory] {
        stratum.pilot.get_or_init(|| self.simulate(stratum, 0..PILOT as u32))
    }

    /// The first `count` pods of a stratum.
    pub(super) fn pods<'c>(
        &self,
        stratum: &'c Stratum,
        count: usize,
    ) -> impl Iterator<Item = &'c Trajectory> + Clone + use<'c> {
        let rest: &[Trajectory] = if count <= PILOT {
            &[]
        } else {
            stratum.rest.get_or_init(|| self.simulate(stratum, PILOT as u32..self.stratum_size))
        };
        self.pilot(stratum).iter().chain(rest).take(count)
    }

    /// A model that the version does not allow has no pods.
    fn simulate(&self, stratum: &Stratum, members: impl Iterator<Item = u32>) -> Vec<Trajectory> {
        let simulate = |member: u32| {
            let (place, variety) = scatter(member);
            let run = stratum.band.low + place * stratum.band.width();
            let scenario = stratum.model.setup(run, variety, &self.kubelet).validate().ok()?;
            let trial = u64::from(stratum.number) << 32 | u64::from(member);
            Some(Trajectory::simulate(&scenario, Timing::Sampled { seed: self.seed, trial }))
        };
        members.filter_map(simulate).collect()
    }
}

/// Points in the unit square, of which the first however many are evenly spread.
fn scatter(index: u32) -> (f64, f64) {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let step = |stride: f64| (0.5 + f64::from(index) * stride).fract();
    (step(GOLDEN), step(std::f64::consts::SQRT_2))
}
