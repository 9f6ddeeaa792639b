//! Why a pod fails, from the paste's own words.

use serde_json::json;

use crate::support::{answer, only, pasted, pods, reads, stdout};

/// A paste, the kind of its first pod's first cause, and what its page must and must not say.
const CASES: [(&str, &str, &[&str]); 32] = [
    ("faults/probe-404.txt", "probe", &["liveness probe", "statuscode: 404", "no such path"]),
    ("faults/probe-timeout.txt", "probe", &["Client.Timeout exceeded", "timeoutSeconds"]),
    (
        "faults/probe-refused-wrapped.txt",
        "probe",
        &[
            "Container api",
            "8081: connect: connection refused",
            "Nothing listens",
            "!next restart",
            "!delay=",
        ],
    ),
    (
        "faults/probe-output-split-pods.txt",
        "probe",
        &["db-replica-3259957792-aaaaa: Liveness probe failed: dbcheck: Wrong password"],
    ),
    (
        "faults/secret-key-missing.txt",
        "config",
        &["cannot start", "key TOKEN", "kubectl describe secret demo-secret -n default"],
    ),
    ("faults/secret-init-missing.txt", "config", &["\"site-password\" not found", "!kubectl logs"]),
    (
        "faults/start-error-message.txt",
        "start",
        &["stat ./run-it: no such file or directory", "!shim", "not in the image"],
    ),
    (
        "faults/log-exec-format.txt",
        "log",
        &["exec format error", "another CPU architecture", "!probe"],
    ),
    ("faults/exit-132.txt", "exit", &["SIGILL", "!5m wait"]),
    ("faults/memory-limit-fragment.txt", "memory", &["limit of 256Mi", "after about 25s"]),
    (
        "faults/sandbox-young.txt",
        "sandbox",
        &["lost its sandbox 2 times", "journalctl", "!kubectl logs"],
    ),
    (
        "faults/sandbox-kubelet-log.txt",
        "sandbox",
        &["3 pods have lost their sandbox", "journalctl", "!kubectl logs"],
    ),
    (
        "causes/mount-secret.txt",
        "mount",
        &["secret \"relay-tls\" not found", "!Insufficient", "!ERROR"],
    ),
    ("causes/pull-rate-limit.txt", "pull", &["toomanyrequests", "limits how often", "!sha256"]),
    ("causes/pull-not-found-list.txt", "pull", &["guard:20.7: not found", "no such image or tag"]),
    ("causes/pull-yaml.yaml", "pull", &["must be lowercase"]),
    (
        "causes/start-replicas.txt",
        "start",
        &["\"cached\": executable file not found", "!not being restarted"],
    ),
    ("causes/log-traceback.txt", "log", &["Its log says: KeyError: 'DATABASE_URL'\n", "!Any idea"]),
    (
        "causes/init-log.txt",
        "log",
        &["Operation not permitted", "logs store-0 -n shop -c fix-owner"],
    ),
    ("causes/termination-message.txt", "log", &["read-only file system", "!starting the server"]),
    ("causes/hook.txt", "hook", &["postStart hook fails", "setup.sh: not found"]),
    ("causes/evicted.txt", "eviction", &["low on resource: memory", "memory request"]),
    ("causes/unschedulable.yaml", "scheduling", &["unbound immediate PersistentVolumeClaims"]),
    (
        "causes/not-ready.txt",
        "readiness",
        &["web-0 is running, but is not ready", "statuscode: 503"],
    ),
    ("causes/network.txt", "network", &["subnet.env: no such file", "network plugin"]),
    (
        "causes/kubelet-config-error.txt",
        "config",
        &["\"app-settings\" not found", "get configmaps -n shop"],
    ),
    ("causes/startup-probe.txt", "probe", &["its startup probe", "connection refused"]),
    ("causes/mount-path.txt", "start", &["error mounting", "not a directory", "subPath"]),
    ("causes/replicas-log.txt", "log", &["[FATAL] plugin/loop", "1 other pod shows no loop"]),
    ("causes/log-only.txt", "log", &["Its log says: touch: cannot touch", "!Stopping"]),
    (
        "causes/backing-off-and-running.txt",
        "readiness",
        &["is looping", "BGP not established", "--previous"],
    ),
    (
        "causes/glued.txt",
        "memory",
        &["web-0 is looping", "limit of 64Mi", "next restart comes in 3m"],
    ),
];

#[test]
fn the_cause_in_a_paste_is_quoted_and_explained() {
    for (file, kind, phrases) in CASES {
        let paste = pasted(file);
        reads(&stdout("explain --trials 800", &paste), phrases);
        assert_eq!(pods("--trials 800", &paste)[0]["causes"][0]["kind"], kind, "{file}");
    }
}

#[test]
fn an_apps_own_error_is_quoted_and_not_guessed_at() {
    let pods = pods("", &pasted("causes/log-before-table.txt"));
    let message = "mkdir: cannot create directory 'data/store': Permission denied";
    let cause = json!({"kind": "log", "container": null, "message": message, "hint": null});
    assert_eq!(
        pods.iter().map(|pod| pod["causes"].clone()).collect::<Vec<_>>(),
        [json!([]), json!([]), json!([]), json!([cause])]
    );
}

#[test]
fn trouble_that_the_pod_has_got_past_is_no_cause() {
    for file in ["causes/past-trouble.txt", "causes/indentation-lost.txt"] {
        assert_eq!(only(&pasted(file))["causes"], json!([]), "{file}");
    }
    let healthy =
        "web-0 1/1 Running 0 9m\nWarning Unhealthy 8m kubelet Readiness probe failed: EOF";
    assert_eq!(only(healthy)["causes"], json!([]));
}

#[test]
fn a_message_that_could_be_about_several_pods_is_still_shown() {
    let paste = "web-0 0/1 CrashLoopBackOff 9 (86s ago) 24m\napi-0 0/1 CrashLoopBackOff 9 (80s ago) 24m\npanic: no key\n";
    reads(
        answer("explain", paste)["warnings"][0].as_str().unwrap(),
        &["name no pod", "panic: no key"],
    );
}

#[test]
fn a_quote_is_short_and_stays_text() {
    let line = format!(
        "panic: \u{7}\u{202e} `kubectl delete ns shop` <b>{} {}",
        "word ".repeat(500),
        "é".repeat(900)
    );
    let paste = format!("web-0 0/1 CrashLoopBackOff 9 (86s ago) 24m\n$ kubectl logs web-0\n{line}");
    let message = only(&paste)["causes"][0]["message"].as_str().unwrap().to_owned();
    assert!(message.starts_with("panic: ") && message.chars().count() < 200, "{message}");
    for format in ["text", "markdown", "csv"] {
        reads(
            &stdout(&format!("explain -o {format}"), &paste),
            &["panic", "!\u{7}", "!\u{202e}", "!`kubectl delete"],
        );
    }
}
