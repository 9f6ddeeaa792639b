use crate::read;
use crashloop_kernel::{
    Distribution, Exit, Probe, RestartPolicy, RestartRule, Role, Span, Workload,
};

use crate::{controller, pod, sample, workload};

const fn secs(secs: u64) -> Span {
    Span::from_secs(secs)
}

#[test]
fn the_samples_are_read() {
    let demo = workload(&sample("crash-demo.yaml"));
    let app = &demo.setup.containers[0];
    assert_eq!((&app.run, app.exit), (&Distribution::Fixed(secs(5)), Exit::Code(1)));
    assert_eq!((demo.scripted, demo.warnings), (vec!["app".to_owned()], vec![]));

    let orders = workload(&sample("slow-start.yaml"));
    assert_eq!((&*orders.name, orders.namespace.as_deref()), ("orders", Some("shop")));
    assert_eq!((&*orders.kind, orders.line, orders.warnings), ("Deployment", Some(8), vec![]));
    let web = &orders.setup.containers[0];
    assert_eq!(web.readiness, Some(Probe::default()));
    assert_eq!(web.liveness.unwrap().initial_delay, secs(10));

    let cart = workload(&sample("init-and-sidecar.yaml"));
    let roles: Vec<_> = cart.setup.containers.iter().map(|container| container.role).collect();
    assert_eq!(roles, [Role::Sidecar, Role::Init, Role::App, Role::App]);
    assert!(cart.scripted.is_empty() && cart.setup.validate().is_ok());

    let job = workload(&sample("job.yaml")).setup;
    assert_eq!((job.workload.kind(), job.restart_policy), ("Job", RestartPolicy::Never));
}

#[test]
fn lists_are_unpacked_and_other_kinds_passed_over() {
    let bare = r#"{"metadata": {"name": "p"}, "spec": {"containers": [{"name": "app"}]}}"#;
    let kinds = |text: &str| read(text).unwrap().into_iter().map(|m| m.kind).collect::<Vec<_>>();
    assert_eq!(kinds(&format!(r#"{{"kind": "PodList", "items": [{bare}, {bare}]}}"#)), ["Pod"; 2]);
    let items = ["ReplicationController", "Service", "StatefulSet", "DaemonSet", "PodTemplate"];
    let items = items.map(|kind| controller(kind, "")).join(", ");
    for text in [format!("Pulled: chart\n---\nkind: List\nitems: [{items}]"), format!("[{items}]")]
    {
        assert_eq!(kinds(&text), ["ReplicationController", "StatefulSet", "DaemonSet"]);
    }
    let volcano = "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nspec: {tasks: []}";
    for text in ["", "# Source: x\n---\n", "kind: List\nitems: []", volcano, &sample("rules.yaml")]
    {
        assert_eq!(read(text), Ok(vec![]), "{text}");
    }
}

#[test]
fn a_dump_of_thousands_of_pods_is_read() {
    let env = "      - name: A\n        value: b\n".repeat(40);
    let item = format!("- kind: Pod\n  spec:\n    containers:\n    - name: app\n      env:\n{env}");
    let all = read(&format!("kind: List\nitems:\n{}", item.repeat(2000))).unwrap();
    assert_eq!((all.len(), all[1999].line), (2000, Some(3 + 1999 * 85)));
}

#[test]
fn zero_in_a_probe_means_the_default() {
    let zeros = "periodSeconds: 0, timeoutSeconds: 0, failureThreshold: 0, successThreshold: 0";
    let set = "initialDelaySeconds: 1, periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 4, \
        terminationGracePeriodSeconds: 5";
    let probes = format!(
        "livenessProbe: {{grpc: {{port: 1}}, {zeros}}}, startupProbe: {{exec: {{command: [x]}}, {set}}}"
    );
    let app = &workload(&pod("", &probes)).setup.containers[0];
    assert_eq!(app.liveness, Some(Probe::default()));
    let Probe { initial_delay, period, timeout, failure_threshold, grace, .. } =
        app.startup.unwrap();
    assert_eq!([initial_delay, period, timeout, grace.unwrap()], [1, 2, 3, 5].map(secs));
    assert_eq!(failure_threshold, 4);
}

#[test]
fn controllers_keep_their_limits() {
    let spec = "backoffLimit: 0, activeDeadlineSeconds: 90, parallelism: 2, completions: 5";
    let cron = format!(
        "{{kind: CronJob, spec: {{schedule: '@daily', jobTemplate: {}}}}}",
        controller("Job", spec)
    );
    let job = workload(&cron).setup.workload.job().cloned().unwrap();
    assert_eq!((job.backoff_limit, job.active_deadline), (0, Some(secs(90))));
    assert_eq!((job.parallelism, job.completions), (2, Some(5)));

    let indexed = workload(&controller("Job", "backoffLimitPerIndex: 1")).setup.workload;
    assert!(matches!(indexed, Workload::Job(job) if job.backoff_limit == 2_147_483_647));

    let spec = "replicas: 4, minReadySeconds: 7, progressDeadlineSeconds: 60";
    let Workload::Deployment(it) = workload(&controller("Deployment", spec)).setup.workload else {
        panic!()
    };
    assert_eq!((it.replicas, it.min_ready, it.progress_deadline), (4, secs(7), secs(60)));
}

#[test]
fn restart_rules_are_read() {
    let rules = "restartPolicy: Never, restartPolicyRules: [\
        {action: Restart, exitCodes: {operator: In, values: [42]}},\
        {action: Restart, exitCodes: {operator: NotIn, values: [0, 1]}}]";
    let app = &workload(&pod("", rules)).setup.containers[0];
    assert_eq!(app.restart_policy, Some(RestartPolicy::Never));
    assert_eq!(app.restart_rules, [RestartRule::In(vec![42]), RestartRule::NotIn(vec![0, 1])]);
}

#[test]
fn the_first_matching_toleration_counts() {
    let taint = "key: node.kubernetes.io/unreachable, effect: NoExecute";
    for (tolerations, expected) in [
        ("{key: gpu, operator: Exists}".to_owned(), secs(300)),
        ("{operator: Exists, effect: NoSchedule}".to_owned(), secs(300)),
        ("{operator: Exists}".to_owned(), Span::FOREVER),
        (format!("{{{taint}, tolerationSeconds: 20}}, {{operator: Exists}}"), secs(20)),
        (format!("{{{taint}, operator: Exists, tolerationSeconds: -1}}"), Span::ZERO),
        (format!("{{{taint}, value: x, tolerationSeconds: 20}}"), Span::ZERO),
    ] {
        let setup = workload(&pod(&format!("tolerations: [{tolerations}]"), "")).setup;
        assert_eq!(setup.unreachable_toleration, expected, "{tolerations}");
    }
}

#[test]
fn what_is_not_modelled_gets_one_warning() {
    let cron = |spec| {
        format!(
            "{{kind: CronJob, spec: {{schedule: '@daily', {spec}, jobTemplate: {}}}}}",
            controller("Job", "")
        )
    };
    for (text, words) in [
        (pod("", "lifecycle: {postStart: {exec: {command: [x]}}}"), "postStart"),
        (pod("", "livenessProbe: {tcpSocket: {port: http}}"), "no port named \"http\""),
        (pod("", "livenessProbe: {tcpSocket: {port: 1}, enabled: false}"), "\"enabled\""),
        (pod("readinessGates: [{conditionType: x}]", ""), "readinessGates"),
        (pod("schedulingGates: [{name: x}]", ""), "schedulingGates"),
        (pod("terminationGracePeriodSeconds: -5", ""), "takes that as 1"),
        (pod("restartPolicy: Never, restartPolicy: Always", ""), "the last one counts"),
        (pod("restartPolicy: Never, <<: {restartPolicy: Always}", ""), "move the <<"),
        (
            pod("", "").replace("Pod,", "Pod, metadata: {ownerReferences: [{kind: Job}]},"),
            "its Job",
        ),
        (controller("Deployment", "paused: true"), "paused"),
        (controller("StatefulSet", "replicas: 0"), "replicas is 0"),
        (controller("Job", "suspend: true"), "suspend"),
        (controller("Job", "managedBy: kueue.x-k8s.io/multikueue"), "managedBy"),
        (cron("suspend: true"), "suspend"),
    ] {
        let warnings = workload(&text).warnings;
        assert!(
            matches!(&warnings[..], [one] if one.message.contains(words)),
            "{text}: {warnings:?}"
        );
    }
}

#[test]
fn what_changes_nothing_gets_no_warning() {
    let resize = "resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]";
    for text in [
        pod("readinessGates: [], ephemeralContainers: [], futureField: 1", resize),
        pod("", "lifecycle: {}, livenessProbe: null, imagePullPolicy: IfNotPresent"),
        pod("", "imagePullPolicy: Always"),
        pod("", "").replace("a:1", "a:latest"),
        pod("activeDeadlineSeconds: 60", "lifecycle: {preStop: {sleep: {seconds: 5}}}"),
        controller("Job", "suspend: false, completionMode: Indexed, ttlSecondsAfterFinished: 1"),
        controller("Job", "podReplacementPolicy: TerminatingOrFailed"),
    ] {
        assert_eq!(workload(&text).warnings, [], "{text}");
    }
}
