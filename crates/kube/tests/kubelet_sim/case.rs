//! A recorded case, and the scenario that says the same. tools/kubelet-sim/scenario.go has the fields.

use std::collections::BTreeMap;
use std::error::Error;

use crashloop_kernel::{Container, CreateFailure, Distribution, Exit, Instant, Scenario, Span};
use serde::Deserialize;

use crate::trace::Trace;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Case {
    pub name: String,
    pub kubernetes: String,
    #[serde(default)]
    feature_gates: BTreeMap<String, bool>,
    max_restart_period_seconds: Option<f64>,
    sync_frequency_seconds: Option<f64>,
    latency: Latency,
    manifest: serde_json::Value,
    containers: BTreeMap<String, serde_json::Value>,
    pub seconds: f64,
    #[serde(default)]
    pub first_pull: f64,
    broken_at: Option<f64>,
    fixed_at: Option<f64>,
    deleted_at: Option<f64>,
    node_lost_at: Option<f64>,
    kubelet_restarted_at: Option<f64>,
    #[serde(default)]
    pub traces: Vec<Trace>,
    /// What `kubectl describe` printed of one copy at the end.
    pub description: Option<String>,
    /// What the kubelet or the API server said, if it refused the case.
    pub refusal: Option<String>,
}

/// The mean time of each runtime call.
#[derive(Deserialize)]
struct Latency {
    sandbox: f64,
    create: f64,
    start: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Script {
    runs: Option<Vec<f64>>,
    exits: Option<[u8; 1]>,
    #[serde(default)]
    out_of_memory: bool,
    healthy_after: Option<f64>,
    healthy_until: Option<f64>,
    #[serde(default)]
    probe_hangs: bool,
    failure_rate: Option<f64>,
    run_when_fixed: Option<f64>,
    post_start: Option<f64>,
    pre_stop: Option<f64>,
    shutdown: Option<f64>,
    fails: Option<String>,
}

/// A negative time means never.
fn span(seconds: f64) -> Span {
    if seconds < 0.0 { Span::FOREVER } else { Span::from_secs_f64(seconds) }
}

fn fixed(seconds: f64) -> Distribution {
    Distribution::Fixed(span(seconds))
}

fn around(mean: f64, spread: f64) -> Distribution {
    Distribution::Uniform(span(mean - spread), span(mean + spread))
}

impl Case {
    pub(crate) fn end(&self) -> Instant {
        Instant::at(span(self.seconds))
    }

    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.kubernetes, self.name)
    }

    pub(crate) fn definition(&self) -> String {
        let Self { broken_at, fixed_at, deleted_at, node_lost_at, kubelet_restarted_at, .. } = self;
        let mut rest = serde_json::json!({
            "containers": self.containers, "featureGates": self.feature_gates,
            "maxRestartPeriodSeconds": self.max_restart_period_seconds, "brokenAt": broken_at,
            "fixedAt": fixed_at, "deletedAt": deleted_at, "nodeLostAt": node_lost_at,
            "kubeletRestartedAt": kubelet_restarted_at, "firstPull": self.first_pull,
            "syncFrequencySeconds": self.sync_frequency_seconds,
        });
        rest.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        format!("{} {}\n{rest}", self.manifest["kind"], self.manifest["spec"])
    }

    pub(crate) fn scenario(&self) -> Result<Scenario, Box<dyn Error>> {
        let mut contents = crashloop_kube::manifest::read_all(&self.manifest.to_string());
        if let Some(skipped) = contents.skipped.pop() {
            return Err(skipped.error.into());
        }
        let manifest = contents.workloads.remove(0);
        if let Some((_, refusal)) = manifest.refusals().next() {
            return Err(refusal.to_string().into());
        }
        let mut setup = manifest.setup;
        setup.version = self.kubernetes.parse()?;
        setup.kubelet.max_restart_period = self.max_restart_period_seconds.map(span);
        setup.kubelet.sync_frequency = self.sync_frequency_seconds.map(span);
        for (gate, &on) in &self.feature_gates {
            setup.kubelet.gates.set_named(gate, on)?;
        }
        let Latency { sandbox, create, start } = self.latency;
        setup.first_start = around(self.first_pull + sandbox + create + start, sandbox / 2.0);
        setup.start_lag = around(create + start, start / 2.0);
        (setup.broken_at, setup.fixed_at) = (self.broken_at.map(fixed), self.fixed_at.map(fixed));
        setup.deleted_at = self.deleted_at.map(span);
        setup.node_lost_at = self.node_lost_at.map(span);
        setup.kubelet_restarted_at = self.kubelet_restarted_at.map(span);
        for container in &mut setup.containers {
            if let Some(script) = self.containers.get(&container.name) {
                Script::deserialize(script)?.apply(container);
            }
        }
        Ok(setup.validate()?)
    }
}

impl Script {
    fn apply(&self, container: &mut Container) {
        container.run = match self.runs.as_deref() {
            None => Distribution::FOREVER,
            Some(&[run]) => fixed(run),
            Some(runs) => Distribution::List(runs.iter().copied().map(span).collect()),
        };
        container.exit = match self.exits {
            _ if self.out_of_memory => Exit::OutOfMemory,
            Some([code]) => Exit::Code(code),
            None => Exit::Code(1),
        };
        for (time, seconds) in [
            (&mut container.healthy_after, self.healthy_after),
            (&mut container.healthy_until, self.healthy_until),
            (&mut container.post_start, self.post_start),
            (&mut container.pre_stop, self.pre_stop),
            (&mut container.shutdown, self.shutdown),
        ] {
            if let Some(seconds) = seconds {
                *time = fixed(seconds);
            }
        }
        container.probe_hangs = self.probe_hangs;
        container.failure_rate = self.failure_rate.unwrap_or(1.0);
        container.run_when_fixed = self.run_when_fixed.map(fixed);
        match self.fails.as_deref() {
            None => {}
            Some("pull") => container.obstruction = Some(CreateFailure::Pull),
            Some("config") => container.obstruction = Some(CreateFailure::Config),
            Some("hook") => container.post_start_fails = true,
            Some("start") => (container.run, container.exit) = (fixed(0.0), Exit::StartError),
            Some(other) => panic!("no container fails by {other}"),
        }
    }
}
