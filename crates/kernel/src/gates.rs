//! The feature gates that change restart timing.

use std::collections::BTreeMap;
use std::fmt;

use crate::Version;

/// A feature gate that the model reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Gate {
    /// `KubeletCrashLoopBackOffMax`
    BackOffMax,
    /// `ReduceDefaultCrashLoopBackOffDecay`
    ReducedDecay,
    /// `SidecarContainers`
    Sidecars,
    /// `ContainerRestartRules`
    RestartRules,
    /// `RestartAllContainersOnContainerExits`
    RestartAllContainers,
    /// `PLEGOnDemandRelist`
    OnDemandRelist,
    /// `NodeDeclaredFeatures`, which matters only because `RestartAllContainers` needs it.
    NodeDeclaredFeatures,
    /// `ExecProbeTimeout`, which is only checked: the model takes every probe to time out.
    ExecProbeTimeout,
    /// `MaxUnavailableStatefulSet`
    MaxUnavailableStatefulSet,
}

impl Gate {
    const ALL: [Self; 9] = [
        Self::BackOffMax,
        Self::ReducedDecay,
        Self::Sidecars,
        Self::RestartRules,
        Self::RestartAllContainers,
        Self::OnDemandRelist,
        Self::NodeDeclaredFeatures,
        Self::ExecProbeTimeout,
        Self::MaxUnavailableStatefulSet,
    ];

    /// The name that Kubernetes gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::BackOffMax => "KubeletCrashLoopBackOffMax",
            Self::ReducedDecay => "ReduceDefaultCrashLoopBackOffDecay",
            Self::Sidecars => "SidecarContainers",
            Self::RestartRules => "ContainerRestartRules",
            Self::RestartAllContainers => "RestartAllContainersOnContainerExits",
            Self::OnDemandRelist => "PLEGOnDemandRelist",
            Self::NodeDeclaredFeatures => "NodeDeclaredFeatures",
            Self::ExecProbeTimeout => "ExecProbeTimeout",
            Self::MaxUnavailableStatefulSet => "MaxUnavailableStatefulSet",
        }
    }

    /// The first version that has it.
    pub fn since(self) -> Version {
        Version::new(self.history()[0].0)
    }

    /// The minor versions in which it changed stage (pkg/features/kube_features.go).
    fn history(self) -> &'static [(u16, Stage)] {
        use Stage::{Alpha, Beta, Locked, Removed, Stable};
        match self {
            Self::BackOffMax => &[(32, Alpha), (35, Beta)],
            Self::ReducedDecay => &[(33, Alpha)],
            Self::Sidecars => &[(28, Alpha), (29, Beta), (33, Locked), (37, Removed)],
            Self::RestartRules => &[(34, Alpha), (35, Beta)],
            Self::RestartAllContainers => &[(35, Alpha), (36, Beta)],
            Self::OnDemandRelist => &[(36, Beta), (37, Locked)],
            Self::NodeDeclaredFeatures => &[(35, Alpha), (36, Beta), (37, Locked)],
            Self::ExecProbeTimeout => &[(20, Stable), (35, Locked)],
            // It is called beta from 1.35, but stays off by default.
            Self::MaxUnavailableStatefulSet => &[(24, Alpha), (37, Beta)],
        }
    }

    fn stage(self, version: Version) -> Option<Stage> {
        let reached = self.history().iter().rfind(|&&(since, _)| since <= version.minor());
        reached.map(|&(_, stage)| stage)
    }

    /// The gates that must be on while it is.
    fn needs(self) -> &'static [Self] {
        match self {
            Self::RestartAllContainers => &[Self::RestartRules, Self::NodeDeclaredFeatures],
            _ => &[],
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Alpha,
    Beta,
    Stable,
    /// It can no longer be turned off.
    Locked,
    /// What it guarded is always on, and its name is refused.
    Removed,
}

/// Why the kubelet would refuse a feature gate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// The name is close to that of a gate, but is not it.
    #[error("there is no feature gate {0:?}; did you mean {1}?")]
    Misspelt(String, &'static str),
    /// An item has no value.
    #[error("{0:?} has no value; write NAME=true or NAME=false")]
    MissingValue(String),
    /// A value is not a boolean.
    #[error("{0:?} is not a value for a feature gate; write true or false")]
    NotBoolean(String),
    /// The version does not have the gate yet.
    #[error("Kubernetes {1} has no feature gate {0}, so its kubelet would not start; the gate came in {since}", since = .0.since())]
    Absent(Gate, Version),
    /// The gate can no longer be turned off.
    #[error("the feature gate {0} is locked on in Kubernetes {1}; remove it")]
    Locked(Gate, Version),
    /// The version no longer has the gate.
    #[error(
        "Kubernetes {1} no longer has the feature gate {0}, so its kubelet would not start; remove the gate, as the feature is always on"
    )]
    Removed(Gate, Version),
    /// The first gate is on, and needs the second, which is off.
    #[error(
        "the feature gate {0} is on in Kubernetes {2} and needs {1}, which is off, so the kubelet would not start; set both to the same value"
    )]
    Needs(Gate, Gate, Version),
}

/// The feature gates that were set explicitly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gates {
    set: BTreeMap<Gate, bool>,
    all_alpha: Option<bool>,
    all_beta: Option<bool>,
}

impl Gates {
    /// Sets one gate.
    pub fn set(&mut self, gate: Gate, on: bool) {
        self.set.insert(gate, on);
    }

    /// What a gate was set to, if it was.
    pub fn get(&self, gate: Gate) -> Option<bool> {
        self.set.get(&gate).copied()
    }

    /// Sets a gate by name, and says whether the model reads it.
    ///
    /// # Errors
    /// If the name is a misspelling of one that the model reads.
    pub fn set_named(&mut self, name: &str, on: bool) -> Result<bool, GateError> {
        match (name, Gate::ALL.into_iter().find(|gate| gate.name() == name)) {
            (_, Some(gate)) => self.set(gate, on),
            ("AllAlpha", _) => self.all_alpha = Some(on),
            ("AllBeta", _) => self.all_beta = Some(on),
            _ => {
                return match misspelling(name) {
                    Some(meant) => Err(GateError::Misspelt(name.to_owned(), meant)),
                    None => Ok(false),
                };
            }
        }
        Ok(name != Gate::ExecProbeTimeout.name())
    }

    /// Reads `A=true,B=false` as the kubelet does, and returns the names that the model ignores.
    ///
    /// # Errors
    /// If an item has no boolean value, or misspells a gate.
    pub fn set_from_flag(&mut self, flag: &str) -> Result<Vec<String>, GateError> {
        let mut ignored = Vec::new();
        for item in flag.split(',').filter(|item| !item.trim().is_empty()) {
            let (name, value) =
                item.split_once('=').ok_or_else(|| GateError::MissingValue(item.to_owned()))?;
            let on = match value.trim() {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
                "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
                other => return Err(GateError::NotBoolean(other.to_owned())),
            };
            if !self.set_named(name.trim(), on)? {
                ignored.push(name.trim().to_owned());
            }
        }
        Ok(ignored)
    }

    /// Whether a gate is in effect in `version`.
    pub fn is_on(&self, gate: Gate, version: Version) -> bool {
        match gate.stage(version) {
            None => false,
            Some(Stage::Alpha) => self.get(gate).or(self.all_alpha).unwrap_or(false),
            Some(Stage::Beta) => self.get(gate).or(self.all_beta).unwrap_or(true),
            Some(Stage::Stable) => self.get(gate).unwrap_or(true),
            Some(Stage::Locked | Stage::Removed) => true,
        }
    }

    pub(crate) fn check(&self, version: Version) -> Result<(), GateError> {
        self.set.iter().try_for_each(|(&gate, &on)| match gate.stage(version) {
            None => Err(GateError::Absent(gate, version)),
            Some(Stage::Locked) if !on => Err(GateError::Locked(gate, version)),
            Some(Stage::Removed) => Err(GateError::Removed(gate, version)),
            Some(_) => Ok(()),
        })?;
        Gate::ALL.into_iter().filter(|&gate| self.is_on(gate, version)).try_for_each(|gate| {
            let off = gate.needs().iter().find(|&&needed| !self.is_on(needed, version));
            off.map_or(Ok(()), |&needed| Err(GateError::Needs(gate, needed, version)))
        })
    }
}

fn misspelling(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let close = |known: &&str| {
        name.len() <= 2 * known.len()
            && strsim::damerau_levenshtein(&name, &known.to_lowercase()) <= known.len() / 7
    };
    let names = Gate::ALL.map(Gate::name).into_iter().chain(["AllAlpha", "AllBeta"]);
    // No other gate speaks of crash loops, so any such name was meant as one of these two.
    names.into_iter().find(close).or_else(|| {
        let meant = if name.contains("decay") { Gate::ReducedDecay } else { Gate::BackOffMax };
        name.contains("crashloop").then_some(meant.name())
    })
}
