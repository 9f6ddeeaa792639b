//! Who ended it, why all at once, whether deleting helps, the next pull, and when the Job gives up.

use serde_json::{Value, json};

use crate::support::{answer, bounds, covers, gist, only, pods, says, width};

const DESCRIBE: &str = include_str!("../../../../data/pastes/describe.txt");

fn owned_by(owner: &str) -> String {
    DESCRIBE.replace("Init Containers:", &format!("Controlled By:  {owner}\nInit Containers:"))
}

fn causes(paste: &str) -> Value {
    let cause = |one: &Value| json!([one["cause"], one["pods"].as_array().unwrap().len()]);
    answer("explain", paste)["shared_causes"].as_array().unwrap().iter().map(cause).collect()
}

#[test]
fn the_reason_and_the_code_say_who_ended_it() {
    for (reason, code, who, phrase) in [
        ("Error", 1, "app", "exit code 1"),
        ("Error", 127, "app", "not found"),
        ("OOMKilled", 137, "memory", "limit of 128Mi"),
        // The probe needs 55 s, and the run lasted 2 s.
        ("Error", 137, "signal", "SIGKILL"),
        ("StartError", 128, "runtime", "could not start"),
        ("Unknown", 255, "node", "restart of its node"),
    ] {
        let paste = DESCRIBE
            .replace("Reason:       Error", &format!("Reason: {reason}"))
            .replace("Exit Code:    1\n", &format!("Exit Code: {code}\n"))
            .replace(
                "    Liveness:",
                "    Limits:\n      memory: 128Mi\n    Requests:\n      memory: 1Mi\n    Liveness:",
            );
        let pod = only(&paste);
        assert_eq!(pod["ended_by"], who);
        says(&pod, phrase);
    }
    assert_eq!(only("web 0/1 CrashLoopBackOff 9 (86s ago) 24m")["ended_by"], Value::Null);
}

#[test]
fn evidence_that_conflicts_is_named() {
    let killing =
        "  Normal Killing 7m kubelet Container web failed liveness probe, will be restarted\n";
    let pod = only(&format!("{DESCRIBE}{killing}"));
    assert_eq!(gist(&pod), "looping crash");
    says(&pod, "the last run did not end that way");

    let stale =
        "E0304 pod_workers.go:965] back-off 10s restarting failed container=web pod=web-0_shop(0)";
    let pod = only(&format!("web-0 0/1 CrashLoopBackOff 9 (86s ago) 24m\n{stale}"));
    assert_eq!(pod["readings"][0]["wait_seconds"], 300);
    says(&pod, "do not fit its row");
}

#[test]
fn deleting_saves_the_rest_of_the_wait() {
    // 214 s of the 300 s are left, and a new pod starts within 3 s.
    let row = only("web 0/1 CrashLoopBackOff 9 (86s ago) 24m");
    let (low, high) = bounds(&row["deleting_saves_seconds"]).unwrap();
    assert!((207.0..=213.0).contains(&low) && (230.0..250.0).contains(&high), "{low} {high}");
    says(&only(DESCRIBE), "you must create it again");
    says(&only(&owned_by("ReplicaSet/cart-6b9c")), "sooner.\"");
    let fixed = only(&owned_by("Node/node-a"));
    assert_eq!(bounds(&fixed["deleting_saves_seconds"]), Some((0.0, 0.0)));
    assert_eq!(only("web 1/1 Running 0 24m")["deleting_saves_seconds"], Value::Null);
}

#[test]
fn the_next_pull_follows_the_doubling_waits() {
    // Pulls come no sooner than 10, 30, 70, 150 and 310 s after the first, and each up to 15 s
    // late.
    for (age, wait, soonest, latest) in [(130, 80, 20.0, 110.0), (260, 160, 50.0, 175.0)] {
        let pod = only(&format!("web 0/1 ImagePullBackOff 0 {age}s"));
        assert_eq!(gist(&pod), "not-running pull");
        assert_eq!(pod["readings"][0]["wait_seconds"], wait);
        let (low, high) = bounds(&pod["next_restart_seconds"]).unwrap();
        assert!(low >= soonest && high <= latest && high - low > 15.0, "{low} {high}");
    }
    let just_failed = &only("web 0/1 ErrImagePull 0 3h")["next_restart_seconds"];
    assert!(covers(just_failed, 295.0) && !covers(just_failed, 200.0));
}

#[test]
fn a_jobs_failed_pods_show_when_it_gives_up() {
    // Runs of 5 s, and waits of 10, 20 and 40 s. Then come 80, 160 and 320 s.
    let rows = |late: u64| {
        let row =
            |(suffix, age): (&str, u64)| format!("load-{suffix} 0/1 Error 0 {}s\n", age + late);
        [("b2c4d", 101), ("x7k2p", 84), ("zz9wq", 57), ("h5jkl", 10)].map(row).concat()
    };
    let job = &answer("explain", &rows(0))["jobs"][0];
    assert_eq!(
        json!([job["name"], job["failed"], job["wait_seconds"]["low"]]),
        json!(["load", 4, 80])
    );
    assert!(covers(&job["next_pod_seconds"], 77.0) && width(&job["next_pod_seconds"]) < 20.0);
    assert!(covers(&job["gives_up_seconds"], 578.0) && width(&job["gives_up_seconds"]) < 70.0);
    says(&answer("explain", &rows(400))["jobs"][0], "probably given up");
    // Pods that failed side by side are not retries.
    let evicted = "web-b2c4d 0/1 Error 0 5m\nweb-x7k2p 0/1 Error 0 4m58s\n";
    assert_eq!(answer("explain", evicted)["jobs"], json!([]));
}

#[test]
fn a_job_that_restarts_in_place_gives_up_at_its_limit() {
    let job = "Name: cart\nNamespace: shop\nBackoff Limit: 8\nPods Statuses: 1 Active / 0 Succeeded / 0 Failed\n";
    let pod = only(&format!("{}\n{job}", owned_by("Job/cart")));
    // Restart 7 is 185 s away, and restart 8 one run and one wait later.
    assert!(
        covers(&pod["job_gives_up_seconds"], 500.0) && width(&pod["job_gives_up_seconds"]) < 70.0
    );
    says(&only(&owned_by("Job/cart")), "backoffLimit, which the paste does not show");
}

#[test]
fn pods_that_restart_together_have_one_cause() {
    let rebooted = "db-0 1/1 Running 2 (3m10s ago) 40d\nweb-7d9f8c6b5-x7k2p 1/1 Running 1 (3m8s ago) 2d\n\
                    agent-b2c4d 1/1 Running 9 (2m50s ago) 90d\nnew-0 1/1 Running 0 60s\n";
    assert_eq!(causes(rebooted), json!([["node-restart", 3]]));
    assert_eq!(gist(&pods("", rebooted)[0]), "no-loop node-restart");
    // A node that restarted would have taken kube-proxy with it.
    assert_eq!(
        causes(&format!("{rebooted}kube-proxy-h5jkl 1/1 Running 0 90d")),
        json!([["same-moment", 3]])
    );

    let replicas = "web-7d9f8c6b5-x7k2p 0/1 CrashLoopBackOff 9 (86s ago) 24m\n\
                    web-7d9f8c6b5-b2c4d 0/1 CrashLoopBackOff 9 (60s ago) 24m\n";
    assert_eq!(causes(replicas), json!([["workload", 2]]));
    assert_eq!(causes(&format!("{replicas}web-7d9f8c6b5-zz9wq 1/1 Running 0 24m")), json!([]));

    let on = |node, cells| {
        ["db-0", "web-x7k2p", "mail-1"]
            .map(|pod| format!("{node}{pod} {cells} 10.0.0.7 {node}\n"))
            .concat()
    };
    let wide = on("a", "0/1 CrashLoopBackOff 9 (86s ago) 24m") + &on("b", "1/1 Running 0 24m");
    assert_eq!(causes(&wide), json!([["node", 3]]));
    assert_eq!(causes(include_str!("../../../../data/pastes/get-pods.txt")), json!([]));
}
