//! Alert rules against simulated failures.
#![cfg(test)]

mod agreement;
mod controllers;
mod findings;
mod gate;
mod generate;
mod limits;
mod survey;
mod sweep;
mod workloads;

use crashloop_alert::{Alert, Checked, Finding, Monitoring, Rule};
use crashloop_analysis::{Case, CommandLine, Question, Sampling, Settings, Source};
use crashloop_kernel::{Container, Setup, Span};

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
fn pod_with(run: &str, change: impl FnOnce(&mut Setup)) -> Case {
    let mut setup = Setup::new(vec![crashing(Container::new("app"), run)]);
    change(&mut setup);
    Case::new(setup).unwrap()
}

fn pod(run: &str) -> Case {
    pod_with(run, |_| {})
}

/// The command's flags. `--filename` names a manifest in `data/faults`.
fn settings(flags: &str) -> Settings {
    CommandLine::split(flags).unwrap().into_iter().fold(
        Settings::new(),
        |settings, (name, text)| {
            if name != "filename" {
                return settings.with(&name, &text).unwrap();
            }
            let path = format!("{}/../../data/faults/{text}", env!("CARGO_MANIFEST_DIR"));
            settings.with_manifests(Source::new(text, std::fs::read(path).unwrap()).unwrap())
        },
    )
}

fn case(flags: &str) -> Case {
    Case::from_settings(&settings(flags)).unwrap()
}

/// In `expr`, `@@` stands for the count of restarts.
fn rule(expr: &str, hold: &str) -> Rule {
    let mut rule = Rule::new("Test", &expr.replace("@@", RESTARTS)).unwrap();
    rule.hold = time(hold);
    rule
}

fn question(rule: Rule) -> Alert {
    Alert::new(vec![rule].into())
}

fn trials(count: u32) -> Sampling {
    Sampling::default().with_trials(count)
}

fn first_finding(question: &Alert, case: &Case, count: u32) -> Checked<Finding> {
    question.ask(case, &trials(count)).unwrap().answer().findings()[0].clone()
}

fn watched(case: &Case, rule: Rule, by: &Monitoring) -> Checked<Finding> {
    first_finding(&question(rule).with_monitoring(*by), case, 200)
}

fn finding(case: &Case, rule: Rule) -> Finding {
    watched(case, rule, &Monitoring::default()).unwrap()
}
