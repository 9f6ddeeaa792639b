//! Prometheus rule files.
#![cfg(test)]

use crashloop_alert::rule_file::read;
use crashloop_kernel::Span;
use crashloop_kube::ErrorKind;

const SAMPLE: &str = include_str!("../../../data/samples/rules.yaml");
const RULE: &str = "- alert: A\n  expr: up == 0\n  for: 5m\n";

fn indented(text: &str, by: usize) -> String {
    text.lines().map(|line| format!("{:by$}{line}\n", "")).collect()
}

fn in_group(rules: &str) -> String {
    format!("groups:\n- name: g\n  rules:\n{}", indented(rules, 2))
}

#[test]
fn a_prometheus_rule_object_gives_its_alerts_in_order() {
    let alerts = read(SAMPLE).unwrap().alerts;
    let read: Vec<_> = alerts.iter().map(|a| (&*a.name, a.hold.as_secs(), a.line)).collect();
    let written = [
        ("WaitingReason", 900, 9),
        ("RestartRate", 900, 12),
        ("ManyRestarts", 120, 15),
        ("RestartsThisHour", 0, 18),
    ];
    assert_eq!(read, written);
    assert_eq!(alerts[2].expr, "increase(kube_pod_container_status_restarts_total[1m]) > 3");
}

#[test]
fn every_wrapping_gives_the_same_rule() {
    let file = in_group(RULE);
    let object = format!("kind: PrometheusRule\nspec:\n{}", indented(&file, 2));
    for text in [
        RULE.to_owned(),
        format!("rules:\n{RULE}"),
        file.replace("groups:\n", ""),
        format!(
            "kind: Service\nspec: {{}}\n---\n{object}---\nkind: Role\nrules: [{{verbs: [get]}}]"
        ),
        format!("kind: List\nitems:\n-\n{}", indented(&object, 2)),
        format!("kind: ConfigMap\ndata:\n  notes: '{{'\n  a.yml: |\n{}", indented(&file, 4)),
        format!("{file}  - record: r\n    expr: sum(up)\n"),
        r#"{"groups":[{"name":"g","rules":[{"alert":"A","expr":"up == 0","for":"5m"}]}]}"#.into(),
        file,
    ] {
        let alerts = read(&text).unwrap().alerts;
        let [alert] = &alerts[..] else { panic!("{text}") };
        assert_eq!((&*alert.name, &*alert.expr, alert.hold.as_secs()), ("A", "up == 0", 300));
        assert!(text.lines().nth(alert.line - 1).unwrap().contains("up == 0"), "{text}");
    }
}

#[test]
fn a_group_s_settings_reach_its_own_rules_only() {
    let file = read(
        "groups:
- name: slow
  interval: 1m30s
  query_offset: 500ms
  limit: 10
  labels: {team: a, severity: low}
  rules:
  - {alert: A, expr: up, for: 0, keep_firing_for: 1h, labels: {severity: page}}
- name: plain
  interval: 0s
  rules:
  - {alert: B, expr: 1}
",
    )
    .unwrap();
    let [a, b] = &file.alerts[..] else { panic!("{file:?}") };
    assert_eq!((a.interval, a.query_offset), (Some(Span::from_secs(90)), Span::from_millis(500)));
    assert_eq!((a.hold, a.keep_firing_for), (Span::ZERO, Span::from_secs(3600)));
    assert_eq!(a.labels, [("severity", "page"), ("team", "a")].map(|(k, v)| (k.into(), v.into())));
    assert_eq!((b.interval, b.query_offset, b.labels.len()), (None, Span::ZERO, 0));
    assert_eq!((a.limit, b.limit), (10, 0));
}

#[test]
fn what_prometheus_would_refuse_names_its_line_and_fix() {
    for (rules, line, words) in [
        ("- alert: A\n  expr: up\n  For: 5m", 6, "write for"),
        ("- alert: A\n  expr: up\n  keepFiringFor: 5m", 6, "write keep_firing_for"),
        ("- alert: A\n  expr: up\n  severity: page", 6, "indentation"),
        ("- alert: A\n  expr: up\n  for: 300", 6, "like 90s"),
        ("- alert: A\n  expr: up\n  for: 1.5h", 6, "like 90s"),
        ("- alert: A\n  expr: up\n  for: 30s5m", 6, "like 90s"),
        ("- alert: A\n  expr: up\n  for: 5m30", 6, "like 90s"),
        ("- alert: A\n  expr: up\n  alert: B\n  expr: up", 6, "comes twice"),
        ("- alert: A\n  for: 5m", 4, "no expr"),
        ("- expr: up", 4, "alert and record"),
        ("- alert: A\n  expr: {job=a}", 5, "in quotes"),
        ("- alert: A\n  expr: up\n  labels: [a]", 6, "name: value"),
        ("  alert: A", 4, "not a list"),
        ("- up == 0", 4, "a rule has fields"),
    ] {
        let error = read(&in_group(rules)).unwrap_err();
        assert_eq!((error.kind, error.line), (ErrorKind::Invalid, Some(line)), "{error}");
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn a_file_without_alerts_is_refused() {
    let manifest = include_str!("../../../data/samples/crash-demo.yaml");
    for text in ["", "groups: []", "words", manifest, &in_group("- {record: r, expr: up}")] {
        assert_eq!(read(text).unwrap_err().kind, ErrorKind::Missing, "{text}");
    }
}

#[test]
fn rules_under_another_kind_are_not_passed_over_in_silence() {
    let other = SAMPLE.replace("kind: PrometheusRule", "kind: AlertRule");
    let error = read(&other).unwrap_err();
    assert!(error.line == Some(2) && error.message.contains("kind is \"AlertRule\""), "{error}");
    let both = read(&format!("{other}---\n{SAMPLE}")).unwrap();
    assert_eq!((both.alerts.len(), both.refused[0].alerts.len()), (4, 4));
}

#[test]
fn a_vm_rule_is_read_with_its_own_fields() {
    let file = read(
        "kind: VMRule
spec:
  groups:
  - {name: a, concurrency: 2, rules: [{alert: A, expr: up, debug: true}]}
  - {name: b, type: vlogs, rules: [{alert: B, expr: 'error | stats count()'}]}",
    )
    .unwrap();
    assert_eq!((file.alerts.len(), file.alerts[0].is_metricsql, file.warnings.len()), (1, true, 1));
}

#[test]
fn grafana_s_alerts_are_passed_over() {
    let grafana = "apiVersion: 1\ngroups:\n- {orgId: 1, name: g, folder: f, rules: []}\n";
    let map = format!("kind: ConfigMap\ndata:\n  a.yaml: |\n{}", indented(grafana, 4));
    for other in [grafana, &map] {
        let file = read(&format!("{other}---\n{SAMPLE}")).unwrap();
        assert_eq!((file.alerts.len(), file.refused.len()), (4, 0));
    }
}

#[test]
fn a_fault_costs_only_the_object_that_has_it() {
    let broken = in_group(&format!("{RULE}- {{alert: B, expr: up, For: 5m}}"));
    let file = read(&format!("{broken}---\n{SAMPLE}")).unwrap();
    let [refused] = &file.refused[..] else { panic!("{file:?}") };
    let names: Vec<_> = refused.alerts.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!((names, refused.error.line), (vec!["A", "B"], Some(7)));
    assert_eq!((file.alerts.len(), file.warnings.len()), (4, 1));
}
