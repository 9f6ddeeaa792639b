//! `crashloop explain`, run as a user runs it.

use crashloop_kernel::Span;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::run::piped;
use crate::support::{answer, bounds, covers, draws, kinds, pods, refusal, stdout, width};

const ORDERS: &str = "orders-7d9   0/1   CrashLoopBackOff   9 (86s ago)   24m\n";

#[test]
fn a_row_that_fits_nothing_says_why() {
    let pod = &pods("", "web 0/1 CrashLoopBackOff 500 (10s ago) 2m")[0];
    assert_eq!((&pod["readings"], &pod["next_restart_seconds"]), (&json!([]), &Value::Null));
    assert!(pod["reason"].as_str().unwrap().contains("500 restarts need over 8 minutes"));
}

#[test]
fn typed_numbers_are_answered_as_the_row_is() {
    let typed = &pods("--restarts 9 --ago 86s --age 24m --ready 0/1 --to 20", "")[0];
    let pasted = &pods("--to 20", ORDERS)[0];
    for field in ["status", "ago_seconds", "readings", "next_restart_seconds", "to_seconds"] {
        assert_eq!(typed[field], pasted[field], "{field}");
    }
    // The rest of a 300 s wait, and then ten more with a short run each.
    assert!(covers(&pasted["next_restart_seconds"], 220.0));
    assert!(covers(&pasted["to_seconds"], 220.0 + 10.0 * 318.0));
}

#[test]
fn many_pods_are_listed_worst_first_without_the_healthy_ones() {
    let text = stdout("explain ../pastes/get-pods.txt", "");
    let names: Vec<_> =
        text.lines().skip(1).map_while(|line| line.split_whitespace().next()).collect();
    let worst_first =
        ["infra/agent-t7dwh", "shop/orders-7d9", "shop/cart-k2p", "shop/search-0", "shop/mail-9zq"];
    assert_eq!(names, worst_first);
    assert!(text.contains("3 other pods show no loop"));
    assert_eq!(pods("../pastes/get-pods.txt", "").len(), 8);
}

#[test]
fn a_description_gives_exact_runs_and_a_clock_time() {
    let pod = &pods("../pastes/describe.txt", "")[0];
    // It was scheduled 8m2s before the paste, and last exited at 6m7s.
    assert_eq!((&pod["age_seconds"], &pod["ago_seconds"]), (&json!(482), &json!(115)));
    assert_eq!(kinds(pod)[0], "crash");
    assert_eq!(bounds(&pod["readings"][0]["run_seconds"]), Some((1.0, 3.0)));
    assert!(
        covers(&pod["next_restart_seconds"], 190.0) && width(&pod["next_restart_seconds"]) < 45.0
    );
    let at = |end: &str| pod["next_restart_at"][end].as_str().unwrap();
    assert!(("2024-03-04T10:11:05+01:00".."2024-03-04T10:11:10").contains(&at("low")));
    assert!(("2024-03-04T10:11:22+01:00".."2024-03-04T10:11:45").contains(&at("high")));

    let later = &pods("../pastes/describe.txt --now 2024-03-04T09:10:07Z", "")[0];
    assert_eq!(later["ago_seconds"], 240);
    assert!(covers(&later["next_restart_seconds"], 65.0));
    let error = refusal("explain ../pastes/describe.txt --now 2024-03-04T08:10:07Z", "");
    assert!(error.contains("--now") && error.contains("zone"), "{error}");
}

#[test]
fn yaml_and_json_give_probes_exit_codes_and_the_delay() {
    let probed = &pods("../pastes/pod.yaml", "")[0];
    assert_eq!(kinds(probed), ["probe-kill"]);
    assert_eq!(probed["readings"][0]["wait_seconds"], 80);
    assert_eq!(probed["commands"][0], "kubectl logs search-0 -n shop -c search --previous");
    assert!(probed["notes"].to_string().contains("has no clock"));

    let list = pods("../pastes/pods.json", "");
    assert_eq!(kinds(&list[0])[0], "crash");
    assert_eq!(list[0]["readings"][0]["flags"], "--run 30s --exit oom");
    assert_eq!(list[1]["verdict"], "no-loop");
}

#[test]
fn the_flags_that_it_prints_reproduce_the_pod() {
    let table = "crash 0/1 CrashLoopBackOff 9 (86s ago) 24m\n\
                 probe 0/1 CrashLoopBackOff 7 (100s ago) 10m\n\
                 late 0/1 CrashLoopBackOff 7 (2m ago) 95m\n\
                 several 0/2 CrashLoopBackOff 14 (2m ago) 14m\n\
                 shorter 0/1 CrashLoopBackOff 40 (20s ago) 25m\n";
    let answers = pods("", table);
    let likeliest: Vec<_> = answers.iter().map(|pod| kinds(pod)[0]).collect();
    assert_eq!(likeliest[..2], ["crash", "probe-kill"]);
    assert_eq!(likeliest[3..], ["several-containers", "shorter-backoff"]);
    for pod in &answers {
        for reading in pod["readings"].as_array().unwrap() {
            let flags = reading["flags"].as_str().unwrap();
            let at = answer(&format!("at {} {flags} --trials 200", pod["age_seconds"]), "");
            let (simulated, seen) = (at["restarts"]["p50"].as_f64(), pod["restarts"].as_f64());
            assert!(
                (simulated.unwrap() - seen.unwrap()).abs() <= 0.1 * seen.unwrap() + 0.5,
                "{flags}: {at}"
            );
        }
    }
}

#[test]
fn the_kubelet_flags_are_used_when_given() {
    let row = "web 0/1 CrashLoopBackOff 40 (20s ago) 25m";
    let known = &pods("--max-restart-period 30s", row)[0];
    assert_eq!((kinds(known)[0], &known["readings"][0]["wait_seconds"]), ("crash", &json!(30)));
    // 1.29 has no way to shorten the back-off.
    assert_eq!(pods("--kubernetes 1.29", row)[0]["verdict"], "nothing-fits");
    // Up to 1.34 a wait overruns by 16 s at most, and a start takes up to another second.
    assert!(width(&pods("--kubernetes 1.34", ORDERS)[0]["next_restart_seconds"]) <= 22.0);
}

#[test]
fn whatever_watch_prints_reads_back() {
    let loops = prop_oneof![
        (0..900_u32).prop_map(|run| format!("--run {run}s")),
        (0..60_u32).prop_map(|run| format!("--run {run}s --exit oom --max-restart-period 20s")),
        (0..60_u32).prop_map(|delay| format!("--liveness delay={delay}s")),
        (0..60_u32).prop_map(|run| format!("--run {run}s --exit 0")),
        Just("--fails pull".to_owned()),
        Just("--run 0s --exit start-error".to_owned()),
    ];
    let cases = draws((loops, 34..=37_u32, 1..600_u32, any::<u16>()), 40);
    let (mut paste, mut expected) = (String::new(), Vec::new());
    for (number, (flags, minor, minutes, seed)) in cases.iter().enumerate() {
        let watch = format!(
            "watch {flags} --kubernetes 1.{minor} --until {minutes}m --seed {seed} --trials 1"
        );
        let (text, rows) = (stdout(&watch, ""), answer(&watch, ""));
        let rows = rows["rows"].as_array().unwrap();
        let read = crashloop_report::explain::paste::read(&text);
        assert_eq!((read.pods.len(), read.pods[0].rows.len()), (1, rows.len()), "{watch}");
        for (row, truth) in read.pods[0].rows.iter().zip(rows) {
            assert_eq!(
                (json!(row.status.to_string()), json!(row.restarts)),
                (truth["status"].clone(), truth["restarts"].clone())
            );
            for (time, key) in [(row.ago, "ago_seconds"), (row.age, "age_seconds")] {
                let true_time = truth[key].as_f64().map(Span::from_secs_f64);
                assert_eq!(time.is_some(), true_time.is_some(), "{watch}: {truth}");
                let both = time.zip(true_time);
                assert!(both.is_none_or(|(t, truth)| t.value <= truth && truth < t.value + t.step));
            }
        }
        paste += &format!("$ kubectl get pods -n case-{number} -w\n{text}");
        expected.push((watch, read.pods[0].rows.last().unwrap().restarts));
    }
    for (pod, (watch, restarts)) in pods("", &paste).iter().zip(expected) {
        let kind = match () {
            () if watch.contains("--liveness") => "probe-kill",
            () if watch.contains("--max-restart-period") => "shorter-backoff",
            () => "crash",
        };
        assert!(restarts < 4 || kinds(pod).first() == Some(&kind), "{watch}: {pod}");
    }
}

#[test]
fn the_bytes_depend_on_neither_the_threads_nor_the_other_rows() {
    let on = |threads| {
        stdout(&format!("explain ../pastes/get-pods.txt -o json --threads {threads}"), "")
    };
    assert_eq!(on(1), on(5));
    assert_eq!(pods("../pastes/get-pods.txt", "")[3]["readings"], pods("", ORDERS)[0]["readings"]);
}

#[test]
fn a_wrapped_row_is_reported_and_the_others_are_answered() {
    let paste = format!("cart-0   3/3   Running   19   4\n1m\n{ORDERS}");
    let output = piped(&paste, "explain");
    assert_eq!(output.status, 0);
    assert!(output.stderr.contains("line 1: not read"));
    assert!(output.stdout.contains("orders-7d9 is looping"));
    assert_eq!(answer("explain", &paste)["unreadable"][0]["line"], 1);
}

#[test]
fn no_pod_at_all_is_an_error_with_a_sample() {
    for paste in ["", "No resources found in shop namespace.\n", "cart-2 0/1 CrashLoopBackOff\n"] {
        assert!(refusal("explain", paste).contains("9 (86s ago)"));
    }
    assert!(refusal("explain", "\ncart-2 0/1 CrashLoopBackOff\n").contains("line 2"));
    assert!(refusal("explain --ago 5s", "").contains("--restarts"));
    assert!(refusal("explain --restarts 3 --status Crashing", "").contains("--status"));
}

#[test]
fn names_stay_text() {
    let named = |name: &str| ORDERS.replace("orders-7d9", name);
    for format in ["text", "json", "csv", "markdown"] {
        let text = stdout(&format!("explain -o {format}"), &named("a\x1b[2J\x07\u{9b}\u{202e}b"));
        assert!(!text.contains(|c: char| c != '\n' && !c.is_ascii_graphic() && c != ' '), "{text}");
    }
    let command = |name: &str| {
        let pod = &pods("", &named(name))[0];
        shlex::split(pod["commands"][1].as_str().unwrap()).unwrap()
    };
    assert_eq!(command("a;$(b)'c"), ["kubectl", "describe", "pod", "a;$(b)'c"]);
    assert!(stdout("explain", &named("a;b")).contains("kubectl describe pod 'a;b'"));
    assert_eq!(command("--all"), ["kubectl", "describe", "pod", "--", "--all"]);
    assert!(stdout("explain -o csv", &named("=1+1")).contains("\n'=1+1,"));
}

#[test]
fn yaml_that_an_editor_indented_with_tabs_reads_the_same() {
    let clean = include_str!("../../../../data/pastes/pod.yaml");
    let tabbed = |line: &str| {
        let rest = line.trim_start();
        "\t".repeat((line.len() - rest.len()) / 2) + rest + "\n"
    };
    let tabbed: String = clean.lines().map(tabbed).collect();
    assert_eq!(answer("explain", &tabbed), answer("explain", clean));
}

#[test]
fn a_bad_flag_is_echoed_as_text() {
    for flag in ["status", "ago", "now"] {
        let error =
            refusal(&format!("explain --restarts 3 --{flag} 'a\x1b[2J\u{9b}\u{202e}b'"), "");
        assert!(error.contains(r"a\u{1b}[2J\u{9b}\u{202e}b"), "{error}");
        assert!(error.is_ascii() && !error.contains('\x1b'), "{error}");
    }
}

#[test]
fn more_rows_than_any_cluster_has_are_refused() {
    let rows = "a 1/1 Running 0 5d\n".repeat(crashloop_report::explain::paste::MOST_ROWS + 2);
    assert!(refusal("explain", &rows).contains("more than 300,000 rows"));
}
