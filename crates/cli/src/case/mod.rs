//! From flags and files to one validated scenario.

mod assumed;
mod cluster;
mod containers;
mod never;
mod notes;
mod workload;

use crashloop_kernel::{Distribution, RestartPolicy, Scenario, ScenarioError, Setup, Span};

use crate::error::{Error, Result};
use crate::files;
use crate::flags::{ScenarioFlags, StoryFlags};
use crate::output::Remarks;

/// A scenario, with what the user calls it and should know about it.
pub(crate) struct Case {
    /// `base`, or the text of its `--compare`.
    pub label: String,
    pub scenario: Scenario,
    /// The workload's name.
    pub name: String,
    pub namespace: String,
    /// The check of each container's killing probe, by the container's name.
    checks: Vec<(String, String)>,
    /// What an answer takes for granted, as a sentence without its full stop.
    pub assumed: String,
    /// What came up while reading it.
    pub remarks: Remarks,
}

impl Case {
    pub(crate) fn load(label: &str, flags: &ScenarioFlags) -> Result<Self> {
        let mut remarks = Remarks::default();
        let (mut name, mut namespace, mut checks) = (flags.pod.name.clone(), None, Vec::new());
        let (mut setup, scripted, file) = match flags.pod.manifest()? {
            Some((path, manifest)) => {
                remarks.warn_about(path, &manifest.warnings);
                (name, namespace, checks) =
                    (Some(manifest.name), manifest.namespace, manifest.checks);
                (manifest.setup, manifest.scripted, Some(files::place(path, manifest.line)))
            }
            None => (Setup::new(flags.containers.invent()), Vec::new(), None),
        };
        (setup.version, setup.kubelet) = flags.cluster.resolve(&mut remarks)?;
        flags.pod.apply(&mut setup)?;
        flags.story.apply(&mut setup)?;
        // What Kubernetes would refuse matters more than a missing run time, so it is said first.
        let described = flags.containers.apply(&mut setup.containers, &scripted, &mut remarks);
        let scenario = setup.validate().map_err(|error| blame(error, flags, file))?;
        described?;

        Ok(Self {
            label: label.to_owned(),
            assumed: assumed::assumed(&scenario),
            scenario,
            name: name.filter(|name| !name.is_empty()).unwrap_or_else(|| "app".to_owned()),
            namespace: namespace.unwrap_or_else(|| "default".to_owned()),
            checks,
            remarks,
        })
    }
}

/// Names the flag that made a setup invalid, or else its file.
fn blame(error: ScenarioError, flags: &ScenarioFlags, file: Option<String>) -> Error {
    let flag = match &error {
        ScenarioError::Policy { .. } => {
            flags.pod.restart_policy.map(|_| "--restart-policy".to_owned())
        }
        ScenarioError::Probe { kind, .. } => {
            let edited =
                flags.containers.probes().iter().any(|(of, edits)| of == kind && !edits.is_empty());
            edited.then(|| format!("--{kind}"))
        }
        _ => None,
    };
    let defaulted = flag.is_none()
        && matches!(error, ScenarioError::Policy { policy: RestartPolicy::Always, .. });
    match flag.or(file) {
        Some(origin) if defaulted => {
            Error::input(origin, format!("{error}, and a pod template that sets none has Always"))
        }
        Some(origin) => Error::input(origin, error),
        None => Error::Usage(error.to_string()),
    }
}

impl StoryFlags {
    fn apply(&self, setup: &mut Setup) -> Result<()> {
        for (flag, given, lag) in [
            ("--first-start", &self.first_start, &mut setup.first_start),
            ("--start-lag", &self.start_lag, &mut setup.start_lag),
        ] {
            match given {
                Some(spec) if spec.longest() == Span::FOREVER => {
                    return Err(Error::input(
                        flag,
                        "a lag must end; for a container that never starts, use --fails",
                    ));
                }
                Some(spec) => *lag = spec.clone(),
                None => {}
            }
        }
        if let Some(Distribution::List(_)) = self.fixed_at {
            return Err(Error::input(
                "--fixed-at",
                "give one time or a range, like 10m..1h, not a list",
            ));
        }
        setup.fixed_at = self.fixed_at.clone().filter(|at| *at != Distribution::FOREVER);
        (setup.deleted_at, setup.node_lost_at) = (self.deleted_at, self.node_lost_at);
        setup.rules = self.model.unwrap_or(setup.rules);
        Ok(())
    }
}
