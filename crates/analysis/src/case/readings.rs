//! The other readings of a case, where its input leaves something open.

use crashloop_kernel::Setup;
use crashloop_kube::manifest::{Behaviour, Doubt};

use super::{Alternative, Case};
use crate::error::{Error, Result};
use crate::output::{OtherReading, Report};
use crate::settings::CommandLine;

impl Case {
    /// Every other reading of the input. A gate passes only if it would pass in these too.
    pub fn alternatives(&self) -> &[Alternative] {
        &self.alternatives
    }

    /// The report that `ask` gives, with that of each other reading whose answer does not `agree`
    /// with one that is there already.
    ///
    /// # Errors
    /// The first that `ask` gives.
    pub fn in_each_reading<A>(
        &self,
        ask: impl Fn(&Self) -> Result<Report<A>>,
        agree: impl Fn(&A, &A) -> bool,
    ) -> Result<Report<A>> {
        let likeliest = ask(self)?;
        let mut others: Vec<OtherReading<A>> = Vec::new();
        for Alternative { condition, instead_of, flags, case } in self.alternatives.iter().cloned()
        {
            let report = ask(&case)?;
            let known = others.iter().map(|other| &other.report).chain([&likeliest]);
            let is_known = known.map(Report::answer).any(|known| agree(known, report.answer()));
            if !is_known {
                others.push(OtherReading { condition, instead_of, flags, report });
            }
        }
        Ok(likeliest.with_other_readings(others))
    }

    /// Adds a reading for the doubts about SIGTERM, one for those about probes, and one for both.
    pub(super) fn with_doubts(mut self, doubts: Vec<Doubt>) -> Result<Self> {
        let (sigterm, probes): (Vec<_>, Vec<_>) =
            doubts.iter().cloned().partition(|doubt| doubt.instead.is_about_sigterm());
        let both = if sigterm.is_empty() || probes.is_empty() { Vec::new() } else { doubts };
        let groups = [sigterm, probes, both];
        let groups = groups.iter().filter(|group| !group.is_empty());
        self.alternatives = groups.map(|group| self.alternative(group)).collect::<Result<_>>()?;
        Ok(self)
    }

    fn alternative(&self, doubts: &[Doubt]) -> Result<Alternative> {
        let mut setup = self.scenario.to_setup();
        doubts.iter().for_each(|doubt| doubt.apply(&mut setup));
        let flags = doubts.iter().fold(CommandLine::default(), |line, it| choice(line, it, &setup));
        let scenario = setup.validate().map_err(|error| Error::Usage(error.to_string()))?;
        let all = |clause: fn(&Doubt) -> String| {
            doubts.iter().map(clause).collect::<Vec<_>>().join(" and ")
        };
        Ok(Alternative {
            condition: all(Doubt::condition),
            instead_of: all(|doubt| doubt.opposite().condition()),
            flags: flags.to_string(),
            case: self.clone().with_scenario(scenario),
        })
    }
}

/// Adds the flags that say what `doubt` does.
fn choice(line: CommandLine, doubt: &Doubt, setup: &Setup) -> CommandLine {
    let name = &doubt.container;
    let of_it = |value: &str| match setup.containers.len() {
        1 => value.to_owned(),
        _ => format!("{name}={value}"),
    };
    match doubt.instead {
        Behaviour::ObeysSigterm => line.flag("shutdown", of_it("0s")),
        Behaviour::IgnoresSigterm => line.flag("shutdown", of_it("never")),
        Behaviour::PassesProbes => line.flag("healthy-after", of_it("0s")),
        Behaviour::NeverPassesProbes => line.flag("healthy-after", of_it("never")),
    }
}
