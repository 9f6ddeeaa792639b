//! What a rule is made of.

use std::fmt;

use crashloop_kernel::Setup;
use serde::Serialize;

use crate::demonstration::Demonstration;
use crate::limits::trials::Simulated;
use crate::subject::Subject;

/// How bad a finding is. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It breaks something that was declared, or the manifest contradicts itself.
    Error,
    /// It is probably not what was meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

pub(crate) struct Definition {
    pub name: &'static str,
    pub severity: Severity,
    pub is_on_by_default: bool,
    /// What it finds, as a short sentence.
    pub summary: &'static str,
    /// Why that matters.
    pub reason: &'static str,
    /// What to do about it.
    pub help: &'static str,
    pub check: Checker,
}

pub(crate) enum Checker {
    Workload(fn(&Subject<'_>) -> Found),
    /// Is given the index of each container in turn.
    Container(fn(&Subject<'_>, usize) -> Found),
}

pub(crate) type Found = Simulated<Option<Fault>>;

/// What a rule says of a workload, or of one of its containers.
pub(crate) struct Fault {
    pub line: Option<usize>,
    pub message: String,
    pub shown_by: Option<Demonstration>,
    pub cure: Option<Cure>,
}

/// Changes what the manifest says. Other cures may have changed it first.
pub(crate) type Cure = Box<dyn Fn(&mut Setup)>;

pub(crate) fn cure(change: impl Fn(&mut Setup) + 'static) -> Cure {
    Box::new(change)
}
