//! What a manifest does not settle, though an answer may depend on it.

use crashloop_kernel::{Distribution, Setup};

/// A way in which one container may behave, other than the likelier one that a setup holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// The container's name.
    pub container: String,
    /// What it may do instead.
    pub instead: Behaviour,
}

/// One of two things that a container may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// It exits at once on SIGTERM.
    ObeysSigterm,
    /// It runs on until SIGKILL.
    IgnoresSigterm,
    /// It passes its probes, and only then exits.
    PassesProbes,
    /// It exits before any probe has passed.
    NeverPassesProbes,
}

impl Behaviour {
    /// The other of the two.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::ObeysSigterm => Self::IgnoresSigterm,
            Self::IgnoresSigterm => Self::ObeysSigterm,
            Self::PassesProbes => Self::NeverPassesProbes,
            Self::NeverPassesProbes => Self::PassesProbes,
        }
    }

    /// Whether it is one of the two answers to SIGTERM.
    pub fn is_about_sigterm(self) -> bool {
        matches!(self, Self::ObeysSigterm | Self::IgnoresSigterm)
    }
}

impl Doubt {
    /// Has the container behave in the other way.
    pub fn apply(&self, setup: &mut Setup) {
        for container in setup.containers.iter_mut().filter(|one| one.name == self.container) {
            match self.instead {
                Behaviour::ObeysSigterm => container.shutdown = Distribution::ZERO,
                Behaviour::IgnoresSigterm => container.shutdown = Distribution::FOREVER,
                Behaviour::PassesProbes => container.healthy_after = Distribution::ZERO,
                Behaviour::NeverPassesProbes => container.healthy_after = Distribution::FOREVER,
            }
        }
    }

    /// The same doubt, seen from the other reading.
    #[must_use]
    pub fn opposite(&self) -> Self {
        Self { container: self.container.clone(), instead: self.instead.opposite() }
    }

    /// The other way, as a clause: `web ignores SIGTERM`.
    pub fn condition(&self) -> String {
        let does = match self.instead {
            Behaviour::ObeysSigterm => "exits at once on SIGTERM",
            Behaviour::IgnoresSigterm => "ignores SIGTERM, as a shell that is process 1 does",
            Behaviour::PassesProbes => "passes its probes before it exits",
            Behaviour::NeverPassesProbes => "exits before it has passed a probe",
        };
        format!("{} {does}", self.container)
    }
}
