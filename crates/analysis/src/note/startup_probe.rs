//! The startup probe that keeps a slow container from being killed.

use std::fmt;

use crate::StartupProbeSuggestion;
use crashloop_kernel::Span;
use serde::Serialize;

use crate::output::words::percent;

/// A startup probe to add, because a probe kills the container before it has started up.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StartupProbeAdvice {
    /// The container's name.
    pub container: String,
    period_seconds: u64,
    failure_threshold: u32,
    /// The probe, ready to paste into the manifest.
    pub yaml: String,
    /// The figures behind it.
    #[serde(skip)]
    pub suggestion: StartupProbeSuggestion,
}

impl StartupProbeAdvice {
    /// `check` is the killing probe's check as a line of YAML, if a manifest gave one.
    pub(crate) fn new(
        container: &str,
        check: Option<&str>,
        suggestion: StartupProbeSuggestion,
    ) -> Self {
        let probe = suggestion.startup;
        let check = check
            .unwrap_or("# the same httpGet, tcpSocket, grpc or exec as the probe that kills it");
        let mut lines = vec!["startupProbe:".to_owned(), format!("  {check}")];
        if probe.initial_delay > Span::ZERO {
            lines.push(format!("  initialDelaySeconds: {}", probe.initial_delay.as_secs()));
        }
        lines.push(format!("  periodSeconds: {}", probe.period.as_secs()));
        if probe.timeout > Span::SECOND {
            lines.push(format!("  timeoutSeconds: {}", probe.timeout.as_secs()));
        }
        lines.push(format!("  failureThreshold: {}", probe.failure_threshold));
        Self {
            container: container.to_owned(),
            period_seconds: probe.period.as_secs(),
            failure_threshold: probe.failure_threshold,
            yaml: lines.join("\n"),
            suggestion,
        }
    }
}

impl fmt::Display for StartupProbeAdvice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StartupProbeSuggestion { killer, share, certain, .. } = self.suggestion;
        let saves = if certain { "saves it" } else { "saves all of 1,000 simulated starts" };
        write!(
            f,
            "The {killer} probe kills {} before it has finished starting, in {} of pods. This is \
             the smallest startup probe that {saves}. Add a margin for slower starts:",
            self.container,
            percent(share)
        )
    }
}
