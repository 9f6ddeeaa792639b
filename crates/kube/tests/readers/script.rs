use crashloop_kernel::Span;
use serde_json::json;

use crate::workload;

/// The run time and exit code that are read from a container's command.
fn fate(image: &str, command: &[&str], args: &[&str]) -> Option<(Span, u8)> {
    let app = json!({"name": "app", "image": image, "command": command, "args": args});
    let pod = workload(&json!({"kind": "Pod", "spec": {"containers": [app]}}).to_string());
    let app = &pod.setup.containers[0];
    (pod.scripted == ["app"]).then(|| (app.run.longest(), app.exit.code()))
}

fn script(script: &str) -> Option<(Span, u8)> {
    fate("app", &["/bin/sh", "-c"], &[script])
}

fn ends(secs: f64, code: u8) -> Option<(Span, u8)> {
    Some((Span::from_secs_f64(secs), code))
}

#[test]
fn plain_commands_are_read() {
    assert_eq!(fate("app", &["sleep", "3600"], &[]), ends(3600.0, 0));
    assert_eq!(fate("app", &["/bin/false"], &[]), ends(0.0, 1));
    assert_eq!(fate("app", &["bash", "-ec", "--"], &["false; sleep 9"]), ends(0.0, 1));
    assert_eq!(fate("docker.io/busybox:1", &[], &["sh", "-c", "exit 2"]), ends(0.0, 2));
    for (text, expected) in [
        ("sleep 5 && exit 1", ends(5.0, 1)),
        ("sleep 1m 0.5; exit 300", ends(60.5, 44)),
        ("echo 'a; sleep 9' \"$(date) ${HOME} && \\\"\" >&2; sleep '2'", ends(2.0, 0)),
        ("#!/bin/sh\nset -euo pipefail\n\nsleep 2 # two\nsleep 3 \\\n  &&\n false\n", ends(5.0, 1)),
        ("echo oops > /dev/termination-log; exec sleep 4; exit 1", ends(4.0, 0)),
        ("exit 3; sleep 5", ends(0.0, 3)),
    ] {
        assert_eq!(script(text), expected, "{text}");
    }
    assert_eq!(script("echo up; sleep infinity; exit 1").unwrap().0, Span::FOREVER);
}

#[test]
fn nothing_else_is_guessed() {
    assert_eq!(fate("app", &[], &["sleep", "5"]), None);
    assert_eq!(fate("app", &["sleep 5"], &[]), None);
    assert_eq!(fate("app", &["sh", "-c", "sleep", "5"], &[]), None);
    assert_eq!(fate("app", &["sh", "exit"], &[]), None);
    assert_eq!(fate("app", &["python", "-c", "exit"], &[]), None);
    for text in [
        "./migrate; sleep 5; exit 1",
        "sleep $DELAY; exit 1",
        "sleep 1m30s",
        "sleep 5 & exit 1",
        "echo a | sleep 5",
        "echo $(sleep 5)",
        "echo \"`sleep 5`\"",
        "echo ${X?}; exit 0",
        "set -u; echo $X",
        "echo a > /etc/x && exit 3",
        "while true; do sleep 1; done",
        "true || if true; then exit 1; fi",
        "(sleep 5; exit 1)",
        "sleep 5;; exit 1",
        "sleep 5 &&",
        "echo 'open; exit 1",
        "exit -1",
    ] {
        assert_eq!(script(text), None, "{text}");
    }
}

#[cfg(unix)]
proptest::proptest! {
    #![proptest_config(crate::seeded(200))]

    /// The system's own shell is the reference, with a `sleep` that prints instead of sleeping.
    #[test]
    fn a_script_ends_as_the_shell_ends_it(
        text in "((sleep [1-9]|true|false|false|:|echo 'a;b'|set -e|exit|exit [0-3])(; |\n| && | \\|\\| )){0,7}(false|:)"
    ) {
        let stubbed = format!("sleep() {{ echo $1; }}\n{text}");
        let output = std::process::Command::new("sh").args(["-c", &stubbed]).output().unwrap();
        let slept = String::from_utf8(output.stdout).unwrap();
        let seconds = slept.lines().filter_map(|line| line.parse::<f64>().ok()).sum();
        proptest::prop_assert_eq!(script(&text), ends(seconds, output.status.code().unwrap() as u8));
    }
}
