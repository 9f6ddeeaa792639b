//! Holding one workload to the rules in every reading of its manifest, and curing what they find.

use crashloop_kernel::Setup;
use crashloop_kube::manifest::{Doubt, Manifest};

use crate::limits::job::Jobs;
use crate::limits::trials::Simulated;
use crate::needs::Needs;
use crate::rule::{Checker, Fault};
use crate::rules::Rule;
use crate::subject::Subject;

/// A cure can raise another fault, but no chain of them is longer than this.
const MOST_PASSES: usize = 4;

pub(crate) struct Judge<'r> {
    pub manifest: &'r Manifest,
    pub needs: &'r Needs,
    pub rules: &'r [Rule],
    pub jobs: &'r Jobs,
}

/// One reading of the manifest.
pub(crate) struct Reading<'r> {
    pub subject: Subject<'r>,
    /// When it holds, unless it is the likeliest.
    condition: Option<String>,
}

/// A fault, with the rule that found it.
pub(crate) struct Breach {
    pub rule: Rule,
    pub container: Option<usize>,
    pub fault: Fault,
}

impl Breach {
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.rule == other.rule && self.container == other.container
    }
}

/// A workload with all the cures together.
pub(crate) struct Cured {
    pub setup: Setup,
    /// What is still wrong with it.
    pub left: Vec<Breach>,
}

impl<'r> Judge<'r> {
    /// The likeliest reading first, then each doubt by itself, and then all of them together.
    pub(crate) fn readings(&self, setup: &Setup) -> Simulated<Vec<Reading<'r>>> {
        let doubts = &self.manifest.doubts;
        let together = (doubts.len() > 1).then_some(&doubts[..]);
        let read = |doubts: &[Doubt]| {
            let mut setup = setup.clone();
            doubts.iter().for_each(|doubt| doubt.apply(&mut setup));
            let conditions: Vec<_> = doubts.iter().map(|doubt| doubt.condition()).collect();
            let condition = (!doubts.is_empty()).then(|| conditions.join(" and "));
            let subject = Subject::new(self.manifest, self.needs, setup, self.jobs)?;
            Ok(Reading { subject, condition })
        };
        [&[][..]].into_iter().chain(doubts.chunks(1)).chain(together).map(read).collect()
    }

    /// What every rule finds.
    pub(crate) fn breaches(&self, readings: &[Reading<'_>]) -> Simulated<Vec<Breach>> {
        let mut all = Vec::new();
        for &rule in self.rules {
            all.append(&mut breaches_of(rule, readings)?);
        }
        Ok(all)
    }

    /// Applies one rule's cures after another, each to what the last has left. `found` is what
    /// [`Self::breaches`] gives for `setup`. There is none if nothing can be cured.
    pub(crate) fn cure(&self, setup: &Setup, found: &[Breach]) -> Simulated<Option<Cured>> {
        let Some(first) = found.iter().find(|breach| breach.fault.cure.is_some()) else {
            return Ok(None);
        };
        let mut setup = setup.clone();
        apply(found.iter().filter(|breach| breach.rule == first.rule), &mut setup);
        let mut readings = self.readings(&setup)?;
        for _ in 0..MOST_PASSES {
            let mut left = Vec::new();
            let mut is_settled = true;
            for &rule in self.rules {
                let mut breaches = breaches_of(rule, &readings)?;
                let before = (!breaches.is_empty()).then(|| setup.clone());
                apply(breaches.iter(), &mut setup);
                if before.is_some_and(|before| before != setup) {
                    is_settled = false;
                    readings = self.readings(&setup)?;
                }
                left.append(&mut breaches);
            }
            if is_settled {
                return Ok(Some(Cured { setup, left }));
            }
        }
        Ok(Some(Cured { left: self.breaches(&readings)?, setup }))
    }
}

fn apply<'b>(breaches: impl Iterator<Item = &'b Breach>, setup: &mut Setup) {
    breaches.filter_map(|breach| breach.fault.cure.as_ref()).for_each(|cure| cure(setup));
}

/// What one rule finds, each in the first reading that has it.
fn breaches_of(rule: Rule, readings: &[Reading<'_>]) -> Simulated<Vec<Breach>> {
    let mut all: Vec<Breach> = Vec::new();
    for Reading { subject, condition } in readings {
        let places = match rule.definition().check {
            Checker::Workload(_) => 1,
            Checker::Container(_) => subject.setup.containers.len(),
        };
        for index in 0..places {
            if all.iter().any(|breach| breach.container.is_none_or(|known| known == index)) {
                continue;
            }
            let (container, fault) = match rule.definition().check {
                Checker::Workload(check) => (None, check(subject)?),
                Checker::Container(check) => (Some(index), check(subject, index)?),
            };
            let Some(mut fault) = fault else { continue };
            fault.message.extend(condition.iter().map(|it| format!(" This holds if {it}.")));
            all.push(Breach { rule, container, fault });
        }
    }
    Ok(all)
}
