//! `crashloop alert`, as an operator and a CI job use it.

use std::path::Path;

use serde_json::{Value, json};

use crate::run::{Output, piped, run};

const RULES: &str = "--rules rules.yaml";
const MIXED: &str = "--rules rule-file.yaml --trials 100";
const RESTARTS: &str = "kube_pod_container_status_restarts_total";

fn alert(arguments: &str) -> Output {
    run(&format!("alert {arguments}"))
}

fn json(arguments: &str) -> Value {
    let ran = alert(&format!("{arguments} -o json"));
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

#[test]
fn the_sample_rules_against_runs_of_five_seconds() {
    let answer = json(&format!("{RULES} --run 5s --percentile 100"));
    let [waiting, rate, many, hour] = &answer["rules"].as_array().unwrap()[..] else { panic!() };
    assert_eq!((&waiting["name"], &waiting["probability"]), (&json!("WaitingReason"), &json!(1)));
    assert_eq!((&waiting["firings"]["mean"], &waiting["firings"]["p100"]), (&json!(1), &json!(1)));
    let first = |part: &str| waiting["first_firing_seconds"][part].as_f64().unwrap();
    assert!(first("p5") >= 15.0 * 60.0 && first("p100") <= 22.0 * 60.0, "{waiting}");

    for silent in [rate, many] {
        assert_eq!(silent["probability"], 0);
        assert_eq!(silent["first_firing_seconds"], Value::Null);
        assert!(silent["why"].as_str().unwrap().contains("restarts are 5m"), "{silent}");
        assert_eq!(silent["suggestion"]["probability"], 1);
    }
    assert_eq!(hour["probability"], 1);
    assert!(answer["notes"][0].as_str().unwrap().contains(r#"namespace=~"shop|pay""#));
}

#[test]
fn with_no_scenario_the_rules_meet_the_common_failures() {
    let answer = json("rules.yaml rules-workloads.yaml --kubernetes 1.34 --trials 5");
    let count = |key: &str| answer[key].as_array().unwrap().len();
    assert_eq!((count("failures"), count("rules")), (8, 8));
    assert!(answer["assumed"].as_str().unwrap().starts_with("Kubernetes 1.34"));
    // These say too little of a scenario, or need one.
    for flags in ["--exit oom", "-f rules-web.yaml", "--expect fires"] {
        alert(&format!("rules.yaml {flags}")).is_refused(&["--run"]);
    }
}

#[test]
fn the_waiting_reason_misses_runs_of_six_minutes() {
    let answer = json(&format!("{RULES} --run 6m --alert WaitingReason"));
    assert_eq!(answer["rules"].as_array().unwrap().len(), 1);
    assert_eq!(answer["rules"][0]["probability"], 0);
}

#[test]
fn without_a_rule_the_standard_one_is_checked() {
    let (standard, sample) = (json("--run 5s"), json(&format!("{RULES} --run 5s")));
    let (standard, sample) = (&standard["rules"][0], &sample["rules"][0]);
    assert_eq!(standard["name"], "KubePodCrashLooping");
    assert_eq!(standard["first_firing_seconds"], sample["first_firing_seconds"]);
}

#[test]
fn the_suggested_rules_can_be_pasted_and_pass() {
    let ran = alert(&format!("{RULES} --run 6m --trials 100"));
    let (_, pasted) = ran.stdout.split_once("trials:\n").unwrap();
    assert_eq!(pasted.matches("- alert:").count(), 3);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pasted.yaml");
    std::fs::write(&file, pasted).unwrap();
    let again = alert(&format!("--rules {} --run 6m --seed 7 --expect fires", quoted(&file)));
    assert_eq!(again.status, 0, "{}", again.stderr);
}

#[test]
fn a_rule_that_cannot_be_checked_is_never_called_silent() {
    let unchecked = &json(&format!("{MIXED} --run 5s"))["rules"][2];
    assert_eq!(unchecked["verdict"], "not-checked");
    assert_eq!(unchecked.get("probability"), Some(&Value::Null));
    assert!(unchecked["not_checked"].as_str().unwrap().contains("the metric up"));
    assert!(alert(&format!("{MIXED} --run 5s")).stdout.contains("ExporterDown was not checked"));
    assert!(
        alert(&format!("{MIXED} --run 5s -o csv")).stdout.contains("\nExporterDown,not-checked,,")
    );
}

#[test]
fn expectations_set_the_exit_status() {
    for (arguments, status) in [
        ("--run 5s --alert KeepsRestarting --expect fires", 0),
        ("--run 5s --alert KeepsRestarting --expect fires --within 25m", 0),
        ("--run 5s --alert KeepsRestarting --expect fires --within 20m", 1),
        ("--run 5s --alert KeepsRestarting --expect silent --within 20m", 0),
        ("--run 5s --alert KeepsRestarting --expect silent", 1),
        ("--run 5s --alert KeepsRestarting --expect silent --fixed-at 1m", 0),
        ("--run 5s --alert KeepsRestarting --expect fires --compare '--run 30m'", 1),
        ("--run 5s --alert KeepsRestarting --alert OutOfMemory --expect fires", 1),
        ("--run 5s --alert KeepsRestarting --alert OutOfMemory --expect fires --exit oom", 0),
        ("--run 5s --alert ExporterDown --expect silent", 1),
        ("--run 5s --exit oom --expect fires", 1),
        ("--run 150m --alert OutOfMemory --exit oom --expect fires --within 3h", 0),
        // The fix comes early enough for about half of the pods.
        ("--run 5s --alert KeepsRestarting --fixed-at 0s..12m --expect fires", 1),
        ("--run 5s --alert KeepsRestarting --fixed-at 0s..12m --expect fires --confidence 0.3", 0),
        ("--sweep 1s..5m --alert KeepsRestarting --expect fires", 0),
        ("--sweep 1s..30m --alert KeepsRestarting --expect fires", 1),
    ] {
        let ran = alert(&format!("{MIXED} {arguments}"));
        assert_eq!(ran.status, status, "{arguments}\n{}{}", ran.stdout, ran.stderr);
        assert_eq!(ran.stderr.contains("failed: "), status == 1, "{arguments}");
    }
    let failed = json(&format!("{MIXED} --run 5s --expect fires"));
    assert_eq!(failed["expectation"]["met"], false);
}

#[test]
fn a_fix_gives_the_time_to_clear() {
    let rule = &json("--run 5s --fixed-at 30m --trials 200")["rules"][0];
    // The wait in progress ends within 331 s, and the window remembers it for 5 minutes more.
    let after = |part: &str| rule["clear_after_fix_seconds"][part].as_f64().unwrap();
    assert!(after("p5") >= 270.0 && after("p95") <= 331.0 + 330.0, "{rule}");
    assert_eq!(rule["clear_probability"], 1);
}

#[test]
fn the_monitoring_flags_reach_the_evaluation() {
    let chance = |flags: &str| {
        let expr = format!("--expr 'increase({RESTARTS}[1m]) > 0' --run 5s --trials 50");
        json(&format!("{expr} {flags}"))["rules"][0]["probability"].clone()
    };
    assert_eq!(chance(""), 1);
    assert_eq!(chance("--scrape 1m"), 0);
    assert_eq!(chance("--for 10m"), 0);
    assert_eq!(chance("--until 20s --scrape 20s --evaluate 20s"), 0);
    assert_eq!(chance("--prometheus 2.41 --keep-firing-for 1m"), Value::Null);
}

#[test]
fn a_sweep_lists_bands_and_run_times() {
    let sweep = "--sweep 1s..15m --trials 30";
    let rule = &json(sweep)["rules"][0];
    let (bands, runs) = (rule["bands"].as_array().unwrap(), rule["runs"].as_array().unwrap());
    assert_eq!((&bands[0]["from_seconds"], &bands[0]["verdict"]), (&json!(1), &json!("fires")));
    let last = bands.last().unwrap();
    assert_eq!((&last["to_seconds"], &last["verdict"]), (&json!(900), &json!("silent")));
    assert_eq!(alert(&format!("{sweep} -o csv")).stdout.lines().count(), runs.len() + 1);
    assert!(alert(sweep).stdout.starts_with("KubePodCrashLooping misses runs of "));

    let init = "-f init-and-sidecar.yaml --sweep migrate=1s..1m --trials 10";
    assert!(alert(init).stdout.starts_with("KubePodCrashLooping misses runs of 1s to 1m."));
}

#[test]
fn threads_change_no_byte() {
    for question in ["--run 1s..3m --trials 300", "--sweep 3m..5m --trials 20"] {
        let on = |threads| alert(&format!("{RULES} {question} --threads {threads} -o json")).stdout;
        assert!(on(1).contains("RestartRate") && on(1) == on(3));
    }
}

#[test]
fn charts_and_tests_are_written_and_other_files_are_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let read = |name: &str| std::fs::read_to_string(at(name)).unwrap();
    let run = |flags: &str| alert(&format!("{RULES} --trials 10 {flags}")).status;

    assert_eq!(run(&format!("--sweep 1m..9m --out {}", quoted(&at("sweep.svg")))), 0);
    assert!(read("sweep.svg").contains("Length of each run"));
    let (chart, test) = (quoted(&at("run.svg")), quoted(&at("t.yaml")));
    let both = format!("--run 5s --out {chart} --emit-promtool {test}");
    assert_eq!([run(&both), run(&both)], [0, 0]);
    assert!(read("run.svg").contains("RestartsThisHour"));
    assert!(read("t.yaml").contains("rule_files:\n- t.rules.yaml\n"));
    assert_eq!(read("t.rules.yaml").matches("- alert:").count(), 4);

    std::fs::write(at("t.rules.yaml"), "mine").unwrap();
    std::fs::remove_file(at("run.svg")).unwrap();
    assert_eq!((run(&both), read("t.rules.yaml")), (2, "mine".to_owned()));
    assert!(!at("run.svg").exists());

    let own = format!("- {{alert: A, expr: {RESTARTS} > 0}}");
    std::fs::write(at("own.yaml"), &own).unwrap();
    let onto_itself = format!("--run 5s --rules {0} --emit-promtool {0}", quoted(&at("own.yaml")));
    assert_eq!((alert(&onto_itself).status, read("own.yaml")), (2, own));
}

#[test]
fn bad_input_exits_2_and_names_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let broken = folder.path().join("broken.yaml");
    let text = "groups:\n- name: g\n  rules:\n  - alert: A\n    expr: up = 0\n";
    std::fs::write(&broken, text).unwrap();
    let emit = format!("--emit-promtool {}", quoted(&folder.path().join("t.yaml")));
    for (arguments, words) in [
        (format!("--rules {}", quoted(&broken)), "broken.yaml: line 5: A: line 1, column 4"),
        ("--expr 'rate(x[5m]) > > 0'".into(), "--expr: line 1, column 15"),
        (format!("--expr '{}x'", "(".repeat(20_000)), "nest more than"),
        ("--rules job.yaml".into(), "no alerting rule"),
        ("--rules missing.yaml".into(), "missing.yaml"),
        (format!("{RULES} --alert RestartRat"), "did you mean \"RestartRate\""),
        (format!("{RULES} --expr up"), "--expr"),
        (format!("{RULES} --for 5m"), "--for"),
        ("--prometheus 1.8".into(), "--prometheus"),
        ("--scrape 0".into(), "--scrape"),
        ("--evaluate 1ms".into(), "--evaluate"),
        ("--within 5m".into(), "--expect"),
        ("--expect fires --within 3h --until 1h".into(), "--within"),
        ("--expect fires --confidence 95".into(), "--confidence"),
        ("--sweep 0s..1m".into(), "--sweep"),
        (format!("--sweep 1s..1m {emit}"), "--emit-promtool"),
        (format!("--expr up {emit}"), "no rule can be checked"),
        ("--label app".into(), "--label"),
        ("rules.yaml --expr up".into(), "--expr"),
        ("--out chart.gif".into(), "--out"),
    ] {
        let ran = alert(&format!("--run 5s {arguments}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""), "{words}");
        assert!(ran.stderr.contains(words), "{words}: {}", ran.stderr);
    }
}

#[test]
fn a_rule_s_name_stays_text() {
    let named = format!("--expr '{RESTARTS} > 0' --alert '=1+1\u{1b}[2J' --run 5s --trials 5");
    for format in ["text", "markdown", "csv", "json"] {
        let ran = alert(&format!("{named} -o {format}"));
        assert!(ran.stdout.contains("=1+1") && !ran.stdout.contains('\u{1b}'), "{}", ran.stdout);
    }
    assert!(alert(&format!("{named} -o csv")).stdout.contains("\n'=1+1"));
}

#[test]
fn a_rule_that_is_for_another_workload_or_always_fires_does_not_pass() {
    for (expr, flags, status, words) in [
        (r#"increase(@{container!="web"}[15m]) > 0"#, "", 1, "whose container is web"),
        (r#"increase(@{namespace="pay"}[15m]) > 0"#, "", 1, "whose namespace is shop"),
        (r#"increase(@{namespace="shop"}[15m]) > 0"#, "", 0, "As expected"),
        (r#"increase(@{app="web"}[15m]) > 0"#, "", 1, "fires only if your scrape adds"),
        (r#"increase(@{app="web"}[15m]) > 0"#, "--label app=web", 0, "As expected"),
        ("@ > 0 and on (pod) kube_pod_labels", "--allowlist", 0, "As expected"),
        ("kube_deployment_status_replicas == 5", "--rollout --readiness default", 0, "update"),
        (r#"increase(@{app="web"}[15m]) > 0"#, "--strict-labels", 1, "has no app label"),
        ("@ >= 0", "", 1, "failed: YourRule fires for a healthy pod too"),
        ("@ >= 0", "--sweep 1s..2s", 1, "failed: YourRule fires for a healthy pod too"),
        ("count(@ > 0) == 4", "", 0, "all 4 pods"),
        ("count(@ > 0) == 4", "--replicas 3", 1, "all 3 pods"),
        ("@ == 5", "--group-wait 1m", 0, "Alertmanager notifies someone"),
        ("@ == 5", "--group-wait 5m", 1, "clears before anyone is told"),
    ] {
        let expr = expr.replace('@', RESTARTS);
        let ran = alert(&format!(
            "-f rules-web.yaml --run 5s --trials 20 --expect fires --expr '{expr}' {flags}"
        ));
        assert_eq!(ran.status, status, "{ran:?}");
        assert!(format!("{}{}", ran.stdout, ran.stderr).contains(words), "{words}: {ran:?}");
    }
    alert("-f job.yaml --run 5s --replicas 2").is_refused(&["--replicas", "Job"]);
}

#[test]
fn the_usual_rules_about_workloads_are_checked() {
    let verdicts = |scenario: &str| {
        let answer = json(&format!("--rules rules-workloads.yaml --trials 20 {scenario}"));
        Value::from_iter(
            answer["rules"].as_array().unwrap().iter().map(|rule| rule["verdict"].clone()),
        )
    };
    assert_eq!(
        verdicts("-f rules-web.yaml --fails pull"),
        json!(["fires", "fires", "silent", "fires"])
    );
    assert_eq!(verdicts("-f job.yaml --run 5s"), json!(["silent", "silent", "fires", "silent"]));
    assert_eq!(verdicts("--fails pull"), json!(["fires", "fires", "silent", "fires"]));
}

#[test]
fn an_object_that_would_not_load_costs_only_its_own_rules() {
    let object = |name: &str, more: &str| {
        let rule = format!("{{alert: {name}, expr: '{RESTARTS} > 3'}}");
        format!(
            "---\nkind: PrometheusRule\nspec: {{groups: [{{name: g, rules: [{rule}, {more}]}}]}}\n"
        )
    };
    for fault in [
        r#"{alert: Logs, expr: 'count_over_time({a="b"} |= "c" [5m])'}"#,
        "{record: r, expr: 'sum('}",
        "{alert: Typo, expr: up, For: 5m}",
    ] {
        let text = object("Good", "") + &object("Beside", fault);
        let status = |pick: &str| {
            piped(&text, &format!("alert --rules - --run 5s --trials 5 --expect fires {pick}"))
                .status
        };
        assert_eq!(["--alert Good", "--alert Beside", ""].map(status), [0, 1, 1], "{fault}");
        let said = piped(&text, "alert --rules - --run 5s --trials 5").answer();
        assert!(said.contains("Good fires") && said.contains("would not load"), "{said}");
    }
}

#[test]
fn rules_about_other_things_take_one_line_and_too_many_are_refused() {
    let others = |count| (0..count).map(|n| format!("- {{alert: A{n}, expr: node_load{n} > 1}}\n"));
    let text =
        format!("- {{alert: Ours, expr: {RESTARTS} > 3}}\n{}", String::from_iter(others(150)));
    let said = piped(text, "alert --rules - --run 5s --trials 5").answer();
    assert!(
        said.lines().count() == 3 && said.contains("150 rules are about other things"),
        "{said}"
    );
    piped(String::from_iter(others(50_001)), "alert --rules - --run 5s").is_refused(&["50,000"]);
}
