//! Hooks, a Job's policies, schedules and metadata.

use crashloop_kernel::{
    Distribution, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy, ProbeKind,
    RestartRule, Span, Workload,
};
use crashloop_kube::manifest::Setting;

use crate::{controller, pod, workload};

#[test]
fn a_hook_takes_as_long_as_it_sleeps() {
    for (hook, seconds, is_timed) in [
        ("sleep: {seconds: 20}", 20, true),
        ("exec: {command: [/bin/sleep, '15']}", 15, true),
        ("exec: {command: [sh, -c, 'echo bye; sleep 1m']}", 60, true),
        ("exec: {command: [sh, -c, 'sleep 5 && nginx -s quit; sleep 9']}", 5, false),
        ("exec: {command: [sh, -c, 'sleep 5 &']}", 0, false),
        ("exec: {command: [sh, -c, 'if x; then sleep 5; fi']}", 0, false),
        ("httpGet: {port: 80}", 0, false),
    ] {
        let manifest = workload(&pod(
            "",
            &format!("lifecycle: {{preStop: {{{hook}}}, postStart: {{{hook}}}}}"),
        ));
        let (app, time) =
            (&manifest.setup.containers[0], Distribution::Fixed(Span::from_secs(seconds)));
        assert_eq!((&app.pre_stop, &app.post_start), (&time, &time), "{hook}");
        assert_eq!(manifest.warnings.len(), if is_timed { 0 } else { 2 }, "{hook}");
    }
}

#[test]
fn a_warning_goes_with_the_setting_that_it_is_about() {
    let hooks = "lifecycle: {preStop: {httpGet: {port: 1}}, postStart: {httpGet: {port: 1}}}";
    let mut manifest = workload(&pod("restartPolicy: Never, restartPolicy: Always", hooks));
    manifest.drop_warnings(Setting::PreStop, Some("other"));
    assert_eq!(manifest.warnings.len(), 3);
    manifest.drop_warnings(Setting::PreStop, Some("app"));
    manifest.drop_warnings(Setting::RestartPolicy, None);
    assert!(matches!(&manifest.warnings[..], [one] if one.message.contains("--post-start")));
}

#[test]
fn a_jobs_policies_are_read() {
    let spec = "completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, \
        podReplacementPolicy: Failed, podFailurePolicy: {rules: [\
        {action: FailJob, onExitCodes: {containerName: app, operator: In, values: [42]}},\
        {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}";
    let manifest = workload(&controller("Job", spec));
    assert_eq!(manifest.warnings, []);
    let Workload::Job(job) = manifest.setup.workload else { panic!() };
    assert_eq!((job.indexed, job.completions), (true, Some(1)));
    assert_eq!((job.backoff_limit_per_index, job.max_failed_indexes), (Some(1), Some(2)));
    assert_eq!(job.pod_replacement_policy, Some(PodReplacementPolicy::Failed));
    let code = PodFailure::ExitCodeIn { container: Some("app".into()), codes: vec![42] };
    let disrupted = PodFailure::Conditions(vec![("DisruptionTarget".into(), true)]);
    let rules = [(PodFailureAction::FailJob, code), (PodFailureAction::Ignore, disrupted)];
    assert_eq!(job.pod_failure_policy, rules.map(|(action, on)| PodFailureRule::new(action, on)));
}

#[test]
fn a_pods_deadline_and_its_restart_of_all_containers_are_read() {
    let rule = "restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [7]}}]";
    let setup = workload(&pod("activeDeadlineSeconds: 60", rule)).setup;
    assert_eq!(setup.active_deadline, Some(Span::from_secs(60)));
    assert_eq!(setup.containers[0].restart_rules, [RestartRule::RestartAllIn(vec![7])]);
}

#[test]
fn labels_annotations_and_lines_are_kept() {
    let manifest = workload(
        "kind: StatefulSet
metadata: {labels: {team: pay}, annotations: {a: 1}}
spec:
  replicas: 4
  template:
    metadata: {labels: {app: db}, annotations: {a: [2]}}
    spec:
      terminationGracePeriodSeconds: 5
      containers:
      - name: db",
    );
    assert_eq!((&*manifest.labels["team"], &*manifest.pod_labels["app"]), ("pay", "db"));
    let annotations: Vec<_> = manifest.annotations.iter().map(|a| (&*a.value, a.line)).collect();
    assert_eq!(annotations, [("1", 2), ("[2]", 6)]);
    assert_eq!((manifest.setup.workload.replicas(), manifest.containers[0].line), (4, 10));
    assert_eq!(manifest.line_of("terminationGracePeriodSeconds"), Some(8));
}

#[test]
fn one_check_is_known_in_two_spellings() {
    for (readiness, same) in
        [("port: web, scheme: HTTP, path: ok", true), ("port: 80, path: /r", false)]
    {
        let manifest = workload(&pod(
            "",
            &format!(
                "ports: [{{name: web, containerPort: 80}}], livenessProbe: {{httpGet: {{path: /ok, port: 80}}}}, \
             readinessProbe: {{httpGet: {{{readiness}}}}}"
            ),
        ));
        let probe = |kind| manifest.containers[0].probe(kind).unwrap();
        assert_eq!(probe(ProbeKind::Liveness).has_same_check(probe(ProbeKind::Readiness)), same);
    }
}

#[test]
fn only_a_loop_with_no_end_is_a_wait() {
    for (script, waits) in [
        ("until pg_isready; do echo waiting; sleep 2; done", true),
        ("while ! nc -z db 5432; do sleep 1; done; exit 0", true),
        ("while [ $i -lt 30 ]; do nc -z db 1 && break; sleep 1; done", false),
        ("until nc -z db 1; do [ $((n+=1)) = 9 ] && exit 1; sleep 1; done", false),
        ("while read line; do echo $line; done; sleep 1", false),
        ("while true; do nc -z db 1 && break; sleep 1; done", true),
        ("n=0; until nc -z db 1; do n=$((n+1)); [ $n = 5 ] && break; sleep 1; done", false),
        ("until nc -z db 1; do [ -f /stop ] && break; sleep 1; done", false),
        ("set -e; until nc -z db 1; do nslookup db; sleep 1; done", false),
        ("for i in 1 2 3; do nc -z db 1 && break; sleep 1; done", false),
        ("timeout 60 sh -c \"until nc -z db 1; do sleep 1; done\"", false),
        ("./migrate", false),
    ] {
        let init = format!("initContainers: [{{name: i, command: [sh, -c, '{script}']}}]");
        assert_eq!(workload(&pod(&init, "")).containers[0].waits, waits, "{script}");
    }
}
