//! What the page's choices in plain words mean, as settings.

use crashloop_kernel::Job;
use crashloop_report::{Error, Result, Settings};

use crate::form::Form;

/// What the user chose. The fields that they filled in go on top.
pub(crate) struct Choices {
    pub implied: Settings,
    /// Each field without which the question would be another one, and what to ask.
    pub needed: Vec<(&'static str, &'static str)>,
}

impl Choices {
    /// From Ask's `kind` and `fault`. A manifest says its own kind, and has its own probes.
    pub(crate) fn of_pod(form: &mut Form, has_manifest: bool) -> Result<Self> {
        let is_job = matches!(&*form.choice("kind"), "job" | "cronjob");
        let fault = form.choice("fault");
        let mut implied = match &*fault {
            "oom" => Settings::new().with("exit", "oom")?,
            "pull" => Settings::new().with("fails", "pull")?,
            "none" => Settings::new().with("exit", "0")?,
            "hangs" if is_job => Settings::new(),
            "hangs" | "slow" if !has_manifest => Settings::new().with("liveness", "default")?,
            _ => Settings::new(),
        };
        if is_job && !has_manifest && !form.has("backoff-limit") {
            implied = implied.with("backoff-limit", &Job::default().backoff_limit.to_string())?;
        }
        let needed = match &*fault {
            "hangs" => Some(("healthy-until", "how long does it work before it hangs?")),
            "slow" => Some(("healthy-after", "how long does its start take?")),
            _ => None,
        };
        Ok(Self { implied, needed: Vec::from_iter(needed) })
    }

    /// From Rollout's `release`.
    pub(crate) fn of_release(form: &mut Form) -> Result<Self> {
        let release = form.choice("release");
        let good = Settings::new().for_rollout();
        let implied = match &*release {
            "unready" => good.with("healthy-after", "never")?,
            "pull" => good.with("fails", "pull")?,
            _ => good,
        };
        let needed = (release == "exits").then_some(("run", "how soon does a new pod exit?"));
        Ok(Self { implied, needed: Vec::from_iter(needed) })
    }

    /// `stated` names the settings that a manifest gives.
    pub(crate) fn require_needed(&self, settings: &Settings, stated: &[&str]) -> Result<()> {
        let is_given = |setting| settings.has(setting) || stated.contains(&setting);
        match self.needed.iter().copied().find(|&(setting, _)| !is_given(setting)) {
            Some((setting, question)) => Err(Error::Missing { setting, question: question.into() }),
            None => Ok(()),
        }
    }
}
