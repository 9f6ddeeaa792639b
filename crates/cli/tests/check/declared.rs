//! Flags, annotations and the exit status.

use crate::run::{piped, run};
use crate::{deployment, each, job, probe, review, rules};

fn annotated(annotations: &str) -> String {
    let other = format!(
        "{}}}, {{name: side, image: 's:1', {}",
        probe("liveness", [0, 10, 1, 3]),
        probe("liveness", [0, 10, 1, 3])
    );
    deployment(&other).replace("name: web", &format!("name: web, annotations: {{{annotations}}}"))
}

#[test]
fn a_named_flag_outranks_an_annotation_and_that_a_bare_flag() {
    let killed = |annotations, flags| {
        each(&review(&annotated(annotations), flags)["findings"], "container").join(" ")
    };
    assert_eq!(killed("", "--start-time 1m"), "app side");
    assert_eq!(killed("crashloop/start-time: 10", "--start-time 1m"), "");
    assert_eq!(killed("crashloop/start-time: 1m", "--start-time web=10s --start-time 1m"), "");
    assert_eq!(killed("crashloop/start-time: 'side=1m, 5s'", ""), "side");
    assert_eq!(killed("", "--start-time web/app=1m --start-time default/deployment/web=5s"), "app");
    assert_eq!(
        killed("crashloop/ignore: 'job-gives-up, slow-start-killed'", "--start-time 1m"),
        ""
    );
    assert_eq!(killed("", "--start-time 1m --ignore killed-before-ready,slow-start-killed"), "");

    let inner = "template: {metadata: {annotations: {crashloop/outage: 1h}}, ";
    assert_eq!(rules(&job("").replace("template: {", inner), "--outage 1s"), ["job-gives-up"]);
}

#[test]
fn what_is_declared_never_passes_in_silence() {
    for (annotations, flags, words) in [
        ("", "--start-time wbe=1m", &["--start-time", "\"wbe\"", "has web"]),
        ("", "--start-time web/ap=1m", &["--start-time", "container", "app, side"]),
        ("", "--outage web=1m", &["--outage", "no Job", "none"]),
        ("", "--run-time soon", &["--run-time", "\"soon\"", "90s"]),
        ("", "--nodes web=3", &["--nodes", "no DaemonSet", "none"]),
        ("", "--nodes 0", &["--nodes", "whole number", "from 1"]),
        ("", "--enable slow", &["--enable", "no rule", "hang-blocks-schedule"]),
        ("", "--ignore slow", &["--ignore", "no rule", "slow-start-killed"]),
        ("crashloop/start-time: soon", "", &["line 1", "crashloop/start-time", "\"soon\""]),
        ("crashloop/start-time: '1,5m'", "", &["line 1", "one time", "1.5m"]),
        ("crashloop/start-time: ", "", &["line 1", "crashloop/start-time", "time"]),
        ("crashloop/start-time: ap=1m", "", &["line 1", "no container", "app, side"]),
        ("crashloop/starttime: 1m", "", &["line 1", "crashloop/starttime", "crashloop/start-time"]),
        ("crashloop/ignore: all", "", &["line 1", "crashloop/ignore", "no rule"]),
    ] {
        piped(annotated(annotations), &format!("check - --fail-on never {flags}"))
            .is_refused(words);
    }
    assert!(piped(annotated("crashloop/outage: 1m"), "check -").stderr.contains("is for Jobs"));
}

#[test]
fn the_exit_status_follows_fail_on() {
    let warned =
        deployment(&(probe("liveness", [0, 10, 1, 3]) + &probe("readiness", [0, 10, 1, 6])));
    let statuses = ["", "--fail-on warning", "--start-time 1m", "--start-time 1m --fail-on never"]
        .map(|flags| piped(&warned, &format!("check - {flags}")).status);
    assert_eq!(statuses, [0, 1, 1, 0]);
    piped("kind: Service", "check - --fail-on never").is_refused(&["no workload"]);
    piped("a: {{ .Values.a }}", "check -").is_refused(&["no workload", "line 1", "helm template"]);
    assert_eq!(run("check -f release/orders.yaml --start-time 45s").status, 1);
    run("check release missing.yaml").is_refused(&["missing.yaml"]);
}
