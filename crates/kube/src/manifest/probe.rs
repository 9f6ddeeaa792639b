//! A container's probes (pkg/apis/core/v1/defaults.go, pkg/apis/core/validation).

use crashloop_kernel::{Container, Probe, ProbeKind, ScenarioError, Setup, Span};

use super::{layout, missing, required};
use crate::error::{Quoted, either};
use crate::yaml::Node;
use crate::{ReadError, Warning};

const HANDLERS: [&str; 4] = ["exec", "httpGet", "tcpSocket", "grpc"];

pub(super) fn read(
    container: &Node,
    kind: ProbeKind,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Probe>, ReadError> {
    let key = format!("{kind}Probe");
    let Some(node) = container.mapping(&key)? else { return Ok(None) };
    let probe = check(node, container, warnings).and_then(|()| timing(node));
    let probe = probe.and_then(|probe| validated(probe, kind, node));
    probe.map(Some).map_err(|error| super::within(&key, error))
}

/// The check of the probe that decides whether a run comes up, as one line of YAML.
pub(super) fn killing_check(container: &Node) -> Option<String> {
    let probe = container.get("startupProbe").or(container.get("livenessProbe"))?;
    let handler = HANDLERS.into_iter().find_map(|key| probe.entry(key))?;
    Some(format!("{}: {}", handler.key, handler.value.flow()))
}

fn timing(node: &Node) -> Result<Probe, ReadError> {
    // The API cannot tell 0 from a field that was left out.
    let count = |key| node.count(key).map(|count| count.filter(|&count| count > 0));
    let seconds = |key| count(key).map(|count| count.map(|count| Span::from_secs(count.into())));
    let mut probe = Probe::default();
    probe.initial_delay = seconds("initialDelaySeconds")?.unwrap_or(probe.initial_delay);
    probe.period = seconds("periodSeconds")?.unwrap_or(probe.period);
    probe.timeout = seconds("timeoutSeconds")?.unwrap_or(probe.timeout);
    probe.failure_threshold = count("failureThreshold")?.unwrap_or(probe.failure_threshold);
    probe.success_threshold = count("successThreshold")?.unwrap_or(probe.success_threshold);
    probe.grace = node.seconds("terminationGracePeriodSeconds")?;
    Ok(probe)
}

/// Asks the kernel about the probe now, while the line of each field is known.
fn validated(probe: Probe, kind: ProbeKind, node: &Node) -> Result<Probe, ReadError> {
    let mut container = Container::new("probed");
    *container.probe_mut(kind) = Some(probe);
    match Setup::new(vec![container]).validate() {
        Err(ScenarioError::Probe { problem, .. }) => {
            let field = problem.split(' ').next().and_then(|key| node.get(key));
            Err(field.unwrap_or(node).invalid(problem))
        }
        _ => Ok(probe),
    }
}

fn check(probe: &Node, container: &Node, warnings: &mut Vec<Warning>) -> Result<(), ReadError> {
    layout::PROBE.check(probe, warnings)?;
    // Nearly all of a probe is timing, so any stray field may have been meant to change it.
    if let Some(stray) = probe.entries().iter().find(|entry| !layout::PROBE.has(&entry.key)) {
        let message = format!("a probe has no field {}, so it does nothing", Quoted(&stray.key));
        warnings.push(stray.warning(message));
    }

    let mut present = HANDLERS.into_iter().filter_map(|key| probe.entry(key));
    let handler = match (present.next(), present.next()) {
        (Some(only), None) => only,
        (None, _) => {
            return Err(probe.invalid(format!("it has no handler; add {}", either(HANDLERS))));
        }
        (Some(one), Some(other)) => {
            let message = format!("it has both {} and {}; keep one handler", one.key, other.key);
            return Err(other.invalid(message));
        }
    };
    let fields = required(probe, &handler.key)?;
    layout::HANDLER.check(fields, warnings)?;
    match &*handler.key {
        "exec" if fields.list("command")?.is_empty() => Err(missing(fields, "command")),
        "exec" => Ok(()),
        _ => check_port(fields, container, warnings),
    }
}

fn check_port(
    handler: &Node,
    container: &Node,
    warnings: &mut Vec<Warning>,
) -> Result<(), ReadError> {
    let port = handler.entry("port").ok_or_else(|| missing(handler, "port"))?;
    let ports = container.list("ports")?;
    match (port.value.as_i64(), handler.word("port")?) {
        (Some(1..=65535), _) => {}
        (None, Some(name)) if name.contains(char::is_alphabetic) => {
            if !ports.iter().any(|port| port.text("name") == Some(name)) {
                warnings.push(port.warning(format!(
                    "it has no port named {}, which is not modelled: the kubelet cannot run this \
                     probe, and counts neither success nor failure",
                    Quoted(name)
                )));
            }
        }
        _ => {
            return Err(port.mismatch("from 1 to 65535 or a name", "write a number without quotes"));
        }
    }
    Ok(())
}
