//! What happens to the pod and when, and the lags of its node.

use crashloop_kernel::{BackOffModel, Distribution, Setup, Span};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct TimingSettings {
    pub broken_at: Option<Distribution>,
    pub fixed_at: Option<Distribution>,
    pub deleted_at: Option<Span>,
    pub node_lost_at: Option<Span>,
    pub kubelet_restarted_at: Option<Span>,
    pub first_start: Option<Distribution>,
    pub start_lag: Option<Distribution>,
    pub model: Option<BackOffModel>,
}

impl TimingSettings {
    pub(super) fn apply(&self, setup: &mut Setup) -> Result<()> {
        for (flag, given, lag) in [
            ("first-start", &self.first_start, &mut setup.first_start),
            ("start-lag", &self.start_lag, &mut setup.start_lag),
        ] {
            match given {
                Some(spec) if spec.longest() == Span::FOREVER => {
                    return Err(Error::flag(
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
        setup.deleted_at = self.deleted_at;
        setup.node_lost_at = self.node_lost_at;
        setup.kubelet_restarted_at = self.kubelet_restarted_at;
        setup.rules = self.model.unwrap_or(setup.rules);
        Ok(())
    }

    fn check(&self) -> Result<()> {
        for (flag, at) in [("broken-at", &self.broken_at), ("fixed-at", &self.fixed_at)] {
            if let Some(Distribution::List(_)) = at {
                return Err(Error::flag(
                    flag,
                    "give one time or a range, like 10m..1h, not a list",
                ));
            }
        }
        if self.broken_at == Some(Distribution::FOREVER) {
            let problem = "give the pod's age when the cause begins, like 10m; for an app that \
                           never fails, use --run forever";
            return Err(Error::flag("broken-at", problem));
        }
        if let (Some(broken), Some(fixed)) = (&self.broken_at, &self.fixed_at)
            && fixed.longest() <= broken.shortest()
        {
            let problem = format!(
                "the fix at {fixed} must come after --broken-at {broken}; both count from the \
                 pod's creation"
            );
            return Err(Error::flag("fixed-at", problem));
        }
        if let (Some(lost), Some(restarted)) = (self.node_lost_at, self.kubelet_restarted_at)
            && lost <= restarted
        {
            let problem = format!(
                "the kubelet cannot restart at {restarted}, because --node-lost-at takes its node \
                 away at {lost}"
            );
            return Err(Error::flag("kubelet-restarted-at", problem));
        }
        Ok(())
    }
}
