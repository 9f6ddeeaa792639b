//! `when`, `at`, the tables, fleets and charts, against the rules and against each other.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod agreement;
mod charts;
mod far;
mod fleets;
mod goals;

use crashloop_analysis::Sampling;
use crashloop_kernel::{Container, Scenario, Setup, Span};

fn time(text: &str) -> Span {
    text.parse().unwrap()
}

/// A pod whose one container crashes after `run`, with `edit` applied.
fn crashing(run: &str, edit: impl FnOnce(&mut Setup)) -> Scenario {
    let mut app = Container::new("app");
    app.run = run.parse().unwrap();
    let mut setup = Setup::new(vec![app]);
    edit(&mut setup);
    setup.validate().unwrap()
}

fn plain(run: &str) -> Scenario {
    crashing(run, |_| ())
}

fn trials(count: u32) -> Sampling {
    let mut sampling = Sampling::default();
    sampling.trials = Some(count);
    sampling
}
