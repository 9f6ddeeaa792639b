//! What the checks of a pod and of a Job share.

pub(super) const MOST_RULES: usize = 20;
pub(super) const MOST_RULE_CODES: usize = 255;

pub(super) fn first_problem<const N: usize>(
    checks: [(bool, &'static str); N],
) -> Option<&'static str> {
    checks.into_iter().find_map(|(failed, problem)| failed.then_some(problem))
}
