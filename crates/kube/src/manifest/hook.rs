//! A container's `postStart` and `preStop` hooks.

use crashloop_kernel::{Container, Distribution, Role, Span};

use super::warnings::{Setting, Warnings};
use super::{HookSource, layout, missing, script, within};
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
    let mut read = |key, setting, flag, time: &mut Distribution| {
        let (Some(entry), Some(_)) = (lifecycle.entry(key), lifecycle.mapping(key)?) else {
            return Ok(None);
        };
        let (takes, source) = duration(entry, warnings).map_err(|error| within(key, error))?;
        *time = Distribution::Fixed(takes);
        if !source.is_timed {
            let message = format!(
                "the manifest does not say how long {key} takes, so it counts as {takes}; give \
                 its time with {flag}"
            );
            warnings.about(setting, entry.warning(message));
        } else if source.is_sleep_action && takes > grace {
            let message = format!(
                "{key} sleeps for {takes}, which is longer than the grace period of {grace}; the \
                 API server refuses that, so raise terminationGracePeriodSeconds"
            );
            warnings.refuse(setting, entry.warning(message));
        }
        Ok::<_, ReadError>(Some(source))
    };
    read("postStart", Setting::PostStart, "--post-start", &mut container.post_start)?;
    read("preStop", Setting::PreStop, "--pre-stop", &mut container.pre_stop)
}

fn duration(hook: &Entry, warnings: &mut Warnings) -> Result<(Span, HookSource), ReadError> {
    let source =
        |is_sleep_action, is_timed| HookSource { line: hook.line(), is_sleep_action, is_timed };
    layout::HOOK.check(&hook.value, warnings)?;
    if let Some(sleep) = hook.value.mapping("sleep")? {
        let seconds = sleep.seconds("seconds")?.ok_or_else(|| missing(sleep, "seconds"))?;
        return Ok((seconds.min(Span::LONGEST), source(true, true)));
    }
    let command = hook.value.mapping("exec")?.map(|exec| exec.words("command")).transpose()?;
    let command = command.unwrap_or_default();
    Ok(match script::fate("", &command, &[]) {
        Some(fate) if fate.code == 0 => (fate.run.min(Span::LONGEST), source(false, true)),
        _ => (script::least_run(&command).min(Span::LONGEST), source(false, false)),
    })
}
