//! A container's `postStart` and `preStop` hooks.

use crashloop_kernel::{Container, Distribution, Role, Span};

use super::probe::{is_port_name, port_named};
use super::script::{self, Fate};
use super::warnings::{Setting, Warnings};
use super::{HookSource, layout, missing, within};
use crate::ReadError;
use crate::yaml::{Entry, Node};

/// Sets the time of each hook, and says how `preStop` is written.
pub(super) fn read(
    node: &Node,
    container: &mut Container,
    grace: Span,
    warnings: &mut Warnings,
) -> Result<Option<HookSource>, ReadError> {
    let Some(lifecycle) = node.mapping("lifecycle")? else { return Ok(None) };
    if container.role == Role::Init {
        let message = "an init container may have a lifecycle only with restartPolicy Always";
        return Err(lifecycle.invalid(message));
    }
    layout::LIFECYCLE.check(lifecycle, warnings)?;
    let mut read = |key, setting, flag| {
        let (Some(entry), Some(_)) = (lifecycle.entry(key), lifecycle.mapping(key)?) else {
            return Ok(None);
        };
        let hook = Hook::read(entry, node, warnings).map_err(|error| within(key, error))?;
        let takes = hook.takes;
        if !hook.source.is_timed {
            let message = format!(
                "the manifest does not say how long {key} takes, so it counts as {takes}; give \
                 its time with {flag}"
            );
            warnings.about(setting, entry.warning(message));
        } else if hook.source.is_sleep_action && takes > grace {
            let message = format!(
                "{key} sleeps for {takes}, which is longer than the grace period of {grace}; the \
                 API server refuses that, so raise terminationGracePeriodSeconds"
            );
            warnings.refuse(setting, entry.warning(message));
        }
        Ok::<_, ReadError>(Some(hook))
    };
    if let Some(hook) = read("postStart", Setting::PostStart, "--post-start")? {
        container.post_start = Distribution::Fixed(hook.takes);
        container.post_start_fails = hook.fails;
    }
    let Some(hook) = read("preStop", Setting::PreStop, "--pre-stop")? else { return Ok(None) };
    container.pre_stop = Distribution::Fixed(hook.takes);
    Ok(Some(hook.source))
}

struct Hook {
    takes: Span,
    fails: bool,
    source: HookSource,
}

impl Hook {
    fn read(entry: &Entry, container: &Node, warnings: &mut Warnings) -> Result<Self, ReadError> {
        let handler = &entry.value;
        layout::HOOK.check(handler, warnings)?;
        let sleep = handler.mapping("sleep")?;
        let command = handler.mapping("exec")?.map(|exec| exec.words("command")).transpose()?;
        let command = command.unwrap_or_default();
        let fate = match sleep {
            Some(sleep) => {
                let run = sleep.seconds("seconds")?.ok_or_else(|| missing(sleep, "seconds"))?;
                Some(Fate { run, code: 0 })
            }
            None if cannot_run(handler, container) => Some(Fate { run: Span::ZERO, code: 1 }),
            None => script::fate("", &command, &[]),
        };
        let takes = fate.map_or_else(|| script::least_run(&command), |fate| fate.run);
        Ok(Self {
            takes: takes.min(Span::LONGEST),
            fails: fate.is_some_and(|fate| fate.code != 0),
            source: HookSource {
                line: entry.line(),
                is_sleep_action: sleep.is_some(),
                is_timed: fate.is_some(),
            },
        })
    }
}

/// The kubelet has no runner for `tcpSocket`, and needs a named port to be the container's own
/// (pkg/kubelet/lifecycle/handlers.go).
fn cannot_run(handler: &Node, container: &Node) -> bool {
    let ports = container.get("ports").map(Node::items).unwrap_or_default();
    let is_unknown = |name: &str| is_port_name(name) && port_named(ports, name).is_none();
    let port = handler.get("httpGet").and_then(|get| get.text("port"));
    handler.get("tcpSocket").is_some() || port.is_some_and(is_unknown)
}
