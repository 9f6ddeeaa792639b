//! From the cluster's flags and its configuration file to a version and kubelet settings.

use crashloop_kernel::{Curve, Gate, GateError, Gates, KubeletConfig, KubeletError, Version};
use crashloop_kube::kubelet_config;

use crate::error::{Error, Result};
use crate::files;
use crate::flags::ClusterFlags;
use crate::output::Remarks;

impl ClusterFlags {
    /// The version, and settings with which its kubelet would start.
    pub(crate) fn resolve(&self, remarks: &mut Remarks) -> Result<(Version, KubeletConfig)> {
        let version = self.kubernetes.unwrap_or(Version::NEWEST);
        if version > Version::NEWEST {
            let newest = Version::NEWEST;
            remarks.warn(format!(
                "Kubernetes {version} is newer than the model, which takes it to behave like \
                 {newest}."
            ));
        }

        let mut config = KubeletConfig::default();
        let (mut period_origin, mut gates_origin) = (String::new(), String::new());
        if let Some(path) = &self.kubelet_config {
            let file = files::read(path, kubelet_config::read)?;
            remarks.warn_about(path, &file.warnings);
            period_origin = files::place(path, file.period_line);
            gates_origin = files::place(path, file.gates_line);
            config = file.config;
        }

        // The shorthands depend on the gates, and yet the gates as given have the last word.
        let ignored = self.set_gates(&mut config.gates)?;
        if self.reduced_decay {
            config.reduce_decay(version);
        }
        if let Some(period) = self.max_restart_period {
            config.limit_period(period);
            period_origin = "--max-restart-period".to_owned();
        }
        self.set_gates(&mut config.gates)?;
        if !ignored.is_empty() {
            remarks
                .warn(format!("--feature-gates: the model does not read {}.", ignored.join(", ")));
        }

        let mut flagged = Gates::default();
        self.set_gates(&mut flagged)?;
        let curve = config.curve(version).map_err(|error| {
            let origin = match error {
                KubeletError::Gate(GateError::Absent(gate, _) | GateError::Locked(gate, _)) => {
                    match gate {
                        _ if flagged.get(gate).is_some() => "--feature-gates",
                        Gate::ReducedDecay if self.reduced_decay => "--reduced-decay",
                        _ => &gates_origin,
                    }
                }
                _ if period_origin.is_empty() => "--feature-gates",
                _ => &period_origin,
            };
            Error::input(origin, error)
        })?;

        let decays = config.gates.is_on(Gate::ReducedDecay, version);
        if decays && config.max_restart_period.is_none() && curve.cap > Curve::REDUCED.cap {
            remarks.note(format!(
                "On {version} the decay gate alone keeps the 300s cap, because {} is on and its \
                 field defaults to 300s. For a 60s cap also set \
                 crashLoopBackOff.maxContainerRestartPeriod: \"60s\" (here, --reduced-decay).",
                Gate::BackOffMax
            ));
        }
        Ok((version, config))
    }

    /// Applies `--feature-gates`, and returns the names that the model ignores.
    fn set_gates(&self, gates: &mut Gates) -> Result<Vec<String>> {
        gates
            .set_from_flag(&self.feature_gates.join(","))
            .map_err(|error| Error::input("--feature-gates", error))
    }
}
