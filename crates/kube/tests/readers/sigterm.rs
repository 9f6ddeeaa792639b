use crashloop_kernel::Distribution;
use serde_json::json;

use crate::{pod, workload};

/// Whether the likelier reading stops on SIGTERM, and whether that is the only reading.
fn reading(spec: &str, image: &str, command: &[&str]) -> (bool, bool) {
    let container = json!({"name": "app", "image": image, "command": command});
    let manifest = workload(&format!("{{kind: Pod, spec: {{containers: [{container}], {spec}}}}}"));
    (manifest.setup.containers[0].shutdown == Distribution::ZERO, manifest.doubts.is_empty())
}

/// Whether each of dash 0.5.12, bash 5.2.15 and BusyBox 1.35.0, as Debian 12 has them, stopped on
/// SIGTERM under `unshare -pf SHELL -c SCRIPT`. `app` handles the signal.
const SEEN: [(&str, [bool; 3]); 25] = [
    ("app", [false, true, true]),
    ("A=1 app", [false, true, true]),
    ("app >/dev/null", [false, false, true]),
    ("true && app", [false, true, true]),
    ("true; app", [false, true, true]),
    ("true\napp\n", [false, true, false]),
    ("app\n", [false, true, false]),
    ("false || app", [false, true, true]),
    ("true && app >/dev/null", [false, false, true]),
    ("app; echo done", [false; 3]),
    ("app && echo done", [false; 3]),
    ("true && exec app", [true; 3]),
    ("app | cat", [false; 3]),
    ("app & wait", [false; 3]),
    ("sleep 30; sleep 30", [false; 3]),
    ("sleep 60", [false; 3]),
    ("while true; do sleep 1; done", [false; 3]),
    ("if true; then app; fi", [false, false, true]),
    ("(app)", [false, false, true]),
    ("trap 'exit 0' TERM; while true; do sleep 0.2; done", [true; 3]),
    ("trap 'exit 0' TERM; sleep 60 & wait", [true; 3]),
    ("trap 'exit 0' TERM; sleep 60; true", [false; 3]),
    ("trap 'echo x' EXIT; sleep 60; true", [false, true, false]),
    ("trap '' TERM; sleep 60; true", [false; 3]),
    ("tail -f /dev/null", [false; 3]),
];

#[test]
fn process_1_does_what_real_shells_did() {
    let shells = [("debian:12", "sh"), ("web:1", "/bin/bash"), ("alpine:3", "/bin/sh")];
    for (script, seen) in SEEN {
        for ((image, shell), stopped) in shells.into_iter().zip(seen) {
            assert_eq!(reading("", image, &[shell, "-c", script]).0, stopped, "{image}: {script}");
        }
    }
}

#[test]
fn an_unknown_shell_leaves_a_doubt_wherever_the_real_ones_differed() {
    for (script, seen) in SEEN {
        let (stops, is_sure) = reading("", "web:1", &["sh", "-c", script]);
        assert!(!is_sure || seen == [stops; 3], "{script}");
    }
}

#[test]
fn only_process_1_ignores_the_signal() {
    let sleep = ["sleep", "3600"];
    assert_eq!(reading("", "busybox", &sleep), (false, true));
    assert_eq!(reading("hostPID: true", "busybox", &sleep), (true, true));
    assert_eq!(reading("shareProcessNamespace: true", "busybox", &sleep), (true, true));
    assert_eq!(reading("", "web:1", &["tini", "--", "sleep", "3600"]), (true, true));
    assert_eq!(reading("", "web:1", &["sh", "-c", "./setup; exec sleep 9"]), (false, true));
    // The image's own entry point may be an init.
    assert_eq!(workload(&pod("", "args: [sh, -c, 'a; echo b']")).doubts.len(), 1);
}
