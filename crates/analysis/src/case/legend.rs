//! What a chart calls its cases: how they differ, in words.

use super::Case;
use super::assumed::{Clause, clauses, sentence};

/// The words of a chart of several cases.
pub struct Legend {
    /// A name for each case.
    pub names: Vec<String>,
    /// What all of them assume.
    pub subtitle: String,
}

impl Legend {
    /// The words for these cases, the base first.
    pub fn of(cases: &[Case]) -> Self {
        let all: Vec<Vec<Clause>> = cases.iter().map(|case| clauses(&case.scenario)).collect();
        let is_shared = |subject: &Option<String>, fact: &String| {
            let has_it =
                |clause: &Clause| clause.subject == *subject && clause.facts.contains(fact);
            all.iter().all(|clauses| clauses.iter().any(has_it))
        };
        let part = |clauses: &[Clause], shared: bool| {
            let kept = clauses.iter().map(|Clause { subject, facts }| Clause {
                subject: subject.clone(),
                facts: facts
                    .iter()
                    .filter(|fact| is_shared(subject, fact) == shared)
                    .cloned()
                    .collect(),
            });
            sentence(&kept.collect::<Vec<_>>())
        };
        let own: Vec<String> = all.iter().map(|clauses| part(clauses, false)).collect();
        let name = |(case, words): (&Case, &String)| {
            // A label that is not just the command's flags was chosen for people to read.
            let is_chosen = case.label != Case::BASE && !case.label.starts_with('-');
            match words.as_str() {
                _ if is_chosen || own.iter().filter(|other| *other == words).count() > 1 => {
                    case.label.clone()
                }
                "" => "only the above".to_owned(),
                words => words.to_owned(),
            }
        };
        Self {
            names: cases.iter().zip(&own).map(name).collect(),
            subtitle: all.first().map(|base| part(base, true) + ".").unwrap_or_default(),
        }
    }
}
