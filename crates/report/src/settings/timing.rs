//! What happens to the pod and when, and the lags of its node.

use crashloop_kernel::{BackOffModel, Distribution, Setup, Span};

use super::values::{self, Parsed, parsed};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct TimingSettings {
    fixed_at: Option<Distribution>,
    deleted_at: Option<Span>,
    node_lost_at: Option<Span>,
    first_start: Option<Distribution>,
    start_lag: Option<Distribution>,
    model: Option<BackOffModel>,
}

impl TimingSettings {
    /// Takes the setting, and says whether it is one of these.
    pub(super) fn set(&mut self, name: &str, text: &str) -> Parsed<bool> {
        match name {
            "fixed-at" => self.fixed_at = Some(parsed(text)?),
            "deleted-at" => self.deleted_at = Some(parsed(text)?),
            "node-lost-at" => self.node_lost_at = Some(parsed(text)?),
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
