//! Pastes that are easy to get wrong, each with what is right. Those whose point is the cause are
//! in `causes.rs`, and the slow loops in `slow.rs`.

use serde_json::{Value, json};

use crate::support::{
    answer, bounds, covers, gist, kinds, only, pasted, pods, reads, says, stdout,
};

fn fault(name: &str) -> String {
    pasted(&format!("faults/{name}"))
}

fn job(paste: &str) -> Value {
    answer("explain", paste)["jobs"][0].clone()
}

#[test]
fn a_name_that_two_clusters_have_is_two_pods() {
    let paste = fault("two-clusters.txt");
    let unmarked = paste.replace("--context prod ", "").replace("--context staging ", "");
    for paste in [&paste, &unmarked] {
        assert_eq!(
            pods("", paste).iter().map(gist).collect::<Vec<_>>(),
            ["looping crash", "no-loop -"]
        );
    }
    assert_eq!(pods("", &paste)[0]["commands"][0], "kubectl logs db-0 --previous --context prod");
}

#[test]
fn events_that_are_newer_than_the_row_decide() {
    let pod = only(&fault("stale-row-newer-events.txt"));
    assert_eq!(pod["verdict"], "looping");
    says(&pod, "at least 4 restarts");
}

#[test]
fn a_description_is_read_on_one_line_or_behind_a_mark() {
    for (file, code) in [
        ("faults/k9s-describe-joined.txt", 132),
        ("causes/one-line.txt", 0),
        ("causes/commented.txt", 139),
    ] {
        let pod = only(&pasted(file));
        assert_eq!(pod["verdict"], "looping", "{file}");
        says(&pod, &format!("exit code {code}."));
    }
}

#[test]
fn a_state_that_is_not_understood_does_not_deny_a_loop() {
    assert_eq!(only("web-0 0/1 Crashing 9 (86s ago) 24m")["verdict"], "unclear");
    assert_eq!(only("State: Waiting\nRestart Count: 9")["verdict"], "unclear");
    let pods = pods("", &fault("rows-without-status.txt"));
    let cells = |pod: &Value| json!([pod["status"], pod["restarts"], pod["verdict"]]);
    assert_eq!(
        pods.iter().map(cells).collect::<Value>(),
        json!([[null, 232, "unclear"], ["CrashLoopBackOff", 1805, "looping"]])
    );
}

#[test]
fn one_row_is_never_sure_of_a_probe() {
    for paste in
        [fault("sure-probe-from-row.txt"), "web 0/1 CrashLoopBackOff 6 (52s ago) 5m12s".into()]
    {
        let pod = only(&paste);
        assert!(
            kinds(&pod).contains(&"probe-kill")
                && pod["readings"][0]["weight"].as_f64() < Some(0.9),
            "{pod}"
        );
        says(&pod, "cannot tell a crash from a kill by a failing probe");
    }
}

#[test]
fn a_limit_for_each_index_ends_the_job_at_its_third_failure() {
    // The second failure is followed by a wait of 20 s.
    let (low, high) = bounds(&job(&fault("job-per-index.yaml"))["gives_up_seconds"]).unwrap();
    assert!(low == 0.0 && (20.0..40.0).contains(&high), "{low} {high}");
}

#[test]
fn a_failure_policy_gives_an_answer_for_each_exit_code_unless_a_pod_shows_it() {
    let paste = fault("job-ignore.yaml");
    assert_eq!(job(&paste)["gives_up_seconds"], Value::Null);
    says(&job(&paste), "With exit code 1, it never gives up");
    says(&job(&paste), "With any other, it gives up after 6 more pods");
    says(
        &job(&paste.replace("Ignore", "FailJob")),
        "With exit code 1, it gives up at the next failure",
    );

    let with_pod = |code| {
        let state = json!({"terminated": {"exitCode": code, "reason": "Error"}});
        let pod = json!({
            "kind": "Pod",
            "metadata": {"name": "etl-x2k4p", "namespace": "default", "ownerReferences": [{"kind": "Job", "name": "etl"}]},
            "status": {"phase": "Failed", "containerStatuses": [{"name": "a", "restartCount": 0, "state": state}]},
        });
        job(&format!("{paste}$ kubectl get pod -o json\n{pod}"))
    };
    says(&with_pod(1), "it never gives up");
    says(&job(&paste.replace("failed: 1", "active: 1")), "has no failed pod");
    // Waits of 10, 20, 40, 80, 160 and 320 s.
    assert!(covers(&with_pod(2)["gives_up_seconds"], 630.0));
}

#[test]
fn a_deadline_that_comes_first_ends_the_job() {
    // It is 60 s into its 120 s.
    let job = job(&fault("job-deadline.txt"));
    assert_eq!(bounds(&job["gives_up_seconds"]), Some((59.0, 60.0)));
    reads(job["answer"].as_str().unwrap(), &["at its deadline", "!more pods"]);
}

#[test]
fn a_suspended_job_makes_no_pod() {
    let job = job(&pasted("causes/job-suspended.txt"));
    assert_eq!([&job["next_pod_seconds"], &job["gives_up_seconds"]], [&Value::Null; 2]);
    says(&job, "is suspended");
}

#[test]
fn a_jobs_events_alone_show_that_it_has_given_up() {
    says(&job(&pasted("causes/job-condition.txt")), "Job demo has given up, and");
    reads(
        &stdout("explain", &fault("job-events-only.txt")),
        &["Job build-714554 has given up", "backoffLimit", "-l job-name=build-714554"],
    );
}

#[test]
fn a_cronjobs_pod_does_not_outlive_its_job() {
    let pod = &pods("--to 10", &fault("cronjob-pod-row.txt"))[0];
    assert_eq!(pod["to_seconds"], Value::Null);
    // The default limit is reached by the next restart, the sixth.
    assert_eq!(pod["job_gives_up_seconds"], pod["next_restart_seconds"]);
    says(pod, "never reaches 10");
}

#[test]
fn a_restart_rule_restarts_what_the_policy_would_not() {
    let paste = fault("restart-rule.yaml");
    assert_eq!(gist(&only(&paste)), "looping crash");
    assert_eq!(only(&paste.replace("[42]", "[7]"))["verdict"], "stopped");
}

#[test]
fn an_event_of_the_newer_api_reads_as_a_core_one() {
    let newer = fault("events-k8s-io.yaml");
    let names = [
        ("regarding", "involvedObject"),
        ("note:", "message:"),
        ("deprecatedC", "c"),
        ("deprecatedF", "f"),
        ("deprecatedL", "l"),
    ];
    let core = names.iter().fold(newer.clone(), |text, (new, old)| text.replace(new, old));
    assert_eq!(only(&newer), only(&core));
    says(
        &only(&newer),
        "shop/cart-0 is looping, with 9 kills in 22m (the last at 2026-01-05 10:22:30 UTC)",
    );
}

#[test]
fn the_measured_run_leads_and_rules_out_other_accounts() {
    let buried = only(&fault("measured-run-buried.txt"));
    says(&buried, "after about 1m10s of running");
    assert!(buried["next_restart_at"]["low"].as_str() >= Some("2016-08-18T12:52:32"));
    let paste = fault("negligible-alternative.txt");
    assert_eq!(kinds(&only(&paste)).len(), 1);
    reads(&stdout("explain", &paste), &["after less than 1s", "!since", "!To be sure"]);
}

#[test]
fn a_paste_with_no_times_gets_no_figures() {
    let pod = only(&fault("probe-refused-wrapped.txt"));
    let reading = &pod["readings"][0];
    assert_eq!(
        json!([
            pod["next_restart_seconds"],
            reading["run_seconds"],
            reading["restarts_per_hour"],
            reading["flags"]
        ]),
        json!([null, null, null, ""])
    );
}

#[test]
fn each_next_step_can_work() {
    assert_eq!(
        only(&fault("quiet-no-next-step.txt"))["commands"],
        json!(["kubectl logs POD --previous"])
    );
    reads(&stdout("explain", &fault("crictl-asks-for-kubectl.txt")), &["crictl logs", "!kubectl"]);
    let paste = fault("init-may-have-recovered.txt");
    reads(&stdout("explain", &paste), &["--all-containers --ignore-errors", "!CONTAINER"]);
    let siblings = pods("", &paste);
    assert!(siblings[1..].iter().all(|pod| pod["verdict"] == "looping"));
}
