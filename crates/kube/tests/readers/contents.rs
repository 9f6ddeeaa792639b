//! Files that hold more than sound, built-in workloads.

use crashloop_kube::ErrorKind;
use crashloop_kube::manifest::read_all;

use crate::{controller, pod};

const TEMPLATE: &str = "{spec: {containers: [{name: app, image: 'a:1'}]}}";

fn custom(kind: &str, spec: &str) -> String {
    let spec = spec.replace("POD", TEMPLATE);
    format!("{{apiVersion: example.com/v1, kind: {kind}, metadata: {{name: x}}, spec: {{{spec}}}}}")
}

#[test]
fn a_broken_neighbour_costs_only_itself() {
    let good = pod("", "");
    let patch = "{kind: Deployment, metadata: {name: patch}, spec: {replicas: 2}}";
    let text = [&good, "a: [1", patch, "a: {{ .Values.a }}", &good].join("\n---\n");
    let contents = read_all(&text);
    let lines: Vec<_> = contents.workloads.iter().map(|one| one.line.unwrap()).collect();
    assert_eq!(lines, [1, 9]);
    let [syntax, patch, template] = &contents.skipped[..] else { panic!("{contents:?}") };
    assert_eq!((syntax.error.kind, syntax.error.line), (ErrorKind::Syntax, Some(3)));
    assert_eq!((patch.name.as_deref(), patch.error.line), (Some("patch"), Some(5)));
    assert!(template.error.line == Some(7) && template.error.kind == ErrorKind::Template);
}

#[test]
fn any_object_with_a_pod_template_is_a_workload() {
    let never = TEMPLATE.replace("containers", "restartPolicy: Never, containers");
    for (text, expected) in [
        (custom("Rollout", "replicas: 3, template: POD"), "x Deployment"),
        (custom("CloneSet", "template: POD"), "x ReplicaSet"),
        (custom("StatefulSet", "template: POD"), "x StatefulSet"),
        (custom("ScaledJob", "jobTargetRef: {template: POD}"), "x Job"),
        (custom("Service", "template: {spec: {containers: [{image: a}]}}"), "x ReplicaSet"),
        (custom("Job", &format!("tasks: [{{name: t, template: {never}}}]")), "x Pod"),
        (
            custom(
                "RayCluster",
                "headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: gpu, template: POD}]",
            ),
            "x-head ReplicaSet, x-gpu ReplicaSet",
        ),
        (custom("Search", "podTemplate: {spec: {containers: [{name: a}]}}"), ""),
        (custom("Policy", "rules: [{validate: {pattern: {spec: {template: POD}}}}]"), ""),
        (custom("HelmRelease", "values: {template: POD}"), ""),
    ] {
        let contents = read_all(&text);
        assert_eq!(contents.skipped, [], "{text}");
        let mut found = Vec::new();
        for one in contents.workloads {
            assert!(!one.is_built_in && one.warnings[0].message.contains("taken to"), "{text}");
            found.push(format!("{} {}", one.name, one.setup.validate().unwrap().workload.kind()));
        }
        assert_eq!(found.join(", "), expected);
    }
}

#[test]
fn patches_are_told_from_whole_manifests() {
    let is_patch = |text: &str| read_all(text).workloads[0].is_patch;
    assert!(is_patch(&controller("Deployment", "")));
    assert!(!is_patch(&controller("Deployment", "selector: {}")) && !is_patch(&pod("", "")));
    let kustomization = "patchesStrategicMerge: [a.yaml]\npatches: [{path: b.yaml}, {patch: x}]";
    let files: Vec<_> =
        read_all(kustomization).patches.into_iter().flat_map(|it| it.file).collect();
    assert_eq!(files, ["b.yaml", "a.yaml"]);
}
