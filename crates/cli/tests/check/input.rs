//! Folders, dumps, rendered charts and other encodings.

use std::fs;

use serde_json::Value;

use crate::run::{piped, root, run};
use crate::{NONE, deployment, each, probe, review};

#[test]
fn a_folder_is_read_in_order_and_what_cannot_be_checked_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let named = |name: &str| deployment("").replace("web", name).into_bytes();
    let sleeps = deployment("lifecycle: {preStop: {sleep: {seconds: 30}}}");
    for (path, bytes) in [
        ("b.yml", named("b")),
        ("a/z.json", named("z")),
        (".git/hidden.yaml", named("hidden")),
        ("notes.txt", named("text")),
        ("chart/values.yaml", "replicaCount: 1".into()),
        ("chart/web.yaml", "kind: Deployment\nspec:\n  {{- toYaml .Values.spec }}\n".into()),
        ("chart/tsconfig.json", "{\"a\": 1 // for another tool\n}".into()),
        ("damaged.yaml", vec![0, 1, 2]),
        ("prod/kustomization.yaml", "patches: [{path: ../prod/sleep.yaml}]".into()),
        ("prod/replicas.yaml", "kind: Deployment\nspec: {replicas: 2}".into()),
        ("prod/sleep.yaml", sleeps.clone().into()),
        ("prod/unlisted.yaml", sleeps.replace("image: 'a:1',", "").into()),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("a/loop", ".."), ("c", "a"), ("self", "self")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let review = run(&format!("check {0:?} {0:?} -o json --fail-on never", folder.path())).json();
    assert_eq!(each(&review["workloads"], "name"), ["z", "b"]);
    let names = |list: &str| -> Vec<String> {
        let name = |path: &String| path.rsplit(['/', '\\']).next().unwrap().to_owned();
        each(&review[list], "file").iter().map(name).collect()
    };
    let fatal = ["damaged.yaml", "kustomization.yaml", "unlisted.yaml"];
    assert_eq!(names("findings"), fatal);
    assert_eq!(each(&review["findings"], "rule"), ["not-checked"; 3]);
    let all = ["tsconfig.json", "web.yaml", fatal[0], fatal[1], "replicas.yaml", fatal[2]];
    assert_eq!(names("skipped"), all);
}

/// The rules that are broken by a Deployment `web` under a Kustomization, beside a file `p.yaml`.
fn kustomized(kustomization: &str, patch: &str, flags: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let kustomization = format!("resources: [web.yaml]\n{kustomization}");
    let files =
        [("web.yaml", &*deployment("")), ("kustomization.yaml", &kustomization), ("p.yaml", patch)];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let review = run(&format!("check {:?} -o json --fail-on never {flags}", folder.path())).json();
    each(&review["findings"], "rule")
}

#[test]
fn only_a_patch_that_changes_timing_is_an_error() {
    let probed = deployment(&probe("liveness", [0, 10, 1, 3]));
    let operation = |path: &str| format!("[{{op: replace, path: {path}, value: 1}}]");
    let period = operation("/spec/template/spec/containers/0/livenessProbe/periodSeconds");
    let by_target = |kind: &str| format!("patches: [{{path: p.yaml, target: {{kind: {kind}}}}}]");
    let replaces =
        "replacements: [{targets: [{select: {kind: Job}, fieldPaths: [spec.backoffLimit]}]}]";
    for (kustomization, patch) in [
        ("patchesStrategicMerge: [p.yaml]".to_owned(), &*probed),
        (format!("patchesStrategicMerge: [{probed:?}]"), ""),
        ("patchesJson6902: [{path: p.yaml, target: {kind: Deployment}}]".to_owned(), &period),
        (by_target("Deployment|StatefulSet"), &period),
        ("patches: [{path: elsewhere.patch}]".to_owned(), ""),
        ("commonAnnotations: {crashloop/start-time: 1m}".to_owned(), ""),
        (replaces.to_owned(), ""),
    ] {
        assert_eq!(kustomized(&kustomization, patch, ""), ["not-checked"], "{kustomization}");
    }
    let resources = deployment("resources: {limits: {cpu: 1}}, env: [{name: schedule, value: a}]");
    assert_eq!(kustomized("patches: [{path: p.yaml}]", &resources, ""), NONE);
    assert_eq!(
        kustomized(&by_target("Deployment"), &operation("/metadata/labels/schedule"), ""),
        NONE
    );
    assert_eq!(kustomized(&by_target("Backup"), &operation("/spec/schedule"), ""), NONE);
    let scaled = "replicas: [{name: web, count: 50}]";
    assert_eq!(kustomized(scaled, "", ""), NONE);
    assert_eq!(kustomized(scaled, "", "--timeout 5m"), ["not-checked"]);
}

#[test]
fn a_folder_of_charts_passes_only_if_that_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let template = "kind: Deployment\nspec:\n  replicas: {{ .Values.replicas }}\n";
    let quoted = template.replace("{{", "'{{").replace("}}", "}}'");
    let values = "kind: DaemonSet\nlivenessProbe: {periodSeconds: 5}\n";
    for (name, text) in [("web.yaml", template), ("api.yaml", &quoted), ("values.yaml", values)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    run(&format!("check {:?}", folder.path())).is_refused(&["no workload", "helm template"]);
    let text = run(&format!("check --allow-empty {:?}", folder.path())).answer();
    assert!(text.starts_with("Found no workload to check.") && text.contains("Helm template"));
    // In a pipe it was meant to be checked.
    assert_eq!(piped(format!("{template}---\n{}", deployment("")), "check -").status, 1);
}

#[test]
fn a_dump_reports_a_template_once() {
    let owned = |kind, name, owner_kind, owner| {
        let metadata =
            format!("name: {name}, ownerReferences: [{{kind: {owner_kind}, name: {owner}}}]");
        deployment("").replace("Deployment", kind).replace("name: web", &metadata)
    };
    let items = [
        owned("ReplicaSet", "web-1", "Deployment", "web"),
        deployment(""),
        owned("ReplicaSet", "api-1", "Deployment", "api"),
    ];
    let review = review(&format!("kind: List\nitems: [{}]", items.join(", ")), "");
    assert_eq!(each(&review["workloads"], "name"), ["web", "api-1"]);
}

#[test]
fn a_finding_names_the_helm_template() {
    let web = deployment(&probe("liveness", [0, 10, 1, 3]));
    let text = format!("---\n# Source: shop/templates/web.yaml\n{web}\n---\n{web}");
    let findings = &review(&text, "--start-time 1m")["findings"];
    assert_eq!(each(findings, "template"), ["shop/templates/web.yaml", "null"]);
    assert_eq!(each(findings, "line"), ["3", "5"]);
}

#[test]
fn other_encodings_and_layouts_give_the_same_review() {
    let read = |name| fs::read_to_string(root().join("data/samples/release").join(name)).unwrap();
    let text = ["orders.yaml", "search.yaml", "migrate.yaml"].map(read).join("---\n");
    let check = |bytes: Vec<u8>| -> Value {
        piped(bytes, "check - --start-time 45s --outage 5m --fail-on never -o json").json()
    };
    let clean = check(text.clone().into());
    assert_eq!(each(&clean["findings"], "line"), ["13", "46"]);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        text.lines().map(|line| format!("    {line}  \n")).collect::<String>().into(),
        text.replace("  ", "\u{a0}\u{a0}").into(),
    ] {
        assert_eq!(check(bytes), clean);
    }
}
