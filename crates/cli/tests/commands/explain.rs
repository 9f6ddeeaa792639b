//! `crashloop explain`, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail loudly")]

use std::io::Write;
use std::ops::ControlFlow;
use std::process::{Command, Output, Stdio};

use crashloop_kernel::{
    Container, ContainerState, Curve, Detail, EventKind, Instant, Row, Setup, Span, Timing,
    Version, WaitReason,
};
use crashloop_kube::duration::human;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const ORDERS: &str = "orders-7d9   0/1   CrashLoopBackOff   9 (86s ago)   24m\n";

fn crashloop(arguments: &str, input: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_crashloop"))
        .args(shlex::split(arguments).unwrap())
        .current_dir(ROOT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that refuses its flags does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

fn stdout(arguments: &str, input: &str) -> String {
    let output = crashloop(arguments, input);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn refusal(arguments: &str, input: &str) -> String {
    let output = crashloop(arguments, input);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]), "{arguments}");
    String::from_utf8(output.stderr).unwrap()
}

fn answer(arguments: &str, input: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{arguments} -o json"), input)).unwrap()
}

fn pods(flags: &str, input: &str) -> Vec<Value> {
    answer(&format!("explain {flags}"), input)["pods"].as_array().unwrap().clone()
}

fn kinds(pod: &Value) -> Vec<&str> {
    pod["readings"].as_array().unwrap().iter().map(|r| r["kind"].as_str().unwrap()).collect()
}

fn bounds(range: &Value) -> Option<(f64, f64)> {
    range["low"].as_f64().zip(range["high"].as_f64())
}

fn covers(range: &Value, seconds: f64) -> bool {
    bounds(range).is_some_and(|(low, high)| low <= seconds && seconds <= high)
}

fn width(range: &Value) -> f64 {
    bounds(range).map_or(f64::INFINITY, |(low, high)| high - low)
}

fn draws<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let config =
        Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new(config);
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// A row that the simulator printed, and the truth behind it.
struct Truth {
    row: Row,
    is_capped: bool,
    run: f64,
    next_restart: f64,
}

fn simulate(run: f64, age: f64, version: Version, trial: u64) -> Truth {
    let mut app = Container::new("app");
    app.run = Span::from_secs_f64(run).into();
    let mut setup = Setup::new(vec![app]);
    setup.version = version;
    let scenario = setup.validate().unwrap();

    let now = Instant::at(Span::from_secs_f64(age));
    let (mut shown, mut starts) = (None, Vec::new());
    let until = now + Span::from_secs(1000);
    // Not the seed that `explain` simulates with.
    scenario.simulate(Timing::Sampled { seed: 99, trial }, until, Detail::Statuses, |event| {
        match event.kind {
            EventKind::Status(status) if event.at <= now => shown = Some(status.clone()),
            EventKind::Restarts(_) => starts.push(event.at),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    let status = shown.unwrap();
    let row = status.row(&scenario, now);
    let capped = ContainerState::Waiting(WaitReason::CrashLoopBackOff(Curve::DEFAULT.cap));
    let next_restart = (starts[row.restarts as usize] - now).as_secs_f64();
    Truth { row, is_capped: status.containers[0].state == capped, run, next_restart }
}

fn printed(number: usize, row: &Row) -> String {
    let ago = row.ago.map(|ago| format!(" ({} ago)", human(ago))).unwrap_or_default();
    let Row { ready, total, status, restarts, age, .. } = row;
    format!("pod-{number} {ready}/{total} {status} {restarts}{ago} {}\n", human(*age))
}

/// Prints the table in docs/accuracy.md.
#[test]
fn the_ranges_are_calibrated_and_useful() {
    const ROWS: usize = 1000;
    let even: fn(f64, f64, f64) -> f64 = |unit, low, high| low + unit * (high - low);
    let logarithmic: fn(f64, f64, f64) -> f64 = |unit, low, high| low * (high / low).powf(unit);
    let groups: Vec<_> = [("even", even), ("logarithmic", logarithmic)]
        .into_iter()
        .flat_map(|scale| [Version::LAST_WITH_RETRY_TIMER, Version::NEWEST].map(|v| (scale, v)))
        .collect();
    let units = draws((0.0..1.0, 0.0..1.0), ROWS * groups.len());
    let truths: Vec<Truth> = (units.iter().enumerate())
        .map(|(number, &(run, age))| {
            let ((_, scale), version) = groups[number / ROWS];
            simulate(scale(run, 1.0, 240.0), scale(age, 120.0, 7200.0), version, number as u64)
        })
        .collect();
    let table: String =
        truths.iter().enumerate().map(|(n, truth)| printed(n, &truth.row)).collect();
    let answers = pods("", &table);
    assert_eq!(answers.len(), truths.len());

    println!(
        "| Draws | Kubelet | Run inside | Next restart inside | Rows at the cap | Widest run | Widest next restart |"
    );
    println!("|---|---|---|---|---|---|---|");
    let rows: Vec<_> = truths.iter().zip(&answers).collect();
    let mut figures = Vec::new();
    for (((scale, _), version), rows) in groups.into_iter().zip(rows.chunks(ROWS)) {
        let run = |pod: &Value| pod["readings"][0]["run_seconds"].clone();
        let next = |pod: &Value| pod["next_restart_seconds"].clone();
        let percent = |hits: usize| 100.0 * hits as f64 / ROWS as f64;
        let runs = percent(rows.iter().filter(|(t, pod)| covers(&run(pod), t.run)).count());
        let nexts =
            percent(rows.iter().filter(|(t, pod)| covers(&next(pod), t.next_restart)).count());
        let capped = || rows.iter().filter(|(truth, _)| truth.is_capped).map(|(_, pod)| pod);
        let widest_run = capped().map(|pod| width(&run(pod))).fold(0.0, f64::max);
        let widest_next = capped().map(|pod| width(&next(pod))).fold(0.0, f64::max);
        let count = capped().count();
        println!(
            "| {scale} | {version} | {runs:.1}% | {nexts:.1}% | {count} | {widest_run} s | {widest_next} s |"
        );
        figures.push((runs, nexts, count, widest_run, widest_next));
    }
    for (runs, nexts, count, widest_run, widest_next) in figures {
        assert!(runs >= 90.0 && nexts >= 90.0);
        assert!(count > 100 && widest_run < 40.0 && widest_next < 45.0);
    }
}

/// Prints the result in docs/accuracy.md.
#[test]
fn rows_from_real_clusters_are_read_and_explained() {
    let mut file = csv::Reader::from_path(format!("{ROOT}/data/reference/field-rows.csv")).unwrap();
    let rows: Vec<[String; 5]> = (file.records().map(Result::unwrap))
        .map(|record| [1, 2, 3, 4, 5].map(|column| record[column].to_owned()))
        .collect();
    let line = |(number, [status, ready, restarts, ago, age]): (usize, &[String; 5])| {
        let ago = if ago.is_empty() { String::new() } else { format!(" ({ago} ago)") };
        format!("pod-{number}   {ready}   {status}   {restarts}{ago}   {age}\n")
    };
    let answers = pods("", &rows.iter().enumerate().map(line).collect::<String>());
    assert_eq!(answers.len(), rows.len());

    let seconds = |cell: &str| json!(cell.parse::<Span>().ok().map(Span::as_secs));
    let (mut backing_off, mut likeliest) = (0, std::collections::BTreeMap::new());
    for ([status, ready, restarts, ago, age], pod) in rows.iter().zip(&answers) {
        assert_eq!([&pod["status"], &pod["ready"]], [status, ready]);
        assert_eq!(pod["restarts"].to_string(), *restarts);
        assert_eq!([&pod["ago_seconds"], &pod["age_seconds"]], [&seconds(ago), &seconds(age)]);
        if status.ends_with("CrashLoopBackOff") {
            backing_off += 1;
            *likeliest.entry(kinds(pod).first().copied().unwrap_or("none")).or_insert(0) += 1;
        }
    }
    println!(
        "{} rows; likeliest reading of the {backing_off} in CrashLoopBackOff: {likeliest:?}",
        rows.len()
    );
    assert!(likeliest.get("none").unwrap_or(&0) * 20 <= backing_off);
}

/// `kubectl get pods -w` on real clusters, from public write-ups: STATUS, RESTARTS, ago and AGE.
/// The first pod has a liveness probe that never passes, and the others run out of memory.
const WATCHES: [(&str, &str); 4] = [
    (
        "probe-kill",
        "Running 1 1 44; Running 2 0 85; Running 3 0 127; Running 4 1 170; Running 5 0 211; \
         CLBO 5 0 253; Running 6 89 342; CLBO 6 0 382; Running 7 167 549; CLBO 7 0 589",
    ),
    (
        "crash",
        "CLBO 1 3 10; OOMKilled 2 18 25; CLBO 2 12 36; Running 3 25 49; OOMKilled 3 26 50; \
         CLBO 3 13 62; OOMKilled 4 44 93; CLBO 4 14 107",
    ),
    (
        "crash",
        "OOMKilled 1 12 13; CLBO 1 12 14; OOMKilled 2 14 16; CLBO 2 12 27; OOMKilled 3 29 44; \
         CLBO 3 14 57; Running 4 49 92; OOMKilled 4 50 93; CLBO 4 11 103; OOMKilled 5 89 181",
    ),
    ("crash", "CLBO 1 10 24; OOMKilled 2 20 34; CLBO 2 11 45; OOMKilled 3 30 64; CLBO 3 14 78"),
];

/// Prints the result in docs/accuracy.md.
#[test]
fn real_watches_cut_short_foretell_their_next_restart() {
    let (mut paste, mut truths) = (String::new(), Vec::new());
    for (kind, watch) in WATCHES {
        let rows: Vec<_> =
            watch.split("; ").map(|row| row.split(' ').collect::<Vec<_>>()).collect();
        let number = |cell: &str| cell.parse::<u64>().unwrap();
        for (last, row) in rows.iter().enumerate() {
            let next = rows.iter().find(|later| number(later[1]) > number(row[1]));
            for seen in &rows[..=last] {
                let status = seen[0].replace("CLBO", "CrashLoopBackOff");
                let [ago, age] =
                    [seen[2], seen[3]].map(|cell| human(Span::from_secs(number(cell))));
                paste +=
                    &format!("pod-{} 0/1 {status} {} ({ago} ago) {age}\n", truths.len(), seen[1]);
            }
            truths.push((kind, next.map(|next| (number(next[3]) - number(row[3])) as f64)));
        }
    }
    let (mut hits, mut forecasts) = (0, 0);
    for (pod, (kind, next)) in pods("", &paste).iter().zip(truths) {
        assert!(next.is_some() || kinds(pod)[0] == kind, "{pod}");
        forecasts += usize::from(next.is_some());
        hits += usize::from(next.is_some_and(|next| covers(&pod["next_restart_seconds"], next)));
    }
    println!("{hits} of {forecasts} next restarts in real watches were inside the range");
    assert!(hits * 10 >= forecasts * 9);
}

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
    let text = stdout("explain data/pastes/get-pods.txt", "");
    let names: Vec<_> =
        text.lines().skip(1).map_while(|line| line.split_whitespace().next()).collect();
    let worst_first =
        ["infra/agent-t7dwh", "shop/orders-7d9", "shop/cart-k2p", "shop/search-0", "shop/mail-9zq"];
    assert_eq!(names, worst_first);
    assert!(text.contains("3 other pods show no loop"));
    assert_eq!(pods("data/pastes/get-pods.txt", "").len(), 8);
}

#[test]
fn a_description_gives_exact_runs_and_a_clock_time() {
    let pod = &pods("data/pastes/describe.txt", "")[0];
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

    let later = &pods("data/pastes/describe.txt --now 2024-03-04T09:10:07Z", "")[0];
    assert_eq!(later["ago_seconds"], 240);
    assert!(covers(&later["next_restart_seconds"], 65.0));
    let error = refusal("explain data/pastes/describe.txt --now 2024-03-04T08:10:07Z", "");
    assert!(error.contains("--now") && error.contains("zone"), "{error}");
}

#[test]
fn yaml_and_json_give_probes_exit_codes_and_the_delay() {
    let probed = &pods("data/pastes/pod.yaml", "")[0];
    assert_eq!(kinds(probed), ["probe-kill"]);
    assert_eq!(probed["readings"][0]["wait_seconds"], 80);
    assert_eq!(probed["commands"][0], "kubectl logs search-0 -n shop -c search --previous");
    assert!(probed["notes"].to_string().contains("has no clock"));

    let list = pods("data/pastes/pods.json", "");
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
        let read = crashloop_kube::paste::read(&text);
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
        stdout(&format!("explain data/pastes/get-pods.txt -o json --threads {threads}"), "")
    };
    assert_eq!(on(1), on(5));
    assert_eq!(
        pods("data/pastes/get-pods.txt", "")[3]["readings"],
        pods("", ORDERS)[0]["readings"]
    );
}

#[test]
fn a_wrapped_row_is_reported_and_the_others_are_answered() {
    let paste = format!("cart-0   3/3   Running   19   4\n1m\n{ORDERS}");
    let output = crashloop("explain", &paste);
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 1: not read"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("orders-7d9 is looping"));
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
