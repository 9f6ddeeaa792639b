//! Manifests that a review could pass, or fail, for the wrong reason.

use serde_json::Value;

use crate::run::{piped, root, run};
use crate::{
    NONE, changed, cron_job, deployment, each, fault, is_found_and_cured, job, probe, review,
    rules, share, shown_as_json, workload,
};

fn survives(manifest: &str, flags: &str) -> Value {
    review(manifest, flags)["workloads"][0]["survives_outage_seconds"].take()
}

#[test]
fn what_is_broken_or_lost_does_not_pass() {
    let beside_a_good_one = |text: String| format!("{}\n---\n{text}", deployment(""));
    let lost_to_a_service = fault("deploy") + "apiVersion: v1\nkind: Service\nspec: {ports: []}\n";
    for manifests in [
        fault("no-separator"),
        fault("dup-probe"),
        fault("one-misspelt"),
        cron_job("schedule: '0 0 * * 7'", ""),
        beside_a_good_one(lost_to_a_service),
        beside_a_good_one("kind: Job\nspec: [".to_owned()),
        beside_a_good_one(fault("hook-job").replace("Never", "Always")),
    ] {
        let output = piped(&manifests, "check - -o json");
        let review: Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(each(&review["findings"], "rule"), ["not-checked"], "{manifests}");
        assert_eq!(output.status, 1);
    }
    assert_eq!(piped(fault("one-misspelt"), "check - --ignore not-checked").status, 0);
}

#[test]
fn a_base_is_not_passed_under_a_patch() {
    let folder = root().join("data/faults/kustomize");
    let output = run(&format!("check {folder:?} --start-time 45s"));
    assert_eq!(output.status, 1);
    assert!(output.stdout.contains("changes livenessProbe") && !output.stdout.contains("any time"));
}

#[test]
fn a_start_must_meet_the_progress_deadline() {
    assert_eq!(rules(&fault("deploy"), "--start-time 9m"), NONE);
    for (name, flags) in [("deploy", "--start-time 15m"), ("init-slow", "")] {
        let finding = is_found_and_cured("start-outlasts-deadline", flags, &fault(name));
        assert_eq!(finding["fix"], "progressDeadlineSeconds: 960\n");
        assert_eq!(share(&finding, &fault(name)), 1.0);
    }
    assert_eq!(rules(&fault("init-slow"), "--start-time web/wait=1m"), NONE);
}

#[test]
fn all_completions_must_fit_the_deadline() {
    let ten = fault("job-completions");
    assert_eq!(rules(&ten, "--run-time 50s"), NONE);
    let finding = is_found_and_cured("job-never-finishes", "--run-time 5m", &ten);
    assert_eq!(share(&finding, &ten), 1.0);
}

#[test]
fn only_a_loop_with_no_way_out_waits_out_an_outage() {
    is_found_and_cured("job-gives-up", "--outage 5m", &fault("job-waits"));
    let waits = fault("wait-loop-job");
    assert_eq!(rules(&waits, "--outage 8m"), NONE);
    assert_eq!(share(&is_found_and_cured("job-gives-up", "--outage 11m", &waits), &waits), 1.0);
}

#[test]
fn hooks_and_a_pods_deadline_do_not_lengthen_what_a_job_survives() {
    // The second start, which waits for the hook, is the last before the limit of two restarts.
    let hooked = fault("job-poststart");
    assert_eq!(survives(&hooked, "--run-time 2m"), 30);
    let finding = is_found_and_cured("job-gives-up", "--outage 55s --run-time 2m", &hooked);
    assert_eq!(share(&finding, &hooked), 1.0);

    // Six pods of 5 minutes, and the seventh's fifth restart at 150 s.
    let limited = fault("job-pod-deadline");
    let survives = survives(&limited, "--kubernetes 1.34").as_u64().unwrap();
    assert!((1800..=1800 + 150 + 30).contains(&survives), "{survives}");
    let finding = &review(&limited, "--outage 35m --kubernetes 1.34")["findings"][0];
    assert_eq!(share(finding, &limited), 1.0);
}

#[test]
fn a_pod_that_the_end_of_an_outage_splits_holds_the_next_one_back() {
    let two = job("activeDeadlineSeconds: 126").replace("}],", "}, {name: b, image: b}],");
    assert_eq!(rules(&two, "--outage 38s --run-time 39s"), ["job-gives-up"]);
}

#[test]
fn a_start_that_misses_a_tick_only_at_some_phases_is_found() {
    let readiness = probe("readiness", [0, 19, 7, 1]);
    let web = workload("Deployment", "progressDeadlineSeconds: 35", "", &readiness);
    let finding = is_found_and_cured("start-outlasts-deadline", "--start-time 20s", &web);
    assert!(share(&finding, &web) > 0.0);
}

#[test]
fn an_attempt_that_takes_time_to_fail_reaches_further() {
    // Starts at 0, then 60 s, 60 + 10 s and 60 + 20 s after the last.
    assert_eq!(survives(&fault("patient-job"), "--fail-time 1m"), 210);
    assert_eq!(rules(&fault("patient-job"), "--outage 3m --fail-time 1m"), NONE);
    let finding = is_found_and_cured("job-gives-up", "--outage 3m", &fault("patient-job"));
    assert!(finding["message"].to_string().contains("--fail-time"));
}

#[test]
fn a_job_that_restarts_in_place_is_told_why_it_survives_less_than_it_lasts() {
    let finding = is_found_and_cured("job-gives-up", "--outage 5m", &fault("on-failure-job"));
    let message = finding["message"].to_string();
    assert!(["2m30s", "stopped as it starts", "5m10s"].iter().all(|it| message.contains(it)));
}

#[test]
fn a_startup_probe_that_asks_less_promises_nothing() {
    let web = fault("startup-tcp");
    assert_eq!(review(&web, "")["workloads"][0]["containers"][0]["tolerated_start_seconds"], 20);
    let finding = is_found_and_cured("slow-start-killed", "--start-time 2m", &web);
    assert_eq!(finding["fix"], "livenessProbe:\n  initialDelaySeconds: 101\n");
    assert_eq!(share(&finding, &web), 1.0);
}

#[test]
fn a_probe_for_the_process_kills_no_start_and_finds_no_hang() {
    let review = review(&fault("process-probe"), "--start-time 2m");
    let container = &review["workloads"][0]["containers"][0];
    assert!(review["findings"][0].is_null() && container["hang_detected_seconds"].is_null());
    let asks_the_app =
        fault("process-probe").replace("[pgrep, -f, broker]", "[sh, -c, 'pgrep a && curl b']");
    assert_eq!(rules(&asks_the_app, "--start-time 2m"), ["slow-start-killed"]);
}

#[test]
fn another_containers_hook_spares_only_the_first_start() {
    let web = fault("proxy-poststart");
    let first = piped(&web, "when 1 -f - --healthy-after web=45s --trials 300 -o json").json();
    assert!(first["probability"] == 0.0 && first["startup_probes"].is_null(), "{first}");
    let finding = is_found_and_cured("restart-killed", "--start-time 45s", &web);
    assert_eq!(share(&finding, &web), 1.0);
    assert_eq!(rules(&web, "--start-time 2m"), ["slow-start-killed"]);
}

#[test]
fn a_notes_share_is_the_answers() {
    let answer = run(
        "when 1 --liveness default --healthy-after 21s --first-start 1s..11s --trials 700 -o json",
    )
    .json();
    let percent = format!("in {:.0}% of pods", 100.0 * answer["probability"].as_f64().unwrap());
    assert!(answer["notes"].to_string().contains(&percent), "{answer}");
}

#[test]
fn a_probe_or_a_hook_that_cannot_work_is_an_error() {
    let web = fault("missing-port");
    let finding = is_found_and_cured("probe-cannot-run", "", &web);
    assert_eq!(shown_as_json(&finding, &web)["probability"], 0.0);
    assert_eq!(rules(&changed(&web, "--start-time 2m").unwrap(), "--start-time 2m"), NONE);
    let portless = deployment("livenessProbe: {tcpSocket: {port: http}}");
    assert_eq!(each(&review(&portless, "--start-time 1h")["findings"], "fix"), [""]);

    let finding = &review(&fault("poststart-fails"), "")["findings"][0];
    assert_eq!(finding["rule"], "post-start-fails");
    assert_eq!(share(finding, &fault("poststart-fails")), 1.0);
}

#[test]
fn a_long_timeout_is_left_alone_unless_asked_and_is_never_cut() {
    assert_eq!(rules(&fault("long-timeout"), ""), NONE);
    let flags = "--enable probe-timeout-over-period";
    assert_eq!(rules(&deployment(&probe("liveness", [0, 10, 12, 3])), flags), NONE);
    let finding = is_found_and_cured("probe-timeout-over-period", flags, &fault("long-timeout"));
    assert_eq!(finding["fix"], "livenessProbe:\n  periodSeconds: 30\n");
}

#[test]
fn objects_with_no_template_are_named_with_the_way_to_their_pods() {
    let objects = fault("operator-objects");
    piped(&objects, "check -").is_refused(&[
        "HelmRelease",
        "helm template",
        "Prometheus",
        "kubectl",
    ]);
    let monitor = "{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor}";
    let all = [&*objects, &objects, monitor, &deployment("")].join("\n---\n");
    let text = piped(all, "check -").answer();
    assert!(text.contains("Did not look into 4 files or objects"), "{text}");
    assert_eq!(text.matches("and 1 more: ").count(), 2, "{text}");
}
