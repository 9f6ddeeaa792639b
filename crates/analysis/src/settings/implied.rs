//! What a container's settings imply for each other, and which of them do not go together.

use crashloop_kernel::{Container, Distribution, Exit, Probe, Role, Scenario, Setup, Span};
use crashloop_kube::manifest::{Manifest, Setting};

use crate::error::{Error, Result};
use crate::note::Note;
use crate::output::words;
use crate::remarks::Remarks;

/// Which of a container's settings were given.
#[derive(Clone, Copy, Default)]
pub(super) struct Told {
    pub run: bool,
    pub exit: bool,
    pub failure_rate: bool,
    pub probe: bool,
    pub healthy_after: bool,
    pub healthy_until: bool,
    pub post_start: bool,
    pub pre_stop: bool,
    pub shutdown: bool,
    pub shutdown_exit: bool,
    pub create_failure: bool,
}

/// Fills in the defaults. `scripted` names the containers whose command gave a run time.
pub(super) fn complete(
    setup: &mut Setup,
    told: &mut [Told],
    scripted: &[String],
    remarks: &mut Remarks,
) -> Result<()> {
    let only_succeeds = setup.workload.job().is_some() && !has_failing_and_good_runs(setup);
    for (container, told) in setup.containers.iter_mut().zip(told.iter_mut()) {
        // A Job of which only the time of a good run is known has only good runs.
        let is_unknown = !told.run && !told.exit && !scripted.contains(&container.name);
        if let Some(run) = container.run_when_fixed.take_if(|_| only_succeeds && is_unknown) {
            container.run = run;
            container.exit = Exit::SUCCESS;
            *told = Told { run: true, exit: true, ..*told };
        }
        imply(container, *told, scripted.contains(&container.name), remarks);
    }
    for (container, &told) in setup.containers.iter().zip(&*told) {
        check_probing(container, told, remarks)?;
        if container.run_when_fixed.is_some() && !has_failing_and_good_runs(setup) {
            remarks.warn(
                "--run-when-fixed changes nothing without --fixed-at, --broken-at or \
                 --failure-rate.",
            );
        }
        if told.failure_rate {
            check_failing_runs(container, told, setup, remarks)?;
        }
    }
    Ok(())
}

/// Refuses to guess: something must say what goes wrong, or that nothing does.
pub(super) fn require_a_run(
    setup: &mut Setup,
    told: &[Told],
    scripted: &[String],
    remarks: &mut Remarks,
) -> Result<()> {
    let Err(missing) = ask_for_run(&setup.containers, told, scripted) else { return Ok(()) };
    // A Job's chance of success needs no run time.
    let flaky = told.iter().position(|told| told.failure_rate);
    let flaky = flaky.filter(|_| setup.workload.job().is_some()).ok_or(missing)?;
    setup.containers[flaky].run = Distribution::ZERO;
    remarks.warn("No run time is given, so each run ends at once. For true times, give --run.");
    Ok(())
}

fn has_failing_and_good_runs(setup: &Setup) -> bool {
    setup.fixed_at.is_some()
        || setup.broken_at.is_some()
        || setup.containers.iter().any(|container| container.failure_rate < 1.0)
}

/// Only a probe makes a rollout wait for a start, so a pod with no manifest gets the usual one.
pub(super) fn await_readiness(containers: &mut [Container], told: &[Told]) {
    for (container, told) in containers.iter_mut().zip(told) {
        if !told.probe && (told.healthy_until || container.healthy_after != Distribution::ZERO) {
            container.readiness = Some(Probe::default());
        }
    }
}

/// Drops the manifest's warnings about what was replaced, or cannot change the answer.
pub(super) fn drop_warnings(scenario: &Scenario, told: &[Told], manifest: &mut Manifest) {
    for (index, (container, told)) in scenario.containers.iter().zip(told).enumerate() {
        let is_never_stopped = !scenario.may_stop(index);
        let settings = [
            (Setting::PostStart, told.post_start),
            (Setting::PreStop, told.pre_stop || is_never_stopped),
        ];
        for (setting, _) in settings.into_iter().filter(|&(_, is_dropped)| is_dropped) {
            manifest.drop_warnings(setting, Some(&container.name));
        }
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
    if told.probe && !told.healthy_after && !told.healthy_until {
        container.healthy_after = Distribution::FOREVER;
    }
    if told.shutdown_exit && !told.shutdown {
        container.shutdown = Distribution::ZERO;
    }
    if container.exit == Exit::StartError {
        container.run = Distribution::ZERO;
    }
    // A container that never exits by itself can mean only its exit after SIGTERM.
    if told.exit && !told.shutdown_exit && container.run == Distribution::FOREVER {
        container.shutdown_exit = container.exit;
    }
    if scripted && !told.run {
        let run = Some(container.run.clone());
        let code = (!told.exit).then(|| container.exit.code());
        remarks.note(Note::ReadFromCommand { container: name, run, code });
    }
}

/// A failure rate needs some way in which a run fails.
fn check_failing_runs(
    container: &Container,
    told: Told,
    setup: &Setup,
    remarks: &mut Remarks,
) -> Result<()> {
    let name = &container.name;
    let has_other_fault = told.probe
        || told.healthy_after
        || told.healthy_until
        || told.create_failure
        || container.post_start_fails;
    let finishes = container.exit == Exit::SUCCESS
        && !container.restarts_after(Exit::SUCCESS, setup.restart_policy);
    if has_other_fault {
        Ok(())
    } else if finishes {
        let problem = format!(
            "a run of {name} that exits with code 0 does not fail; say how the failing runs end \
             with --exit, such as --exit 1"
        );
        Err(Error::flag("failure-rate", problem))
    } else {
        if told.run && container.run == Distribution::FOREVER {
            remarks.warn(format!("--failure-rate changes nothing, since no run of {name} ends."));
        }
        Ok(())
    }
}

fn check_probing(container: &Container, told: Told, remarks: &mut Remarks) -> Result<()> {
    let Container { name, healthy_after: after, healthy_until: until, .. } = container;
    if told.healthy_after
        && told.healthy_until
        && until.longest() <= after.shortest()
        && until.longest() < Span::FOREVER
    {
        let problem = format!(
            "with --healthy-after {after} and --healthy-until {until}, the probes of {name} never \
             pass; both count from the start of each run, and the second must be the later"
        );
        return Err(Error::flag("healthy-until", problem));
    }
    if *after != Distribution::ZERO && container.probes().next().is_none() {
        remarks.warn(format!(
            "--healthy-after changes nothing, since {name} has no probe; add one, such as \
             --liveness default."
        ));
    } else if told.healthy_until && container.liveness.or(container.readiness).is_none() {
        remarks.warn(format!(
            "Nothing notices the hang of --healthy-until, since {name} has no liveness or \
             readiness probe; add one, such as --liveness default."
        ));
    }
    Ok(())
}

fn ask_for_run(containers: &[Container], told: &[Told], scripted: &[String]) -> Result<()> {
    let is_scripted = |container: &Container| scripted.contains(&container.name);
    let known = |(container, told): (&Container, &Told)| {
        let fails = container.role != Role::Init || container.exit != Exit::SUCCESS;
        let script_ends = is_scripted(container) && container.run != Distribution::FOREVER && fails;
        told.run
            || told.probe
            || told.healthy_after
            || told.healthy_until
            || told.create_failure
            || script_ends
            || container.post_start_fails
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
