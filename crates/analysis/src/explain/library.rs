//! Simulated pods, shared by every row that is explained.
//!
//! Nothing is simulated until a row needs it, and what a cohort holds depends only on the seed. So
//! an answer depends neither on the other rows nor on the threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crashloop_kernel::{KubeletConfig, Timing};

use super::cause::Model;
use super::trajectory::Trajectory;
use super::window::Window;

/// How many of a cohort's pods are simulated first, to see whether the rest are needed.
const SCOUTS: u32 = 6;

#[derive(Debug)]
pub(super) struct Library {
    pub kubelet: KubeletConfig,
    seed: u64,
    pub cohort_size: u32,
    shelves: Mutex<BTreeMap<Model, Arc<[Cohort]>>>,
}

/// Pods of one model whose runs fall in one narrow band.
#[derive(Debug)]
pub(super) struct Cohort {
    model: Model,
    number: u32,
    pub band: Window,
    /// The share of the model's loops that it stands for.
    pub prior: f64,
    scouts: OnceLock<Vec<Trajectory>>,
    rest: OnceLock<Vec<Trajectory>>,
}

impl Library {
    pub(super) fn new(kubelet: KubeletConfig, seed: u64, cohort_size: u32) -> Self {
        Self { kubelet, seed, cohort_size, shelves: Mutex::default() }
    }

    pub(super) fn cohorts(&self, model: Model) -> Arc<[Cohort]> {
        let cohort = |(band, number)| Cohort {
            model,
            number,
            band,
            prior: model.prior(band),
            scouts: OnceLock::new(),
            rest: OnceLock::new(),
        };
        let mut shelves = self.shelves.lock().unwrap_or_else(PoisonError::into_inner);
        shelves.entry(model).or_insert_with(|| model.bands().zip(0..).map(cohort).collect()).clone()
    }

    /// The first few pods of a cohort.
    pub(super) fn scouts<'c>(&self, cohort: &'c Cohort) -> &'c [Trajectory] {
        cohort.scouts.get_or_init(|| self.simulate(cohort, 0..SCOUTS))
    }

    /// The scouts of a cohort, and as many more of its pods as make `count`.
    pub(super) fn pods<'c>(
        &self,
        cohort: &'c Cohort,
        count: usize,
    ) -> impl Iterator<Item = &'c Trajectory> + Clone + use<'c> {
        let rest: &[Trajectory] = if count <= SCOUTS as usize {
            &[]
        } else {
            cohort.rest.get_or_init(|| self.simulate(cohort, SCOUTS..self.cohort_size))
        };
        self.scouts(cohort).iter().chain(rest).take(count.max(SCOUTS as usize))
    }

    /// A model that the version does not allow has no pods.
    fn simulate(&self, cohort: &Cohort, members: Range<u32>) -> Vec<Trajectory> {
        let simulate = |member: u32| {
            let (place, variety) = scatter(member);
            let run = cohort.band.low + place * cohort.band.width();
            let scenario = cohort.model.setup(run, variety, &self.kubelet).validate().ok()?;
            let trial = u64::from(cohort.number) << 32 | u64::from(member);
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
