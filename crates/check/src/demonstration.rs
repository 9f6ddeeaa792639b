//! The command that shows a fault.

use crashloop_analysis::CommandLine;
use crashloop_kernel::{Distribution, Exit, Role, Span};

use crate::limits::job::Ordeal;
use crate::limits::trials::MOST;
use crate::subject::Subject;

/// When the commands that show a fault make something happen to a pod that is up.
pub(crate) const LATER: Span = Span::from_secs(60);

/// The command that shows a fault, without the flags that say which workload and cluster.
pub(crate) struct Demonstration {
    /// Such as `when failed`.
    pub question: &'static str,
    pub flags: CommandLine,
}

impl Demonstration {
    pub(crate) fn new(question: &'static str) -> Self {
        Self { question, flags: CommandLine::default() }
    }

    pub(crate) fn flag(self, name: &str, value: impl ToString) -> Self {
        Self { flags: self.flags.flag(name, value), ..self }
    }
}

impl Subject<'_> {
    /// A flag's value for one container.
    pub(crate) fn named(&self, index: usize, value: impl ToString) -> String {
        match &self.setup.containers[..] {
            [_] => value.to_string(),
            all => format!("{}={}", all[index].name, value.to_string()),
        }
    }

    /// A question about a container that stays up, whatever its command says, and has this `flag`.
    pub(crate) fn staying_up(
        &self,
        question: &'static str,
        index: usize,
        flag: &str,
        time: Span,
    ) -> Demonstration {
        let mut shown = Demonstration::new(question);
        if self.manifest.scripted.contains(&self.setup.containers[index].name) {
            shown = shown.flag("run", self.named(index, Span::FOREVER));
        }
        shown.flag(flag, self.named(index, time))
    }

    /// The question whose answer is the time of this container's first kill.
    pub(crate) fn first_kill(&self, index: usize) -> &'static str {
        let is_restarted =
            self.setup.containers[index].restarts_after(Exit::Code(137), self.setup.restart_policy);
        if is_restarted { "when 1" } else { "watch" }
    }

    /// A time into a container's run by which all its probes have begun.
    pub(crate) fn once_up(&self, index: usize) -> Span {
        let probes = self.setup.containers[index].probes();
        let begun = probes.map(|(_, probe)| probe.initial_delay + probe.period).max();
        LATER * (begun.unwrap_or_default().count(LATER) + 1)
    }

    /// A question about the pods of [`Self::sound`].
    pub(crate) fn with_sound_pods(&self, question: &'static str) -> Demonstration {
        let mut shown = Demonstration::new(question);
        for (index, own) in self.setup.containers.iter().enumerate() {
            let named = |value: &dyn ToString| self.named(index, value.to_string());
            let start = self.needs.start_times[index];
            if own.role == Role::Init {
                if let Some(run) = start {
                    shown = shown.flag("run", named(&run)).flag("exit", named(&0));
                }
                continue;
            }
            let start = start.filter(|_| own.probes().next().is_some());
            if own.role == Role::App && (start.is_none() || own.run != Distribution::FOREVER) {
                shown = shown.flag("run", named(&Span::FOREVER));
            }
            let Some(start) = start else { continue };
            shown = shown.flag("healthy-after", named(&start));
            if self.allowances[index].as_ref().is_none_or(|allowed| start > allowed.start) {
                shown =
                    own.liveness.iter().fold(shown, |it, _| it.flag("liveness", named(&"none")));
                let patient = named(&format!("threshold={MOST}"));
                shown = own.startup.iter().fold(shown, |it, _| it.flag("startup", &patient));
            }
        }
        shown
    }

    /// An update to the pods of [`Self::sound`].
    pub(crate) fn rolling_out(&self, timeout: Span) -> Demonstration {
        let shown = self.with_sound_pods("rollout").flag("timeout", timeout);
        self.needs.nodes.into_iter().fold(shown, |shown, nodes| shown.flag("replicas", nodes))
    }

    /// A question about a Job whose runs all take this long, and end with this code.
    pub(crate) fn with_runs(&self, question: &'static str, run: Span, code: u8) -> Demonstration {
        let shown = self.for_each_regular(Demonstration::new(question), "run", run);
        let is_default = code == 1 && self.manifest.scripted.is_empty();
        if is_default { shown } else { self.for_each_regular(shown, "exit", code) }
    }

    /// A question about a Job in `ordeal`.
    pub(crate) fn in_ordeal(&self, question: &'static str, ordeal: &Ordeal) -> Demonstration {
        let Ordeal { outage, fail_time, run, waiter, .. } = *ordeal;
        let recovering = |failing| match self.with_runs(question, failing, 1) {
            shown if run == failing => shown,
            shown => self.for_each_regular(shown, "run-when-fixed", run),
        };
        let shown = match waiter {
            _ if outage == Span::ZERO => return self.with_runs(question, run, 0),
            Some(index) if self.setup.containers[index].role == Role::Init => {
                self.with_runs(question, run, 0).flag("run", self.named(index, Span::FOREVER))
            }
            Some(_) => recovering(Span::FOREVER),
            None => recovering(fail_time),
        };
        shown.flag("fixed-at", outage)
    }

    fn for_each_regular(
        &self,
        shown: Demonstration,
        flag: &str,
        value: impl ToString + Copy,
    ) -> Demonstration {
        self.regular().fold(shown, |shown, (index, _)| shown.flag(flag, self.named(index, value)))
    }
}
