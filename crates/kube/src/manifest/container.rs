//! One container of a pod's spec.

use crashloop_kernel::{
    Container, Distribution, Exit, ProbeKind, RestartPolicy, RestartRule, Role, Span,
};

use super::{Manifest, layout, missing, probe, required, script, unmodelled, within};
use crate::error::Quoted;
use crate::yaml::Node;
use crate::{ReadError, Warning};

const HOOKS: [(&str, &str); 2] = [
    ("postStart", "the hook delays each start (see --start-lag), and its failure is a crash"),
    ("preStop", "the hook delays each kill; count its time in --shutdown"),
];

/// Adds a container to the manifest. `listed_as` is the role that its list gives it.
pub(super) fn read(node: &Node, listed_as: Role, manifest: &mut Manifest) -> Result<(), ReadError> {
    let Some(name) = node.word("name")? else {
        layout::CONTAINER.check(node, &mut Vec::new())?;
        return Err(node.invalid("this container has no name; add one, or remove a stray dash"));
    };
    let what = format!("container {}", Quoted(name));
    let mut warnings = Vec::new();
    let (container, scripted) =
        container(node, name, listed_as, &mut warnings).map_err(|error| within(&what, error))?;
    manifest.setup.containers.push(container);
    manifest.scripted.extend(scripted.then(|| name.to_owned()));
    manifest.checks.extend(probe::killing_check(node).map(|check| (name.to_owned(), check)));
    manifest.warnings.extend(
        warnings
            .into_iter()
            .map(|Warning { line, message }| Warning::new(line, format!("{what}: {message}"))),
    );
    Ok(())
}

/// The container, and whether its command says how it runs.
fn container(
    node: &Node,
    name: &str,
    listed_as: Role,
    warnings: &mut Vec<Warning>,
) -> Result<(Container, bool), ReadError> {
    layout::CONTAINER.check(node, warnings)?;
    let policy = node.choice("restartPolicy", RestartPolicy::ALL)?;
    let mut container = match (listed_as, policy) {
        (Role::Init, Some(RestartPolicy::Always)) => Container::sidecar(name),
        (Role::Init, _) => Container::init(name),
        _ => Container::new(name),
    };
    container.restart_policy = policy.filter(|_| container.role != Role::Sidecar);
    for rule in node.mappings("restartPolicyRules")? {
        container.restart_rules.push(restart_rule(rule, warnings)?);
    }
    for &kind in ProbeKind::ALL {
        *container.probe_mut(kind) = probe::read(node, kind, warnings)?;
    }
    check_hooks(node, container.role, warnings)?;
    warnings.extend(repeated_pull(node)?);
    node.word("image")?.unwrap_or(name).clone_into(&mut container.image);

    let (command, args) = (words(node, "command")?, words(node, "args")?);
    let Some(fate) = script::fate(&container.image, &command, &args) else {
        return Ok((container, false));
    };
    container.run = Distribution::Fixed(fate.run);
    if fate.run < Span::FOREVER {
        container.exit = Exit::Code(fate.code);
    }
    if fate.run > Span::ZERO && (container.liveness.is_some() || container.startup.is_some()) {
        let message = "a shell or sleep that is process 1 ignores SIGTERM, so a probe's kill \
                       takes the whole grace period; only --shutdown never models that";
        warnings.extend(node.entry("command").or(node.entry("args")).map(|e| e.warning(message)));
    }
    Ok((container, true))
}

fn words<'n>(node: &'n Node, key: &str) -> Result<Vec<&'n str>, ReadError> {
    let word = |item: &'n Node| {
        let text = item.as_str().or(item.is_null().then_some(""));
        text.ok_or_else(|| {
            item.invalid(format!(
                "each item of {key} must be text, not {}; quote it",
                item.describe()
            ))
        })
    };
    node.list(key)?.iter().map(word).collect()
}

fn restart_rule(rule: &Node, warnings: &mut Vec<Warning>) -> Result<RestartRule, ReadError> {
    layout::RULE.check(rule, warnings)?;
    let action = rule.choice("action", &["Restart", "RestartAllContainers"])?;
    if action.ok_or_else(|| missing(rule, "action"))? != "Restart" {
        let message = "RestartAllContainers is not modelled: it is taken as Restart, of this \
                       container alone and with the usual back-off";
        warnings.extend(rule.entry("action").map(|entry| entry.warning(message)));
    }
    let exit_codes = required(rule, "exitCodes")?;
    layout::EXIT_CODES.check(exit_codes, warnings)?;
    let code = |value: &Node| {
        value.as_i64().and_then(|code| i32::try_from(code).ok()).ok_or_else(|| {
            value.invalid(format!("{} is not an exit code; write a number", value.describe()))
        })
    };
    let codes = exit_codes.list("values")?.iter().map(code).collect::<Result<_, _>>()?;
    match exit_codes.choice("operator", &["In", "NotIn"])? {
        Some("In") => Ok(RestartRule::In(codes)),
        Some(_) => Ok(RestartRule::NotIn(codes)),
        None => Err(missing(exit_codes, "operator")),
    }
}

fn check_hooks(node: &Node, role: Role, warnings: &mut Vec<Warning>) -> Result<(), ReadError> {
    let Some(lifecycle) = node.mapping("lifecycle")? else { return Ok(()) };
    if role == Role::Init {
        let message = "an init container may have a lifecycle only with restartPolicy Always";
        return Err(lifecycle.invalid(message));
    }
    layout::LIFECYCLE.check(lifecycle, warnings)?;
    warnings.extend(unmodelled(lifecycle, &HOOKS));
    Ok(())
}

/// A warning if the image is pulled at every start, which is the default for the tag `latest`.
fn repeated_pull(node: &Node) -> Result<Option<Warning>, ReadError> {
    let (entry, why) = match node.choice("imagePullPolicy", &["Always", "IfNotPresent", "Never"])? {
        Some("Always") => (node.entry("imagePullPolicy"), ""),
        None if node.word("image")?.is_some_and(is_latest) => {
            (node.entry("image"), ", the default for an image that is untagged or :latest,")
        }
        _ => return Ok(None),
    };
    Ok(entry.map(|entry| {
        entry.warning(format!(
            "imagePullPolicy Always{why} is not modelled: each restart also waits for a pull; \
             count its time in --start-lag"
        ))
    }))
}

fn is_latest(image: &str) -> bool {
    let (tagged, digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let last_part = tagged.rsplit('/').next().unwrap_or(tagged);
    last_part.split_once(':').map_or(!digest, |(_, tag)| tag == "latest")
}
