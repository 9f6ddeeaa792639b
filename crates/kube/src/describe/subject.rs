//! The pod that is described.

use crashloop_kernel::Scenario;

pub(super) struct Subject<'s> {
    pub scenario: &'s Scenario,
    pub name: &'s str,
    pub namespace: &'s str,
}

impl Subject<'_> {
    /// How the kubelet names a pod in a message.
    pub(super) fn reference(&self) -> String {
        format!("{}_{}(<uid>)", self.name, self.namespace)
    }
}
