//! One container of a pod's spec.

use crashloop_kernel::{
    Container, Distribution, Exit, ProbeKind, RestartPolicy, RestartRule, Role, Span,
};

use super::doubt::{Behaviour, Doubt};
use super::sigterm::{self, Sigterm};
use super::waiting::waits_for_ever;
use super::warnings::Warnings;
use super::{ContainerSource, Manifest, hook, layout, missing, probe, required, script, within};
use crate::ReadError;
use crate::error::Quoted;
use crate::yaml::Node;

/// Adds a container to the manifest. `listed_as` is the role that its list gives it.
pub(super) fn read(node: &Node, listed_as: Role, manifest: &mut Manifest) -> Result<(), ReadError> {
    let mut warnings = Warnings::default();
    // Some controllers, such as Knative's, name a container themselves.
    let unnamed = (!manifest.is_built_in).then(|| manifest.name.clone());
    let Some(name) = node.word("name")?.or(unnamed.as_deref()) else {
        layout::CONTAINER.check(node, &mut warnings)?;
        return Err(node.invalid("this container has no name; add one, or remove a stray dash"));
    };
    add(node, name, listed_as, manifest, &mut warnings)
        .map_err(|error| within(&format!("container {}", Quoted(name)), error))?;
    manifest.tagged.adopt(name, warnings);
    Ok(())
}

fn add(
    node: &Node,
    name: &str,
    listed_as: Role,
    manifest: &mut Manifest,
    warnings: &mut Warnings,
) -> Result<(), ReadError> {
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
    let (command, args) = (node.words("command")?, node.words("args")?);
    let waits = waits_for_ever(&[&command[..], &args].concat());
    let ports = node.get("ports").map(Node::items).unwrap_or_default().iter();
    let ports = ports.filter_map(|port| port.get("containerPort")?.as_i64()).collect();
    let mut source =
        ContainerSource { line: node.line(), probes: Vec::new(), ports, pre_stop: None, waits };
    for &kind in ProbeKind::ALL {
        let (probe, written) = probe::read(node, kind, warnings)?.unzip();
        *container.probe_mut(kind) = probe;
        source.probes.extend(written);
    }
    source.pre_stop = hook::read(node, &mut container, manifest.setup.grace, warnings)?;
    node.choice("imagePullPolicy", &["Always", "IfNotPresent", "Never"])?;
    node.word("image")?.unwrap_or(name).clone_into(&mut container.image);
    if let Some(fate) = script::fate(&container.image, &command, &args) {
        container.run = Distribution::Fixed(fate.run);
        if fate.run < Span::FOREVER {
            container.exit = Exit::Code(fate.code);
        }
        manifest.scripted.push(name.to_owned());
    }
    if !manifest.shares_processes {
        let sigterm = sigterm::of(&container.image, &command, &args);
        manifest.doubts.extend(apply_sigterm(sigterm, &mut container));
    }

    let killing = source.probe(ProbeKind::Startup).or(source.probe(ProbeKind::Liveness));
    manifest.checks.extend(killing.map(|probe| (name.to_owned(), probe.check.clone())));
    manifest.setup.containers.push(container);
    manifest.containers.push(source);
    Ok(())
}

/// Sets the likelier way in which it stops, and returns the other if there is one.
fn apply_sigterm(sigterm: Sigterm, container: &mut Container) -> Option<Doubt> {
    if sigterm >= Sigterm::ProbablyIgnored {
        container.shutdown = Distribution::FOREVER;
    }
    let instead = match sigterm {
        Sigterm::Obeyed | Sigterm::Ignored => return None,
        Sigterm::ProbablyObeyed => Behaviour::IgnoresSigterm,
        Sigterm::ProbablyIgnored => Behaviour::ObeysSigterm,
    };
    Some(Doubt { container: container.name.clone(), instead })
}

pub(super) fn restart_rule(rule: &Node, warnings: &mut Warnings) -> Result<RestartRule, ReadError> {
    layout::RULE.check(rule, warnings)?;
    let action = rule.choice("action", &["Restart", "RestartAllContainers"])?;
    let restarts_all = action.ok_or_else(|| missing(rule, "action"))? != "Restart";
    let (is_in, codes) = exit_codes(required(rule, "exitCodes")?, warnings)?;
    Ok(match (restarts_all, is_in) {
        (false, true) => RestartRule::In(codes),
        (false, false) => RestartRule::NotIn(codes),
        (true, true) => RestartRule::RestartAllIn(codes),
        (true, false) => RestartRule::RestartAllNotIn(codes),
    })
}

/// Whether the operator is In, and the codes.
pub(super) fn exit_codes(
    node: &Node,
    warnings: &mut Warnings,
) -> Result<(bool, Vec<i32>), ReadError> {
    layout::EXIT_CODES.check(node, warnings)?;
    let code = |value: &Node| {
        value.as_i64().and_then(|code| i32::try_from(code).ok()).ok_or_else(|| {
            value.invalid(format!("{} is not an exit code; write a number", value.describe()))
        })
    };
    let codes = node.list("values")?.iter().map(code).collect::<Result<_, _>>()?;
    let operator = node.choice("operator", &["In", "NotIn"])?;
    Ok((operator.ok_or_else(|| missing(node, "operator"))? == "In", codes))
}
