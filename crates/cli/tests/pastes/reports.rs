//! Pastes from public reports, each with what was really going on.

use serde_json::{Value, json};

use crate::support::{answer, covers, gist, kinds, only, pasted, pods, says, stdout, width};

fn report(name: &str) -> String {
    pasted(&format!("reports/{name}.txt"))
}

fn gists(pods: &[Value]) -> Vec<String> {
    pods.iter().map(gist).collect()
}

#[test]
fn a_run_of_36_days_that_the_node_ended_is_no_loop() {
    let paste = report("node-reboot-255");
    let pod = only(&paste);
    assert_eq!((gist(&pod), &pod["ended_by"]), ("no-loop node-restart".into(), &json!("node")));
    assert_eq!(pod["next_restart_seconds"], Value::Null);
    says(&pod, "a run of 36d");
    // Its row alone shows a restart a day, which is neither sure to be a loop nor one that began
    // late.
    assert_eq!(gist(&only(paste.lines().nth(1).unwrap())), "unclear crash");
}

#[test]
fn a_node_that_keeps_stopping_its_pods_is_the_one_cause() {
    let paste = report("control-plane-sandbox");
    let whole = answer("explain", &paste);
    assert_eq!(gists(whole["pods"].as_array().unwrap()), ["looping node-restart"; 7]);
    let [cause] = &whole["shared_causes"].as_array().unwrap()[..] else { panic!("{whole}") };
    assert_eq!((&cause["cause"], cause["pods"].as_array().unwrap().len()), (&json!("node"), 7));
    assert!(stdout("explain", &paste).starts_with("7 pods are looping for one cause"));
}

#[test]
fn a_failed_pull_does_not_hide_a_loop() {
    let pods = pods("", &report("pull-hides-loop"));
    assert_eq!(gists(&pods), ["looping pull", "looping pull", "looping crash"]);
}

#[test]
fn a_row_and_a_piece_of_its_description_are_one_pod() {
    let pod = only(&report("row-plus-fragment"));
    assert_eq!((&pod["name"], &pod["ended_by"]), (&json!("cart-7f-k2"), &json!("memory")));
    assert_eq!(gist(&pod), "looping crash");
}

#[test]
fn before_and_after_are_two_pods() {
    let pods = pods("", &report("before-and-after"));
    assert_eq!(gists(&pods), ["looping crash", "no-loop -"]);
    assert_eq!((&pods[0]["restarts"], &pods[0]["ended_by"]), (&json!(5), &json!("memory")));
}

#[test]
fn a_described_count_is_one_containers() {
    let paste = report("phantom-container");
    let pod = only(&paste);
    assert!(!kinds(&pod).contains(&"several-containers"));
    assert!(covers(&pod["readings"][0]["run_seconds"], 167.0));
    assert!(!stdout("explain", &paste).contains("another"));
}

#[test]
fn a_killing_event_settles_the_cause_and_names_the_probe() {
    for (name, probe) in [
        ("killing-with-diff-marks", "liveness probe"),
        ("events-probe-and-backoff", "liveness probe"),
        ("row-plus-killing-no-age", "startup probe"),
        ("events-custom-columns", "liveness probe"),
    ] {
        let pod = only(&report(name));
        assert_eq!(
            (kinds(&pod), &pod["ended_by"]),
            (vec!["probe-kill"], &json!("probe")),
            "{name}"
        );
        says(&pod, probe);
    }
    says(&only(&report("events-custom-columns")), "after about 5m36s");
    // The pod is 5m39s old, and so cannot be in the longest wait.
    let young = only(&report("events-probe-and-backoff"));
    assert!(young["verdict"] == "looping" && young["readings"][0]["wait_seconds"] != 300);
}

#[test]
fn a_status_with_no_count_gives_the_wait_and_the_time() {
    let pod = only(&report("yaml-no-count"));
    assert_eq!(
        (&pod["ended_by"], &pod["readings"][0]["wait_seconds"]),
        (&json!("memory"), &json!(300))
    );
    assert!(covers(&pod["readings"][0]["run_seconds"], 54.0));
    let at = |end: &str| pod["next_restart_at"][end].as_str().unwrap();
    assert!(("2021-09-06T16:37:25Z"..="2021-09-06T16:37:28Z").contains(&at("low")));
    assert!(("2021-09-06T16:37:44Z".."2021-09-06T16:38:05Z").contains(&at("high")));
}

#[test]
fn log_lines_that_a_pager_cut_still_name_their_containers() {
    let waits =
        |pod: &Value| json!([pod["containers"][0]["name"], pod["readings"][0]["wait_seconds"]]);
    let pods = pods("", &report("journal-pager-cut"));
    assert_eq!(pods.iter().map(waits).collect::<Value>(), json!([["sched", 160], ["store", 300]]));
}

#[test]
fn crictl_gives_the_count_the_state_and_the_start() {
    let pods = pods("", &report("crictl"));
    let cells = |pod: &Value| json!([pod["name"], pod["status"], pod["restarts"], pod["verdict"]]);
    assert_eq!(cells(&pods[0]), json!(["store-node-a", "Exited", 12, "looping"]));
    assert_eq!(cells(&pods[1]), json!(["api-node-a", "Running", 14, "looping"]));
    // It exited within the last 24 s, and waits 300 s.
    let next = &pods[0]["next_restart_seconds"];
    assert!(covers(next, 280.0) && covers(next, 300.0) && width(next) < 60.0);
}

#[test]
fn a_described_job_gets_its_next_wait_and_its_end() {
    let job = &answer("explain", &report("describe-job"))["jobs"][0];
    assert_eq!(
        json!([job["failed"], job["backoff_limit"], job["limit_assumed"]]),
        json!([3, 6, true])
    );
    // If the three failures came in a row, the waits to come are 40, 80, 160 and 320 s.
    assert_eq!(job["wait_seconds"]["high"], 40);
    assert!(covers(&job["gives_up_seconds"], 600.0) && !covers(&job["gives_up_seconds"], 660.0));
    says(job, "limit of 6 is assumed");
}

#[test]
fn a_pull_event_alone_gives_the_rhythm() {
    let pod = only(&report("pull-backoff-event"));
    assert_eq!(
        (gist(&pod), &pod["readings"][0]["wait_seconds"]),
        ("not-running pull".into(), &json!(300))
    );
    says(&pod, "about every 5m");
}

#[test]
fn the_newer_spelling_of_a_probe_is_read() {
    let pod = only(&report("describe-1.37"));
    assert_eq!(pod["readings"][0]["flags"], "--liveness threshold=12");
}

#[test]
fn with_no_clock_a_time_is_only_a_bound() {
    let pod = only(&report("exit-38m-ago"));
    assert_eq!(pod["verdict"], "no-loop");
    says(&pod, "at least 38m ago");
}

#[test]
fn the_back_off_message_names_a_nameless_pod() {
    let paste = report("unnamed-init-status");
    says(&only(&paste), "Container setup of shop/cart-0 is looping");
    let unnamed: Vec<_> = paste.lines().filter(|line| !line.contains("message")).collect();
    says(&only(&unnamed.join("\n")), "Container setup is looping");
}

#[test]
fn a_real_liveness_loop_is_a_probe_kill_at_any_count() {
    for count in 44..=47 {
        let pod = only(&format!("web 0/1 CrashLoopBackOff {count} (58s ago) 131m"));
        assert_eq!(gist(&pod), "looping probe-kill", "{count}");
    }
}

#[test]
fn extra_columns_are_not_the_name() {
    let cells = "0/1 CrashLoopBackOff 4 (56s ago) 2m34s";
    for paste in [
        format!("cart-6b9c-k2p prod 123456789012 {cells}"),
        format!("prod 123456789012 cart-6b9c-k2p {cells}"),
        format!("NAME TEAM OWNER READY STATUS RESTARTS AGE\ncart-6b9c-k2p pay ann {cells}"),
    ] {
        assert_eq!(only(&paste)["name"], "cart-6b9c-k2p", "{paste}");
    }
}
