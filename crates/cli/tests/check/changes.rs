//! One change for each workload, and applying it to a text.

use serde_json::{Value, json};

use crate::{NONE, changed, deployment, each, fault, probe, review, rules};

#[test]
fn one_change_cures_all_of_a_workloads_findings() {
    let flags = "--start-time 20m --enable probe-timeout-over-period";
    let review = review(&fault("two-fixes"), flags);
    assert_eq!(each(&review["findings"], "rule").len(), 4);
    let [change] = &review["changes"].as_array().unwrap()[..] else { panic!("{review}") };
    assert_eq!(each(&review["findings"], "fix"), [change["fix"].as_str().unwrap(); 4]);
    assert!(
        change["fix"].as_str().unwrap().starts_with("progressDeadlineSeconds: 1260\ntemplate:")
    );
    assert_eq!(rules(&changed(&fault("two-fixes"), flags).unwrap(), flags), NONE);
}

#[test]
fn a_long_check_is_not_printed_again() {
    let script = "curl -fsS localhost/healthz; ".repeat(40);
    let web = deployment(&format!("livenessProbe: {{exec: {{command: [sh, -c, '{script}']}}}}"));
    let fix = &review(&web, "--start-time 1m")["changes"][0]["fix"];
    assert_eq!(fix, "livenessProbe:\n  initialDelaySeconds: 41\n");
}

#[test]
fn block_style_keeps_its_comments_and_layout() {
    // A line with a `+` is added, and one with a `~` is removed.
    let both = "\
# Déploiement
kind: Deployment
metadata: {name: web}
spec:
    replicas: 2   # two zones
+    progressDeadlineSeconds: 1260
    template:
        spec:
+            terminationGracePeriodSeconds: 45
            containers:
            -   name: a
                image: a:1
                lifecycle: {preStop: {exec: {command: [sleep, '40']}}}
                livenessProbe:
                    tcpSocket: {port: 80}   # the app
                args:
                - |
                  one # not a comment
                  two
+                startupProbe:
+                  tcpSocket:
+                    port: 80
+                  failureThreshold: 121

            # The proxy
            -   name: b
                image: b:1
                startupProbe:
~                    failureThreshold: 3  # tuned
+                    failureThreshold: 121  # tuned
                    tcpSocket: {port: 81}
---
broken: [
";
    let without = |dropped: char, kept: char| -> String {
        let lines = both.lines().filter(|line| !line.starts_with(dropped));
        lines.flat_map(|line| [line.trim_start_matches(kept), "\n"]).collect()
    };
    assert_eq!(changed(&without('+', '~'), "--start-time 20m").unwrap(), without('~', '+'));
}

#[test]
fn json_stays_json_and_each_item_of_a_list_gets_its_own_change() {
    let pod = |name: &str, period: u32| {
        let probe = json!({"httpGet": {"path": "/a b", "port": 80}, "periodSeconds": period});
        let container = json!({"name": "app", "image": "a:1", "livenessProbe": probe});
        json!({"kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [container]}})
    };
    let list = json!({"kind": "List", "items": [pod("a", 10), pod("b", 60), pod("c", 5)]});
    for text in [format!("{list}"), format!("{list:#}")] {
        let after: Value =
            serde_json::from_str(&changed(&text, "--start-time 1m").unwrap()).unwrap();
        let startup = |item: usize| &after["items"][item]["spec"]["containers"][0]["startupProbe"];
        assert_eq!(
            *startup(0),
            json!({"httpGet": {"path": "/a b", "port": 80}, "failureThreshold": 7})
        );
        assert!(startup(1).is_null() && startup(2)["failureThreshold"] == 13);
    }
}

#[test]
fn a_change_never_leaks_through_an_anchor() {
    let check = "{tcpSocket: {port: 80}}";
    let aliased = deployment(&format!("livenessProbe: &p {check}, startupProbe: *p"));
    let after = changed(&aliased, "--start-time 1m").unwrap();
    assert_eq!(after, aliased.replace("*p", "{<<: *p, failureThreshold: 7}"));

    let anchored = deployment(&format!("startupProbe: &p {check}, livenessProbe: *p"));
    assert!(changed(&anchored, "--start-time 1m").unwrap_err().to_string().contains("anchor"));
}

#[test]
fn an_empty_field_is_filled() {
    let web = deployment(&(probe("liveness", [0, 10, 1, 3]) + "startupProbe: , tty: true"));
    let job = fault("hook-job").replace("\nspec:\n", "\nspec:\n  backoffLimit:\n");
    let flags = "--start-time 1m --outage 15m";
    for manifest in [web, job] {
        assert_eq!(rules(&changed(&manifest, flags).unwrap(), flags), NONE);
    }
}
