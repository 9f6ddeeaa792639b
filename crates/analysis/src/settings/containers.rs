//! The containers' settings, and which container each is for.

use crashloop_kernel::{Container, CreateFailure, Distribution, Exit, ProbeKind, Role};
use crashloop_kube::runs;

use super::implied::Told;
use super::values::{Named, ProbeEdit};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::output::words;
use crate::remarks::Remarks;
use crate::source::Source;

/// The name of the one container of a pod with no manifest.
const LONE: &str = "app";

struct Editor<'c> {
    containers: &'c mut [Container],
    told: Vec<Told>,
    /// The container that the flags single out by name, if they name just one.
    singled_out: Option<String>,
}

impl Editor<'_> {
    fn each<T>(
        &mut self,
        flag: &str,
        values: &[Named<T>],
        apply: impl Fn(&mut Container, &mut Told, &T),
    ) -> Result<()> {
        for Named { name, value } in values {
            let index = self.find(flag, name.as_deref())?;
            apply(&mut self.containers[index], &mut self.told[index], value);
        }
        Ok(())
    }

    fn find(&self, flag: &str, name: Option<&str>) -> Result<usize> {
        let all = || words::some_of(self.containers.iter().map(|container| container.name.clone()));
        // A bare run time is the main container's, whichever one the other flags name.
        let implied = self.singled_out.as_deref().filter(|_| !["run", "runs-from"].contains(&flag));
        if let Some(name) = name.or(implied) {
            let found = self.containers.iter().position(|container| container.name == name);
            return found.ok_or_else(|| {
                Error::flag(flag, format!("there is no container {name:?}; the pod has {}", all()))
            });
        }
        let mut regular =
            (0..self.containers.len()).filter(|&i| self.containers[i].role == Role::App);
        match (regular.next(), regular.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(Error::flag(
                flag,
                format!("say which container, as --{flag} NAME=VALUE; the pod has {}", all()),
            )),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct ContainerSettings {
    pub run: Vec<Named<Distribution>>,
    pub runs_from: Vec<Named<Source>>,
    pub column: Option<String>,
    pub exit: Vec<Named<Exit>>,
    pub failure_rate: Vec<Named<f64>>,
    pub run_when_fixed: Vec<Named<Distribution>>,
    pub liveness: Vec<Named<ProbeEdit>>,
    pub startup: Vec<Named<ProbeEdit>>,
    pub readiness: Vec<Named<ProbeEdit>>,
    pub healthy_after: Vec<Named<Distribution>>,
    pub healthy_until: Vec<Named<Distribution>>,
    /// Names of containers; an empty one stands for all.
    pub probe_hangs: Vec<String>,
    pub post_start: Vec<Named<Distribution>>,
    pub pre_stop: Vec<Named<Distribution>>,
    pub shutdown: Vec<Named<Distribution>>,
    pub shutdown_exit: Vec<Named<Exit>>,
    pub fails: Vec<Named<CreateFailure>>,
}

impl ContainerSettings {
    /// The containers that the flags name, in the order of first mention.
    fn names(&self) -> Vec<String> {
        fn of<T>(values: &[Named<T>]) -> impl Iterator<Item = String> {
            values.iter().filter_map(|named| named.name.clone())
        }
        let first = [&self.run, &self.healthy_after, &self.shutdown];
        let last = [&self.healthy_until, &self.run_when_fixed, &self.post_start, &self.pre_stop];
        let mentions = (first.into_iter().flat_map(|specs| of(specs)))
            .chain(of(&self.runs_from))
            .chain(self.probes().into_iter().flat_map(|(_, edits)| of(edits)))
            .chain(of(&self.exit).chain(of(&self.shutdown_exit)).chain(of(&self.fails)))
            .chain(last.into_iter().flat_map(|specs| of(specs)).chain(of(&self.failure_rate)));
        let mut names = Vec::new();
        for name in mentions {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub(super) fn probes(&self) -> [(ProbeKind, &[Named<ProbeEdit>]); 3] {
        [
            (ProbeKind::Startup, &self.startup),
            (ProbeKind::Liveness, &self.liveness),
            (ProbeKind::Readiness, &self.readiness),
        ]
    }

    /// The containers of a pod with no manifest: one for each name in the flags, or else just one.
    pub(super) fn invent(&self) -> Vec<Container> {
        let names = self.names();
        if names.is_empty() {
            vec![Container::new(LONE)]
        } else {
            names.into_iter().map(Container::new).collect()
        }
    }

    /// Applies the settings, and returns what they said about each container.
    pub(super) fn apply(
        &self,
        containers: &mut [Container],
        remarks: &mut Remarks,
    ) -> Result<Vec<Told>> {
        let singled_out = <[String; 1]>::try_from(self.names()).ok().map(|[name]| name);
        let has_bare_run = self.run.iter().any(|run| run.name.is_none());
        let told = vec![Told::default(); containers.len()];
        let mut editor =
            Editor { containers, told, singled_out: singled_out.filter(|_| !has_bare_run) };

        let set_run = |c: &mut Container, told: &mut Told, run: &Distribution| {
            (c.run, told.run) = (run.clone(), true)
        };
        editor.each("runs-from", &self.measured_runs(remarks)?, set_run)?;
        editor.each("run", &self.run, set_run)?;
        editor.each("exit", &self.exit, |c, told, &exit| (c.exit, told.exit) = (exit, true))?;
        editor.each("failure-rate", &self.failure_rate, |c, told, &rate| {
            c.failure_rate = rate;
            told.failure_rate = true;
        })?;
        editor.each("run-when-fixed", &self.run_when_fixed, |c, _, run| {
            c.run_when_fixed = Some(run.clone());
        })?;
        for (kind, edits) in self.probes() {
            editor.each(&kind.to_string(), edits, |c, told, edit| {
                edit.apply(c.probe_mut(kind));
                told.probe = true;
            })?;
        }
        editor.each("healthy-after", &self.healthy_after, |c, told, after| {
            c.healthy_after = after.clone();
            told.healthy_after = true;
        })?;
        editor.each("healthy-until", &self.healthy_until, |c, told, until| {
            c.healthy_until = until.clone();
            told.healthy_until = true;
        })?;
        editor.each("shutdown", &self.shutdown, |c, told, takes| {
            c.shutdown = takes.clone();
            told.shutdown = true;
        })?;
        editor.each("pre-stop", &self.pre_stop, |c, told, takes| {
            c.pre_stop = takes.clone();
            told.pre_stop = true;
        })?;
        editor.each("post-start", &self.post_start, |c, told, takes| {
            c.post_start = takes.clone();
            told.post_start = true;
        })?;
        editor.each("shutdown-exit", &self.shutdown_exit, |c, told, &exit| {
            c.shutdown_exit = exit;
            told.shutdown_exit = true;
        })?;
        editor.each("fails", &self.fails, |c, told, &how| {
            (c.obstruction, told.create_failure) = (Some(how), true)
        })?;
        for name in &self.probe_hangs {
            if name.is_empty() {
                editor.containers.iter_mut().for_each(|container| container.probe_hangs = true);
            } else {
                let index = editor.find("probe-hangs", Some(name))?;
                editor.containers[index].probe_hangs = true;
            }
        }
        Ok(editor.told)
    }

    fn measured_runs(&self, remarks: &mut Remarks) -> Result<Vec<Named<Distribution>>> {
        if self.runs_from.is_empty() && self.column.is_some() {
            return Err(Error::flag(
                "column",
                "it picks a column of --runs-from, which is not given",
            ));
        }
        let read = |Named { name, value: file }: &Named<Source>| {
            if self.run.iter().any(|run| run.name == *name) {
                return Err(Error::flag("runs-from", "--run is given too; give one of them"));
            }
            let runs = file.read(|text| runs::read(text, self.column.as_deref()))?;
            remarks.warn_about(file.name(), &runs.warnings);
            let count = runs.times.len();
            let column = runs.column;
            let file = file.name().to_owned();
            remarks.note(Note::RunTimesRead { count, column, file });
            Ok(Named { name: name.clone(), value: Distribution::Measured(runs.times) })
        };
        self.runs_from.iter().map(read).collect()
    }
}
