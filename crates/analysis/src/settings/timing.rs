//! What happens to the pod and when, and the lags of its node.

use crashloop_kernel::{BackOffModel, Distribution, Setup, Span};
use crashloop_kube::manifest::{Manifest, Setting};

use super::values::{self, Parsed, parsed};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct TimingSettings {
    broken_at: Option<Distribution>,
    fixed_at: Option<Distribution>,
    deleted_at: Option<Span>,
    node_lost_at: Option<Span>,
    kubelet_restarted_at: Option<Span>,
    first_start: Option<Distribution>,
    start_lag: Option<Distribution>,
    model: Option<BackOffModel>,
}

impl TimingSettings {
    /// Takes the setting, and says whether it is one of these.
    pub(super) fn set(&mut self, name: &str, text: &str) -> Parsed<bool> {
        match name {
            "broken-at" => self.broken_at = Some(parsed(text)?),
            "fixed-at" => self.fixed_at = Some(parsed(text)?),
            "deleted-at" => self.deleted_at = Some(parsed(text)?),
            "node-lost-at" => self.node_lost_at = Some(parsed(text)?),
            "kubelet-restarted-at" => self.kubelet_restarted_at = Some(parsed(text)?),
            "first-start" => self.first_start = Some(parsed(text)?),
            "start-lag" => self.start_lag = Some(parsed(text)?),
            "model" => self.model = Some(values::back_off_model(text)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn apply(&self, setup: &mut Setup) -> Result<()> {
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
        self.check()?;
        setup.broken_at.clone_from(&self.broken_at);
        setup.fixed_at = self.fixed_at.clone().filter(|at| *at != Distribution::FOREVER);
        (setup.deleted_at, setup.node_lost_at) = (self.deleted_at, self.node_lost_at);
        setup.kubelet_restarted_at = self.kubelet_restarted_at;
        setup.rules = self.model.unwrap_or(setup.rules);
        if self.start_lag.is_some() {
            // Whoever gives the lag may have counted the hook in it.
            setup.containers.iter_mut().for_each(|one| one.post_start = Distribution::ZERO);
        }
        Ok(())
    }

    /// Drops the manifest's warnings about what these settings replace.
    pub(super) fn drop_warnings(&self, manifest: &mut Manifest) {
        if self.start_lag.is_some() {
            manifest.drop_warnings(Setting::PostStart, None);
        }
    }

    fn check(&self) -> Result<()> {
        for (flag, at) in [("--broken-at", &self.broken_at), ("--fixed-at", &self.fixed_at)] {
            if let Some(Distribution::List(_)) = at {
                return Err(Error::input(
                    flag,
                    "give one time or a range, like 10m..1h, not a list",
                ));
            }
        }
        if self.broken_at == Some(Distribution::FOREVER) {
            let problem = "give the pod's age when the cause begins, like 10m; for an app that \
                           never fails, use --run forever";
            return Err(Error::input("--broken-at", problem));
        }
        if let (Some(broken), Some(fixed)) = (&self.broken_at, &self.fixed_at)
            && fixed.longest() <= broken.shortest()
        {
            let problem = format!(
                "the fix at {fixed} must come after --broken-at {broken}; both count from the \
                 pod's creation"
            );
            return Err(Error::input("--fixed-at", problem));
        }
        if let (Some(lost), Some(restarted)) = (self.node_lost_at, self.kubelet_restarted_at)
            && lost <= restarted
        {
            let problem = format!(
                "the kubelet cannot restart at {restarted}, because --node-lost-at takes its node \
                 away at {lost}"
            );
            return Err(Error::input("--kubelet-restarted-at", problem));
        }
        Ok(())
    }
}
