//! From settings to a valid scenario, or to the setting that is at fault.

use crashloop_kernel::{RestartPolicy, Scenario, ScenarioError, Setup};
use crashloop_kube::manifest::{Doubt, Effect, Manifest, Setting};

use super::implied::{self, Told};
use super::manifests::{self, Chosen};
use super::workload::Topic;
use super::{Settings, doubts};
use crate::error::{Error, Result};
use crate::remarks::Remarks;

impl Settings {
    /// The workload that the files and the name pick.
    pub(crate) fn choose(&self, remarks: &mut Remarks) -> Result<Option<Chosen>> {
        manifests::choose(&self.manifests, self.name(), remarks)
    }

    /// Applies everything to the chosen workload, or to a pod made up from the settings alone.
    /// The scenario is the likelier reading of each of the doubts.
    pub(crate) fn scenario(
        &self,
        chosen: Option<&Chosen>,
        remarks: &mut Remarks,
    ) -> Result<(Scenario, Vec<Doubt>)> {
        let mut own = Remarks::default();
        let (mut setup, told) = self.setup(chosen, &mut own)?;
        // What Kubernetes would refuse matters more than a missing run time, so it is said first.
        let has_run = match self.topic {
            Topic::Rollout => Ok(()),
            Topic::Pod | Topic::Schedule => {
                implied::require_a_run(&mut setup, &told, scripted(chosen), &mut own)
            }
        };
        let open = chosen.map_or(&[][..], |chosen| &chosen.manifest.doubts);
        let doubts = doubts::settle(&mut setup, &told, open);
        let scenario = setup.validate().map_err(|error| self.blame(error, chosen))?;
        chosen.map_or(Ok(()), |chosen| self.check_refusals(chosen))?;
        has_run?;

        if let Some(Chosen { file, mut manifest, .. }) = chosen.cloned() {
            self.drop_warnings(&mut manifest);
            implied::drop_warnings(&scenario, &told, &mut manifest);
            remarks.warn_about(&file, &manifest.warnings);
        }
        remarks.append(&own);
        Ok((scenario, doubts))
    }

    fn setup(&self, chosen: Option<&Chosen>, remarks: &mut Remarks) -> Result<(Setup, Vec<Told>)> {
        let mut setup = match chosen {
            Some(chosen) => chosen.manifest.setup.clone(),
            None => Setup::new(self.fields.containers.invent()),
        };
        let cluster = self.cluster()?;
        remarks.append(&cluster.remarks);
        setup.version = cluster.version();
        setup.kubelet = cluster.kubelet();
        if chosen.is_none() {
            self.fields.workload.invent(&mut setup, self.topic)?;
        }
        self.fields.workload.apply(&mut setup.workload)?;
        setup.restart_policy = self.fields.restart_policy.unwrap_or(setup.restart_policy);
        setup.grace = self.fields.grace.unwrap_or(setup.grace);
        self.fields.timing.apply(&mut setup)?;
        let mut told = self.fields.containers.apply(&mut setup.containers, remarks)?;
        if chosen.is_none() && self.topic == Topic::Rollout {
            implied::await_readiness(&mut setup.containers, &told);
        }
        implied::complete(&mut setup, &mut told, scripted(chosen), remarks)?;
        Ok((setup, told))
    }

    /// Refuses a workload that a patch changes, and what the API server would refuse unless a
    /// setting has replaced it.
    fn check_refusals(&self, chosen: &Chosen) -> Result<()> {
        chosen.check_patches(match self.topic {
            Topic::Rollout => Effect::Rollout(""),
            Topic::Pod | Topic::Schedule => Effect::Timing(""),
        })?;
        let Chosen { file, manifest, .. } = chosen;
        let stands = |(setting, _): &(Setting, _)| {
            let hook = if *setting == Setting::PostStart { "post-start" } else { "pre-stop" };
            !self.has(hook) && !self.has("grace")
        };
        manifest.refusals().find(stands).map_or(Ok(()), |(_, why)| Err(Error::input(file, why)))
    }

    /// Drops the manifest's warnings about what these settings replace.
    fn drop_warnings(&self, manifest: &mut Manifest) {
        let replaced = [
            ("restart-policy", Setting::RestartPolicy),
            ("grace", Setting::Grace),
            ("backoff-limit", Setting::BackoffLimit),
            ("active-deadline", Setting::ActiveDeadline),
            ("parallelism", Setting::Parallelism),
        ];
        for (_, setting) in replaced.into_iter().filter(|(flag, _)| self.has(flag)) {
            manifest.drop_warnings(setting, None);
        }
    }

    /// The last setting without which the setup would not have this `error`.
    fn cause_of(&self, error: &ScenarioError, chosen: Option<&Chosen>) -> Option<&str> {
        let is_cause = |&name: &&str| {
            let others = self.given.iter().filter(|given| given.name() != name).cloned();
            let setup = others
                .fold(self.emptied(), Self::with_valid)
                .setup(chosen, &mut Remarks::default());
            setup.is_ok_and(|(setup, _)| setup.validate().err().as_ref() != Some(error))
        };
        self.given.iter().rev().map(|given| given.name()).find(is_cause)
    }

    /// Names the setting that made a setup invalid, or else its file.
    fn blame(&self, error: ScenarioError, chosen: Option<&Chosen>) -> Error {
        let flag = match &error {
            ScenarioError::Policy { .. } => {
                self.fields.restart_policy.map(|_| "restart-policy".to_owned())
            }
            ScenarioError::Probe { kind, .. } => {
                let probes = self.fields.containers.probes();
                let edited = probes.iter().any(|(of, edits)| of == kind && !edits.is_empty());
                edited.then(|| kind.to_string())
            }
            ScenarioError::Container { .. } | ScenarioError::Workload(_) => {
                self.cause_of(&error, chosen).map(str::to_owned)
            }
            _ => None,
        };
        let defaulted = flag.is_none()
            && matches!(error, ScenarioError::Policy { policy: RestartPolicy::Always, .. });
        match (flag, chosen.map(Chosen::place)) {
            (Some(flag), _) => Error::flag(flag, error),
            (None, Some(place)) if defaulted => Error::input(
                place,
                format!("{error}, and a pod template that sets none has Always"),
            ),
            (None, Some(place)) => Error::input(place, error),
            (None, None) => Error::Usage(error.to_string()),
        }
    }
}

/// The containers whose command gave a run time.
fn scripted(chosen: Option<&Chosen>) -> &[String] {
    chosen.map_or(&[], |chosen| &chosen.manifest.scripted)
}
