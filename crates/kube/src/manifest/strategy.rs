//! A Deployment's `strategy`, and the `updateStrategy` of a StatefulSet or DaemonSet.

use crashloop_kernel::{PodCount, Strategy, Workload};

use super::warnings::Warnings;
use super::{layout, within};
use crate::ReadError;
use crate::yaml::Node;

/// Puts the strategy that `spec` states in place of the workload's default one.
pub(super) fn read(
    spec: &Node,
    workload: &mut Workload,
    warnings: &mut Warnings,
) -> Result<(), ReadError> {
    let (key, other_type, fields) = match workload {
        Workload::Deployment(_) => ("strategy", Strategy::Recreate, &layout::SURGING_UPDATE),
        Workload::StatefulSet(_) => ("updateStrategy", Strategy::OnDelete, &layout::ORDERED_UPDATE),
        Workload::DaemonSet(_) => ("updateStrategy", Strategy::OnDelete, &layout::SURGING_UPDATE),
        Workload::Pod | Workload::ReplicaSet(_) | Workload::Job(_) | Workload::CronJob(_) => {
            return Ok(());
        }
    };
    // Only a DaemonSet may keep a `rollingUpdate` that its type does not use.
    let allows_unused = matches!(workload, Workload::DaemonSet(_));
    let (Some(node), Some(strategy)) = (spec.mapping(key)?, workload.strategy_mut()) else {
        return Ok(());
    };
    layout::STRATEGY.check(node, warnings)?;
    let name = other_type.name();
    let chosen = node.choice("type", &[strategy.name(), name]);
    if chosen.map_err(|error| within(key, error))? == Some(name) {
        *strategy = other_type;
    }
    match (strategy, node.mapping("rollingUpdate")?) {
        (Strategy::RollingUpdate(update), Some(stated)) => {
            fields.check(stated, warnings)?;
            update.max_unavailable =
                pod_count(stated, "maxUnavailable")?.unwrap_or(update.max_unavailable);
            update.max_surge = pod_count(stated, "maxSurge")?.unwrap_or(update.max_surge);
            update.partition = stated.count("partition")?.unwrap_or(update.partition);
            Ok(())
        }
        (_, Some(stated)) if !allows_unused => Err(stated
            .invalid(format!("a {key} of the type {name} cannot have rollingUpdate; remove it"))),
        _ => Ok(()),
    }
}

/// A field that is a number without quotes, or a percentage.
fn pod_count(parent: &Node, key: &str) -> Result<Option<PodCount>, ReadError> {
    let Some(entry) = parent.entry(key) else { return Ok(None) };
    if entry.value.as_i64().is_some() {
        return Ok(parent.count(key)?.map(PodCount::Pods));
    }
    match entry.value.as_str().map(str::parse) {
        Some(Ok(percent @ PodCount::Percent(_))) => Ok(Some(percent)),
        _ => Err(entry.mismatch(
            "a whole number or a percentage",
            "write it like 2, with no quotes, or like 25%",
        )),
    }
}
