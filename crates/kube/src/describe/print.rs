//! A description in the layout of `kubectl describe pod`.

use std::fmt::{self, Display, Formatter};

use crashloop_kernel::Version;

use super::containers::{ContainerView, ProbeView, StateView};
use super::events::EventView;
use super::notices::PAST_DEADLINE;
use super::{Description, Seconds};
use crate::duration::human;

impl Display for Description {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_over = ["Succeeded", "Failed"].contains(&self.phase);
        let status = if self.terminating && !is_over { "Terminating" } else { self.phase };
        let mut header = vec![
            field("Name", &self.name),
            field("Namespace", &self.namespace),
            field("Age", self.age.0),
            field("Status", status),
        ];
        if let Some(reason) = self.reason {
            header.extend([field("Reason", reason), field("Message", PAST_DEADLINE)]);
        }
        table(f, 0, &header)?;

        let lists = [("Init Containers", &self.init_containers), ("Containers", &self.containers)];
        for (title, containers) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            writeln!(f, "{title}:")?;
            for container in containers {
                writeln!(f, "  {}:", printable(&container.name))?;
                table(f, 4, &container.fields(self.version))?;
            }
        }

        writeln!(f, "Conditions:")?;
        let conditions = self.conditions.iter().map(|it| [it.kind, truth(it.status)]);
        table(f, 2, &[["Type", "Status"]].into_iter().chain(conditions).collect::<Vec<_>>())?;

        if self.events.is_empty() {
            return writeln!(f, "Events:  <none>");
        }
        writeln!(f, "Events:")?;
        let headings = [
            ["Type", "Reason", "Age", "From", "Message"].map(str::to_owned),
            ["----", "------", "----", "----", "-------"].map(str::to_owned),
        ];
        let events = self.events.iter().map(|event| self.cells(event));
        table(f, 2, &headings.into_iter().chain(events).collect::<Vec<_>>())
    }
}

type Field = [String; 2];

fn field(label: &str, value: impl Display) -> Field {
    [format!("{label}:"), value.to_string()]
}

fn truth(holds: bool) -> &'static str {
    if holds { "True" } else { "False" }
}

impl ContainerView {
    fn fields(&self, version: Version) -> Vec<Field> {
        let mut fields = vec![field("Image", &self.image)];
        for (label, state) in [("State", &self.state), ("Last State", &self.last_state)] {
            fields.extend(state.iter().flat_map(|state| state.fields(label)));
        }
        fields.push(field("Ready", truth(self.ready)));
        fields.push(field("Restart Count", self.restart_count));
        let probes =
            [("Liveness", self.liveness), ("Readiness", self.readiness), ("Startup", self.startup)];
        let line =
            |(label, probe): (_, Option<ProbeView>)| Some(field(label, probe?.text(version)));
        fields.extend(probes.into_iter().filter_map(line));
        fields
    }
}

impl StateView {
    fn fields(&self, label: &str) -> impl Iterator<Item = Field> + use<> {
        let moment = |label, Seconds(age)| field(label, format_args!("at age {age}"));
        // kubectl leaves out why a container waits.
        let message = self.message.as_ref().filter(|_| self.exit_code.is_some());
        let fields = [
            Some(field(label, self.kind)),
            self.reason.map(|reason| field("  Reason", reason)),
            message.map(|message| field("  Message", message)),
            self.exit_code.map(|code| field("  Exit Code", code)),
            self.started.map(|age| moment("  Started", age)),
            self.finished.map(|age| moment("  Finished", age)),
        ];
        fields.into_iter().flatten()
    }
}

impl ProbeView {
    fn text(&self, version: Version) -> String {
        let (success, failure) = match version.minor() {
            ..37 => ("#success", "#failure"),
            _ => ("successThreshold", "failureThreshold"),
        };
        format!(
            "delay={}s timeout={}s period={}s {success}={} {failure}={}",
            self.initial_delay_seconds,
            self.timeout_seconds,
            self.period_seconds,
            self.success_threshold,
            self.failure_threshold
        )
    }
}

impl Description {
    fn cells(&self, event: &EventView) -> [String; 5] {
        let [last, first] = [event.last, event.first].map(|then| human(self.age.0 - then.0));
        let age =
            if event.count > 1 { format!("{last} (x{} over {first})", event.count) } else { last };
        let message = match event.container.as_ref().filter(|_| self.version.minor() >= 35) {
            Some(name) if self.init_containers.iter().any(|init| init.name == *name) => {
                format!("spec.initContainers{{{name}}}: {}", event.message)
            }
            Some(name) => format!("spec.containers{{{name}}}: {}", event.message),
            None => event.message.clone(),
        };
        let severity = format!("{:?}", event.severity);
        [severity, event.reason.to_owned(), age, event.from.to_owned(), message]
    }
}

/// Lines up columns two spaces apart.
fn table<const N: usize>(
    f: &mut Formatter<'_>,
    indent: usize,
    rows: &[[impl AsRef<str>; N]],
) -> fmt::Result {
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].as_ref().len()).max().unwrap_or(0);
        if column + 1 < N { widest + 2 } else { 0 }
    });
    for row in rows {
        write!(f, "{:indent$}", "")?;
        for (cell, width) in row.iter().zip(widths) {
            write!(f, "{:width$}", printable(cell.as_ref()))?;
        }
        writeln!(f)?;
    }
    Ok(())
}

/// Names come from the user, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
