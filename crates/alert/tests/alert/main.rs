//! Alert rules against simulated crash loops.
#![cfg(test)]

mod agreement;
mod findings;
mod generate;
mod limits;
mod sweep;
mod workloads;

use crashloop_alert::simulate::{self as alert, Finding, Monitoring, NotChecked, Rule};
use crashloop_analysis::Sampling;
use crashloop_kernel::{Container, Scenario, Setup, Span};

const RESTARTS: &str = "kube_pod_container_status_restarts_total";
const REASON: &str = "kube_pod_container_status_waiting_reason";

fn time(text: &str) -> Span {
    text.parse().unwrap()
}

fn crashing(mut container: Container, run: &str) -> Container {
    container.run = run.parse().unwrap();
    container.exit = crashloop_kernel::Exit::Code(1);
    container
}

/// A pod whose one container fails after `run`, with whatever else `change` sets.
fn pod_with(run: &str, change: impl FnOnce(&mut Setup)) -> Scenario {
    let mut setup = Setup::new(vec![crashing(Container::new("app"), run)]);
    change(&mut setup);
    setup.validate().unwrap()
}

fn pod(run: &str) -> Scenario {
    pod_with(run, |_| {})
}

fn rule(expr: &str, hold: &str) -> Rule {
    let mut rule = Rule::new("Test", expr).unwrap();
    rule.hold = time(hold);
    rule
}

fn trials(count: u32) -> Sampling {
    let mut sampling = Sampling::default();
    sampling.trials = Some(count);
    sampling
}

fn watched(scenario: &Scenario, rule: Rule, by: &Monitoring) -> Result<Finding, NotChecked> {
    alert::check(scenario, &[rule], by, &trials(200)).unwrap().remove(0)
}

fn finding(scenario: &Scenario, rule: Rule) -> Finding {
    watched(scenario, rule, &Monitoring::default()).unwrap()
}
