//! The cluster's version and its kubelet's settings.

use crashloop_kernel::{Curve, Gate, GateError, Gates, KubeletConfig, KubeletError, Span, Version};
use crashloop_kube::kubelet_config;

use crate::error::{Error, Result};
use crate::note::Note;
use crate::remarks::Remarks;
use crate::source::Source;

/// A version, and settings with which its kubelet would start. It comes from
/// [`Settings::cluster`](crate::Settings::cluster); the default says nothing of either.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// The version, if one was given.
    pub given_version: Option<Version>,
    /// The kubelet's settings, if any were given.
    pub given_kubelet: Option<KubeletConfig>,
    /// What came up while reading it.
    pub remarks: Remarks,
}

impl Cluster {
    /// The version that was given, or else the newest.
    pub fn version(&self) -> Version {
        self.given_version.unwrap_or(Version::NEWEST)
    }

    /// The kubelet's settings.
    pub fn kubelet(&self) -> KubeletConfig {
        self.given_kubelet.clone().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct ClusterSettings {
    pub kubernetes: Option<Version>,
    pub kubelet_config: Option<Source>,
    pub max_restart_period: Option<Span>,
    pub feature_gates: Vec<String>,
    pub reduced_decay: Option<bool>,
}

impl ClusterSettings {
    pub(super) fn resolve(&self) -> Result<Cluster> {
        let mut remarks = Remarks::default();
        let version = self.kubernetes.unwrap_or(Version::NEWEST);
        if version > Version::NEWEST {
            let newest = Version::NEWEST;
            remarks.warn(format!(
                "Kubernetes {version} is newer than the model, which takes it to behave like \
                 {newest}."
            ));
        }

        let mut config = KubeletConfig::default();
        let mut period_place = None;
        let mut gates_place = String::new();
        if let Some(source) = &self.kubelet_config {
            let file = source.read(kubelet_config::read)?;
            remarks.warn_about(source.name(), &file.warnings);
            period_place = Some(source.place(file.period_line));
            gates_place = source.place(file.gates_line);
            config = file.config;
        }

        // The shorthands depend on the gates, and yet the gates as given have the last word.
        let ignored = self.set_gates(&mut config.gates)?;
        let reduces_decay = self.reduced_decay == Some(true);
        if reduces_decay {
            config.reduce_decay(version);
        }
        if let Some(period) = self.max_restart_period {
            config.limit_period(period);
        }
        self.set_gates(&mut config.gates)?;
        if !ignored.is_empty() {
            remarks
                .warn(format!("--feature-gates: the model does not read {}.", ignored.join(", ")));
        }

        let mut flagged = Gates::default();
        self.set_gates(&mut flagged)?;
        let curve = config.curve(version).map_err(|error| match (&error, period_place) {
            (&KubeletError::Gate(GateError::Absent(gate, _) | GateError::Locked(gate, _)), _) => {
                match gate {
                    _ if flagged.get(gate).is_some() => Error::flag("feature-gates", error),
                    Gate::ReducedDecay if reduces_decay => Error::flag("reduced-decay", error),
                    _ => Error::input(gates_place, error),
                }
            }
            _ if self.max_restart_period.is_some() => Error::flag("max-restart-period", error),
            (_, Some(place)) => Error::input(place, error),
            (_, None) => Error::flag("feature-gates", error),
        })?;

        let decays = config.gates.is_on(Gate::ReducedDecay, version);
        if decays && config.max_restart_period.is_none() && curve.cap > Curve::REDUCED.cap {
            remarks.note(Note::DecayGateKeepsCap { version });
        }
        let is_given = config != KubeletConfig::default() || self.kubelet_config.is_some();
        let given_kubelet = is_given.then_some(config);
        Ok(Cluster { given_version: self.kubernetes, given_kubelet, remarks })
    }

    /// Applies `--feature-gates`, and returns the names that the model ignores.
    fn set_gates(&self, gates: &mut Gates) -> Result<Vec<String>> {
        gates
            .set_from_flag(&self.feature_gates.join(","))
            .map_err(|error| Error::flag("feature-gates", error))
    }
}
