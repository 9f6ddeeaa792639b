//! Nominal answers that follow from the rules in `docs/model.md`.

use serde_json::json;

use crate::run::{column, json, piped, run};

#[test]
fn the_nominal_timetables() {
    let decay = "--run 0s --feature-gates ReduceDefaultCrashLoopBackOffDecay=true";
    let cases: [(&str, &[u32]); 9] = [
        ("--run 5s", &[5, 20, 45, 90, 175, 340, 645, 950, 1255, 1560]),
        ("--run 5s --model docs", &[15, 40, 85, 170, 335, 640]),
        ("--run 0s --max-restart-period 30s", &[0, 10, 30, 60, 90]),
        ("--run 0s --max-restart-period 1s", &[0, 1, 2, 3]),
        (&format!("{decay} --kubernetes 1.34"), &[0, 1, 3, 7, 15, 31, 63, 123, 183]),
        (&format!("{decay} --kubernetes 1.35"), &[0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 811]),
        ("--run 400s", &[400, 810, 1230, 1670, 2150, 2710, 3310, 3720]),
        ("--run 30m", &[1800, 3600, 5400]),
        ("--liveness default", &[30, 60, 90, 120, 190, 300, 490]),
    ];
    for (flags, starts) in cases {
        let table = json(&format!("table {flags} --restarts {} --trials 10", starts.len()));
        assert_eq!(column(&table, "nominal_seconds"), json!(starts), "{flags}");
    }
}

#[test]
fn a_table_ends_at_until_and_gives_each_wait() {
    let table = json("table -f crash-demo.yaml --until 645s --trials 10");
    assert_eq!(column(&table, "nominal_wait_seconds"), json!([0, 10, 20, 40, 80, 160, 300]));
    let table = json("table --run 5s --until 3m --every 45s --trials 10");
    assert_eq!(column(&table, "at_seconds"), json!([45, 90, 135, 180]));
    assert_eq!(column(&table, "nominal_restarts"), json!([3, 4, 4, 5]));
}

#[test]
fn a_slow_start_is_killed_unless_a_startup_probe_saves_it() {
    let killed = json("when 1 -f slow-start.yaml --healthy-after 60s");
    assert_eq!(killed["nominal_seconds"], 30);
    assert!((40.0..=41.0).contains(&killed["seconds"]["p50"].as_f64().unwrap()));
    assert_eq!(killed["startup_probes"][0]["failure_threshold"], 7);

    // The suggestion, pasted under the container, is a valid probe that saves it.
    let probe = killed["startup_probes"][0]["yaml"].as_str().unwrap();
    let pasted: String = probe.lines().map(|line| format!("        {line}\n")).collect();
    let manifest = include_str!("../../../../data/samples/slow-start.yaml").to_owned() + &pasted;
    assert_eq!(piped(manifest, "when 1 -f - --healthy-after 60s -o json").json()["never"], true);

    let saved =
        json("when 1 -f slow-start.yaml --healthy-after 60s --startup threshold=30,period=10s");
    assert_eq!((&saved["never"], &saved["probability"]), (&json!(true), &json!(0)));
    assert!(saved["seconds"].is_null() && saved["nominal_seconds"].is_null());
}

#[test]
fn a_job_fails() {
    let never = json("when failed -f job.yaml --trials 100");
    assert_eq!([&never["nominal_seconds"], &never["pods"], &never["runs"]], [665, 7, 7]);
    assert_eq!(never["reason"], "BackoffLimitExceeded");
    assert_eq!(
        json("when failed -f job.yaml --restart-policy OnFailure --trials 100")["nominal_seconds"],
        340
    );
    assert_eq!(json("when failed --run 5s --backoff-limit 2 --trials 100")["nominal_seconds"], 45);
}

#[test]
fn a_rollout_fails_only_if_no_pod_is_ever_ready() {
    let stuck = json("when failed -f slow-start.yaml --healthy-after 60s --trials 100");
    assert_eq!(
        (&stuck["nominal_seconds"], &stuck["reason"]),
        (&json!(600), &json!("ProgressDeadlineExceeded"))
    );
    let manifest = include_str!("../../../../data/samples/slow-start.yaml");
    let unlimited = manifest.replace("replicas: 3", "progressDeadlineSeconds: 2147483647");
    assert_eq!(
        piped(unlimited, "when failed -f - --healthy-after 60s -o json").json()["never"],
        true
    );
    let brief = json("when failed -f slow-start.yaml --run 5s --healthy-after 0s --trials 100");
    assert_eq!([&brief["probability"], &brief["success_probability"]], [0, 1]);
}

#[test]
fn a_pod_recovers_at_its_next_try() {
    assert_eq!(json("when ready --run 5s --fixed-at 20m --trials 100")["nominal_seconds"], 1255);
    assert_eq!(
        json("when ready --fails pull --fixed-at 100s --trials 100")["nominal_seconds"],
        150
    );
    assert_eq!(json("at 3m --fails pull --fixed-at 100s --trials 100")["nominal_restarts"], 0);
    assert_eq!(
        json("when ready --run 5s --fixed-at 20m --deleted-at 1210s --trials 100")["nominal_seconds"],
        1210
    );

    let ranged = json("when ready --run 5s --fixed-at 10m..1h --trials 500");
    assert!(ranged["nominal_seconds"].is_null());
    assert!(ranged["after_fix_seconds"]["p95"].as_f64().unwrap() > 250.0);
}

#[test]
fn kubectl_sums_a_pods_containers() {
    let cases = [
        (
            "4m -f init-and-sidecar.yaml --run migrate=5s",
            "Init:CrashLoopBackOff",
            "1/3",
            5,
            "Pending",
        ),
        (
            "4m -f init-and-sidecar.yaml --run web=5s --run worker=5s",
            "CrashLoopBackOff",
            "1/3",
            10,
            "Running",
        ),
        ("4m -f init-and-sidecar.yaml --run migrate=forever", "Init:1/2", "1/3", 0, "Pending"),
        ("1m -f never-demo.yaml", "Error", "0/1", 0, "Failed"),
        ("1m -f never-demo.yaml --exit 0", "Completed", "0/1", 0, "Succeeded"),
        ("1m -f never-demo.yaml --exit oom", "OOMKilled", "0/1", 0, "Failed"),
        ("1m --fails config", "CreateContainerConfigError", "0/1", 0, "Pending"),
        ("1h -f job.yaml --restart-policy OnFailure", "Deleted", "0/1", 6, "Failed"),
    ];
    for (flags, status, ready, restarts, phase) in cases {
        let answer = json(&format!("at {flags} --trials 10"));
        let nominal = &answer["nominal"];
        assert_eq!(
            [&nominal["status"], &nominal["ready"], &nominal["phase"]],
            [status, ready, phase],
            "{flags}"
        );
        assert_eq!(answer["nominal_restarts"], restarts, "{flags}");
    }
}

#[test]
fn watch_can_give_the_sequence_of_a_real_1_34_cluster() {
    let recording = include_str!("../../../../data/reference/kubelet-1.34-watch.txt");
    let cells = |line: &str| -> Vec<String> {
        line.split_whitespace()
            .skip_while(|cell| !cell.contains('/'))
            .take(3)
            .map(String::from)
            .collect()
    };
    let real: Vec<_> =
        recording.lines().filter(|line| line.contains("run-5s")).map(cells).collect();
    let matches = (0..10).filter(|seed| {
        let watched =
            run(&format!("watch --run 5s --kubernetes 1.34 --until 2m --seed {seed}")).answer();
        watched.lines().skip(1).map(cells).collect::<Vec<_>>().starts_with(&real)
    });
    assert!(real.len() == 10 && matches.count() >= 5);
}

#[test]
fn describe_shows_the_states_the_message_and_the_events() {
    let text = run("at 4m -f crash-demo.yaml --exit oom --describe --trials 50 --kubernetes 1.34")
        .answer();
    let wanted = ["CrashLoopBackOff", "OOMKilled", "137", "BackOff", "ContainersReady"];
    for words in wanted {
        assert!(text.contains(words), "{words}: {text}");
    }
    let described = json("at 4m -f crash-demo.yaml --describe --trials 50 --kubernetes 1.34");
    let message = "back-off 2m40s restarting failed container=app";
    assert!(described["describe"].to_string().contains(message), "{described}");
    let deleted = json("at 1h -f job.yaml --restart-policy OnFailure --describe --trials 10");
    assert_eq!(deleted.get("describe"), Some(&json!(null)));
}

#[test]
fn surprises_are_noted() {
    let cases = [
        ("when 5 --run 8m", "never reaches the cap"),
        ("when 5 --run 400s", "can end the 5m wait early"),
        ("when 12 --run 5m", "can end the 5m wait early"),
        ("at 4m --run 5s", "STATUS reads Error for"),
        ("watch --run 5s --until 5m", "still a crash loop"),
        ("when 5 --run 60s --exit 0", "exits with code 0 waits"),
        (
            "when 5 --run 5s --feature-gates ReduceDefaultCrashLoopBackOffDecay=true",
            "maxContainerRestartPeriod: \"60s\"",
        ),
        ("when 3 --run 5s --deleted-at 30s", "takes its place at about 30s"),
        // 50 s for the node to be missed, and 300 s of toleration.
        (
            "at 10m -f slow-start.yaml --run 5s --node-lost-at 2m",
            "as it last was. A new pod takes its place at about 7m50s",
        ),
        ("at 10m --run 5s --node-lost-at 2m", "deleted at about 7m50s, and is not replaced"),
        ("when 5 -f crash-demo.yaml", "runs for 5s and exits 1"),
        ("when 1000000000 --run 5s", "too far to simulate each restart"),
        ("when 5 --run 5s --kubernetes 1.40", "newer than the model"),
    ];
    for (arguments, note) in cases {
        assert!(run(arguments).stderr.contains(note), "{arguments}");
    }
    let quiet = [
        "when 5 --run 5s",
        "table --run 5s",
        "fleet --pods 10 --run 5s",
        "at 4m --run 5s --kubernetes 1.34",
        "when 1 --run 400s",
        "when 2 --run 5s --deleted-at 1h",
    ];
    for arguments in quiet {
        assert_eq!(run(arguments).stderr, "", "{arguments}");
    }
}

#[test]
fn never_comes_with_its_reason() {
    let cases = [
        ("when 1 -f never-demo.yaml", "restartPolicy Never"),
        ("when 1 --run 5s --exit 0 --restart-policy OnFailure", "exit code 0"),
        ("when 1 --fails pull", "cannot be pulled"),
        ("when 7 -f job.yaml --restart-policy OnFailure", "the Job fails at 6 restarts"),
        ("when 3 --run 5s,5s,forever", "at most 2 restarts"),
        ("when failed --run 5s", "without limit"),
        ("when ready --run 5s", "--fixed-at"),
    ];
    for (arguments, reason) in cases {
        let text = run(arguments).answer();
        assert!(text.contains("never") && text.contains(reason), "{arguments}: {text}");
    }
}

#[test]
fn a_fleet_reports_both_sides_of_the_trade() {
    let both =
        json("fleet --pods 220 --run 5s --fixed-at 20m --compare '--max-restart-period 30s'");
    let figure = |case: usize, pointer| both[case].pointer(pointer).unwrap().as_f64().unwrap();
    let steady = figure(0, "/steady/restarts_per_second");
    assert_eq!(figure(0, "/steady/node_restarts_per_second"), steady / 2.0);
    assert_eq!(figure(0, "/steady/estimated_requests_per_second"), steady * 5.0);
    assert!(figure(1, "/steady/restarts_per_second") > 6.0 * steady);
    assert!(figure(1, "/recovery/all_seconds") < figure(0, "/recovery/half_seconds"));
}
