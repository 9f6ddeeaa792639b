//! The containers' settings: which container each is for, and the defaults that they imply.

use crashloop_kernel::{Container, CreateFailure, Distribution, Exit, ProbeKind, Role};
use crashloop_kube::runs;

use super::values::{self, Named, Parsed, ProbeEdit};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::remarks::Remarks;
use crate::render::words;
use crate::source::Source;

/// The name of the one container of a pod with no manifest.
const LONE: &str = "app";

/// What the user said about one container.
#[derive(Clone, Copy, Default)]
struct Told {
    run: bool,
    exit: bool,
    probe: bool,
    health: bool,
    shutdown_exit: bool,
    obstruction: bool,
}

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
        let implied = self.singled_out.as_deref().filter(|_| !flag.starts_with("--run"));
        if let Some(name) = name.or(implied) {
            let found = self.containers.iter().position(|container| container.name == name);
            return found.ok_or_else(|| {
                Error::input(flag, format!("there is no container {name:?}; the pod has {}", all()))
            });
        }
        let mut regular =
            (0..self.containers.len()).filter(|&i| self.containers[i].role == Role::App);
        match (regular.next(), regular.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(Error::input(
                flag,
                format!("say which container, as {flag} NAME=VALUE; the pod has {}", all()),
            )),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ContainerSettings {
    pub run: Vec<Named<Distribution>>,
    pub runs_from: Vec<Named<Source>>,
    column: Option<String>,
    exit: Vec<Named<Exit>>,
    liveness: Vec<Named<ProbeEdit>>,
    startup: Vec<Named<ProbeEdit>>,
    readiness: Vec<Named<ProbeEdit>>,
    healthy_after: Vec<Named<Distribution>>,
    /// Names of containers; an empty one stands for all.
    probe_hangs: Vec<String>,
    shutdown: Vec<Named<Distribution>>,
    shutdown_exit: Vec<Named<Exit>>,
    fails: Vec<Named<CreateFailure>>,
}

impl ContainerSettings {
    /// Takes the setting, and says whether it is one of these.
    pub(super) fn set(&mut self, name: &str, text: &str) -> Parsed<bool> {
        match name {
            "run" => self.run.push(values::named_spec(text)?),
            "column" => self.column = Some(text.to_owned()),
            "exit" => self.exit.push(values::named_exit(text)?),
            "liveness" => self.liveness.push(values::named_probe(text)?),
            "startup" => self.startup.push(values::named_probe(text)?),
            "readiness" => self.readiness.push(values::named_probe(text)?),
            "healthy-after" => self.healthy_after.push(values::named_spec(text)?),
            "probe-hangs" => self.probe_hangs.push(text.to_owned()),
            "shutdown" => self.shutdown.push(values::named_spec(text)?),
            "shutdown-exit" => self.shutdown_exit.push(values::named_code(text)?),
            "fails" => self.fails.push(values::named_create_failure(text)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The containers that the flags name, in the order of first mention.
    fn names(&self) -> Vec<String> {
        fn of<T>(values: &[Named<T>]) -> impl Iterator<Item = String> {
            values.iter().filter_map(|named| named.name.clone())
        }
        let specs =
            [&self.run, &self.healthy_after, &self.shutdown].into_iter().flat_map(|v| of(v));
        let probes = self.probes().into_iter().flat_map(|(_, edits)| of(edits));
        let exits = of(&self.exit).chain(of(&self.shutdown_exit));
        let files = of(&self.runs_from);
        let mut names = Vec::new();
        for name in specs.chain(files).chain(probes).chain(exits).chain(of(&self.fails)) {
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

    /// Applies the flags. `scripted` names the containers whose command gave a run time.
    pub(super) fn apply(
        &self,
        containers: &mut [Container],
        scripted: &[String],
        remarks: &mut Remarks,
    ) -> Result<()> {
        let singled_out = <[String; 1]>::try_from(self.names()).ok().map(|[name]| name);
        let has_bare_run = self.run.iter().any(|run| run.name.is_none());
        let told = vec![Told::default(); containers.len()];
        let mut editor =
            Editor { containers, told, singled_out: singled_out.filter(|_| !has_bare_run) };

        let set_run = |c: &mut Container, told: &mut Told, run: &Distribution| {
            (c.run, told.run) = (run.clone(), true)
        };
        editor.each("--runs-from", &self.measured_runs(remarks)?, set_run)?;
        editor.each("--run", &self.run, set_run)?;
        editor.each("--exit", &self.exit, |c, told, &exit| (c.exit, told.exit) = (exit, true))?;
        for (kind, edits) in self.probes() {
            editor.each(&format!("--{kind}"), edits, |c, told, edit| {
                edit.apply(c.probe_mut(kind));
                told.probe = true;
            })?;
        }
        editor.each("--healthy-after", &self.healthy_after, |c, told, after| {
            (c.healthy_after, told.health) = (after.clone(), true);
        })?;
        editor.each("--shutdown", &self.shutdown, |c, _, takes| c.shutdown = takes.clone())?;
        editor.each("--shutdown-exit", &self.shutdown_exit, |c, told, &exit| {
            (c.shutdown_exit, told.shutdown_exit) = (exit, true);
        })?;
        editor.each("--fails", &self.fails, |c, told, &how| {
            (c.obstruction, told.obstruction) = (Some(how), true)
        })?;
        for name in &self.probe_hangs {
            if name.is_empty() {
                editor.containers.iter_mut().for_each(|container| container.probe_hangs = true);
            } else {
                let index = editor.find("--probe-hangs", Some(name))?;
                editor.containers[index].probe_hangs = true;
            }
        }

        let Editor { containers, told, .. } = editor;
        for (container, &told) in containers.iter_mut().zip(&told) {
            imply(container, told, scripted.contains(&container.name), remarks);
        }
        require_a_run(containers, &told, scripted)
    }

    fn measured_runs(&self, remarks: &mut Remarks) -> Result<Vec<Named<Distribution>>> {
        if self.runs_from.is_empty() && self.column.is_some() {
            return Err(Error::input(
                "--column",
                "it picks a column of --runs-from, which is not given",
            ));
        }
        let read = |Named { name, value: file }: &Named<Source>| {
            if self.run.iter().any(|run| run.name == *name) {
                return Err(Error::input("--runs-from", "--run is given too; give one of them"));
            }
            let runs = file.read(|text| runs::read(text, self.column.as_deref()))?;
            remarks.warn_about(file.name(), &runs.warnings);
            let (count, column, file) = (runs.times.len(), runs.column, file.name().to_owned());
            remarks.note(Note::RunTimesRead { count, column, file });
            Ok(Named { name: name.clone(), value: Distribution::Measured(runs.times) })
        };
        self.runs_from.iter().map(read).collect()
    }
}

/// Fills in what one flag implies for another.
fn imply(container: &mut Container, told: Told, scripted: bool, remarks: &mut Remarks) {
    let name = container.name.clone();
    // An init container is given a run time because it fails, whatever its command was meant to do.
    let exit_is_scripted =
        scripted && !(container.role == Role::Init && container.exit == Exit::SUCCESS);
    if told.run && !told.exit {
        if !exit_is_scripted {
            container.exit = Exit::Code(1);
        } else if container.exit != Exit::Code(1) {
            let code = Some(container.exit.code());
            remarks.note(Note::ReadFromCommand { container: name.clone(), run: None, code });
        }
    }
    if told.probe && !told.health {
        container.healthy_after = Distribution::FOREVER;
    }
    if told.health && container.probes().next().is_none() {
        remarks.warn(format!(
            "--healthy-after changes nothing, since {name} has no probe; add one, such as \
             --liveness default."
        ));
    }
    if container.exit == Exit::StartError {
        container.run = Distribution::ZERO;
    }
    // A container that never exits by itself can mean only its exit after SIGTERM.
    if told.exit && !told.shutdown_exit && container.run == Distribution::FOREVER {
        container.shutdown_exit = container.exit;
    }
    if scripted && !told.run {
        let (run, code) =
            (Some(container.run.clone()), (!told.exit).then(|| container.exit.code()));
        remarks.note(Note::ReadFromCommand { container: name, run, code });
    }
}

/// Refuses to guess: something must say what goes wrong, or that nothing does.
fn require_a_run(containers: &[Container], told: &[Told], scripted: &[String]) -> Result<()> {
    let is_scripted = |container: &Container| scripted.contains(&container.name);
    let known = |(container, told): (&Container, &Told)| {
        let fails = container.role != Role::Init || container.exit != Exit::SUCCESS;
        let script_ends = is_scripted(container) && container.run != Distribution::FOREVER && fails;
        told.run
            || told.probe
            || told.health
            || told.obstruction
            || script_ends
            || container.exit == Exit::StartError
    };
    let unknown =
        containers.iter().find(|container| container.role == Role::App && !is_scripted(container));
    let Some(unknown) = unknown.filter(|_| !containers.iter().zip(told).any(known)) else {
        return Ok(());
    };

    let (which, all) = match containers {
        [_] => (String::new(), String::new()),
        _ => {
            let all = words::some_of(containers.iter().map(|container| container.name.clone()));
            (format!("{}=", unknown.name), format!("; the pod has {all}"))
        }
    };
    let probes = match unknown.probes().next() {
        Some(_) => format!(", or --healthy-after {which}60s if its probes kill it"),
        None => String::new(),
    };
    let question = format!("how long does each run last? Give it as --run {which}5s{probes}{all}");
    Err(Error::Missing { setting: "run", question })
}
