//! A container's probes (pkg/apis/core/v1/defaults.go, pkg/apis/core/validation).

use crashloop_kernel::{Container, Probe, ProbeKind, ScenarioError, Setup, Span};

use super::depth::Depth;
use super::warnings::Warnings;
use super::{ProbeSource, layout, missing, required};
use crate::ReadError;
use crate::error::{Quoted, either};
use crate::yaml::{Entry, Node};

const HANDLERS: [&str; 4] = ["exec", "httpGet", "tcpSocket", "grpc"];

pub(super) fn read(
    container: &Node,
    kind: ProbeKind,
    warnings: &mut Warnings,
) -> Result<Option<(Probe, ProbeSource)>, ReadError> {
    let key = format!("{kind}Probe");
    let (Some(entry), Some(node)) = (container.entry(&key), container.mapping(&key)?) else {
        return Ok(None);
    };
    let mut read = || {
        let handler = handler(node, warnings)?;
        let target = target(handler, container, warnings)?;
        let source = ProbeSource {
            kind,
            line: entry.line(),
            handler: handler.key.to_string(),
            depth: Depth::of(handler)?,
            check: format!("{}: {}", handler.key, handler.value.flow()),
            can_run: target.is_some(),
            target: target.unwrap_or_default(),
        };
        let mut probe = validated(timing(node)?, kind, node)?;
        probe.lacks_port = !source.can_run;
        Ok(Some((probe, source)))
    };
    read().map_err(|error| super::within(&key, error))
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

fn handler<'n>(probe: &'n Node, warnings: &mut Warnings) -> Result<&'n Entry, ReadError> {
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
    layout::HANDLER.check(required(probe, &handler.key)?, warnings)?;
    Ok(handler)
}

/// What a handler asks, in one spelling. There is none if the kubelet cannot run it.
fn target(
    handler: &Entry,
    container: &Node,
    warnings: &mut Warnings,
) -> Result<Option<String>, ReadError> {
    let fields = &handler.value;
    if *handler.key == *"exec" {
        return match fields.words("command")? {
            command if command.is_empty() => Err(missing(fields, "command")),
            command => Ok(Some(format!("{command:?}"))),
        };
    }
    let Some(port) = port(fields, container, warnings)? else { return Ok(None) };
    let text = |key, default| fields.text(key).filter(|text| !text.is_empty()).unwrap_or(default);
    let path = text("path", "").trim_start_matches('/');
    let address = [text("scheme", "HTTP"), text("host", ""), path, text("service", "")];
    let headers: Vec<_> =
        fields.get("httpHeaders").map(Node::items).into_iter().flatten().map(Node::flow).collect();
    Ok(Some(format!("{} {port} {address:?} {headers:?}", handler.key)))
}

/// The number of a handler's port, unless it has a name that the container lacks.
fn port(
    handler: &Node,
    container: &Node,
    warnings: &mut Warnings,
) -> Result<Option<i64>, ReadError> {
    let port = handler.entry("port").ok_or_else(|| missing(handler, "port"))?;
    let ports = container.list("ports")?;
    match (port.value.as_i64(), handler.word("port")?) {
        (Some(number @ 1..=65535), _) => Ok(Some(number)),
        (None, Some(name)) if is_port_name(name) => {
            let Some(named) = port_named(ports, name) else {
                warnings.push(port.warning(format!(
                    "it has no port named {}, so the kubelet cannot run this probe, and it neither \
                     passes nor fails",
                    Quoted(name)
                )));
                return Ok(None);
            };
            Ok(Some(named.get("containerPort").and_then(Node::as_i64).unwrap_or_default()))
        }
        _ => Err(port.mismatch("from 1 to 65535 or a name", "write a number without quotes")),
    }
}

/// Any other text is a number in quotes.
pub(super) fn is_port_name(port: &str) -> bool {
    port.contains(char::is_alphabetic)
}

/// The one of a container's `ports` that a handler means by this name.
pub(super) fn port_named<'n>(ports: &'n [Node], name: &str) -> Option<&'n Node> {
    ports.iter().find(|port| port.text("name") == Some(name))
}
