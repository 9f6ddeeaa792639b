//! Folders, dumps, rendered charts and other encodings.

use std::fs;

use serde_json::Value;

use crate::run::{piped, root, run};
use crate::{deployment, each, probe, review};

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
    let review = run(&format!("check {0:?} {0:?} -o json", folder.path())).json();
    assert_eq!(each(&review["workloads"], "name"), ["z", "b"]);
    let reasons = each(&review["skipped"], "reason");
    let expected = ["Helm template", "not text", "Kustomize patch", "Kustomize patch", "no image"];
    assert_eq!(reasons.len(), expected.len(), "{reasons:?}");
    assert!(
        reasons.iter().zip(expected).all(|(reason, words)| reason.contains(words)),
        "{reasons:?}"
    );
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
