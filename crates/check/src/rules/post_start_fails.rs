use crashloop_kernel::Span;

use crate::demonstration::Demonstration;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "post-start-fails",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "The postStart hook always fails.",
    reason: "The kubelet kills a container whose postStart hook fails, so no start can succeed.",
    help: "Make the hook's command exit with code 0, or remove the hook.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    Ok(subject.setup.containers[index].post_start_fails.then(|| {
        let question = Demonstration::new(subject.first_kill(index));
        Fault {
            line: Some(subject.manifest.containers[index].line),
            message: "The command of its postStart hook always fails, so the kubelet kills it at \
                      each start."
                .to_owned(),
            shown_by: Some(question.flag("run", subject.named(index, Span::FOREVER))),
            cure: None,
        }
    }))
}
