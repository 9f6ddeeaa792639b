//! An expectation holds in every reading of the input, or not at all.

use crashloop_alert::{Alert, Expect, Expectation, Exporter, Monitoring, Rules};
use crashloop_analysis::{Case, Question, Source};

use crate::workloads::Web;
use crate::{case, first_finding, question, rule, time, trials};

/// Whether `--expect fires` and `--expect silent` pass.
fn passes(question: &Alert, case: &Case) -> [bool; 2] {
    [Expect::Fires, Expect::Silent].map(|expect| {
        let question = question.clone().with_expectation(Expectation::new(expect));
        question.ask(case, &trials(20)).unwrap().answer().failures().is_empty()
    })
}

const FIRES: [bool; 2] = [true, false];
const SILENT: [bool; 2] = [false, true];
const NEITHER: [bool; 2] = [false, false];

/// Each of `known` is `strict`, `allowlist` or a label.
fn knowing(expr: &str, known: &[&str]) -> Alert {
    let mut exporter = Exporter::default();
    for &fact in known {
        match fact {
            "strict" => exporter.strict_labels = true,
            "allowlist" => exporter.has_allowlist = true,
            label => exporter.add_label(label).unwrap(),
        }
    }
    question(rule(expr, "0s")).with_exporter(exporter)
}

fn said(question: &Alert, case: &Case) -> String {
    question.ask(case, &trials(20)).unwrap().sentences().join("\n")
}

#[test]
fn a_label_that_only_a_scrape_can_add_must_be_settled() {
    let crash = case("--run 5s");
    for (matchers, known, expected) in [
        (r#"app="web""#, &[][..], NEITHER),
        (r#"app="web""#, &["app=web"], FIRES),
        (r#"app="web""#, &["app=api"], SILENT),
        (r#"app="web""#, &["app="], SILENT),
        (r#"app="web""#, &["strict"], SILENT),
        (r#"app="web""#, &["cluster=a"], NEITHER),
        (r#"app=~"w.*", cluster="a""#, &["cluster=a", "app=web", "strict"], FIRES),
        (r#"app!="web""#, &[], FIRES),
        (r#"app!="web""#, &["app=web"], SILENT),
        (r#"deployment="web""#, &[], NEITHER),
        (r#"service="checkout""#, &[], NEITHER),
        (r#"job="web""#, &[], NEITHER),
        (r#"job="web""#, &["job=web"], FIRES),
        (r#"job="kube-state-metrics", endpoint="http", instance=~".+""#, &["strict"], FIRES),
        (r#"job="kube-state-metrics""#, &["job=ksm"], SILENT),
        (r#"job!="kube-state-metrics""#, &[], SILENT),
    ] {
        let question = knowing(&format!("increase(@@{{{matchers}}}[15m]) > 1"), known);
        assert_eq!(passes(&question, &crash), expected, "{matchers} {known:?}");
    }
    let answer = said(&knowing(r#"@@{app="web"} > 1"#, &[]), &crash);
    assert!(answer.starts_with(r#"Test fires only if your scrape adds app="web""#), "{answer}");
    // It is silent either way.
    assert_eq!(passes(&knowing(r#"@@{app="web"} > 99"#, &[]), &crash), SILENT);
}

#[test]
fn a_label_is_a_name_and_one_value() {
    let mut exporter = Exporter::default();
    exporter.add_label("cluster=a").unwrap();
    exporter.add_label("cluster=\"a\"").unwrap();
    for text in ["cluster", "=a", "a b=c", "1a=b", "__name__=x", "app=~w.*", "cluster=b"] {
        assert_eq!(exporter.add_label(text).unwrap_err().setting(), Some("label"), "{text}");
    }
}

#[test]
fn job_for_job_name_matches_nothing() {
    let job = case("--run 5s --backoff-limit 1");
    let slip = r#"kube_job_status_failed{job=~"nightly-.*"} > 0"#;
    let found = first_finding(&knowing(slip, &[]), &job, 20).unwrap();
    assert!(found.firing.probability == 0.0 && found.why.unwrap().contains("job_name"));
    assert_eq!(passes(&knowing(slip, &[]), &job), NEITHER);
    assert_eq!(passes(&knowing(slip, &["strict"]), &job), SILENT);
    assert_eq!(passes(&knowing(slip, &["job=nightly-scrape"]), &job), FIRES);
    assert_eq!(passes(&knowing(&slip.replace("job=", "job_name="), &[]), &job), FIRES);
}

#[test]
fn a_metric_that_needs_an_allowlist_must_be_settled() {
    let web = Web::new("Deployment", |_| {}).case;
    let with = |labels: &str| format!("@@ > 1 and on (pod) kube_pod_labels{{{labels}}}");
    let own = with(r#"label_app_kubernetes_io_part_of="store""#);
    assert_eq!(passes(&knowing(&own, &[]), &web), NEITHER);
    assert_eq!(passes(&knowing(&own, &["allowlist"]), &web), FIRES);
    assert_eq!(passes(&knowing(&with(r#"label_team="a""#), &["allowlist"]), &web), SILENT);
}

#[test]
fn a_wait_that_ends_as_the_rule_clears_may_page() {
    let waiting = |wait| {
        let mut monitoring = Monitoring::default();
        monitoring.group_wait = Some(time(wait));
        question(rule("increase(@@[1m]) > 0", "0s")).with_monitoring(monitoring)
    };
    // There is one restart. The window holds two scrapes, so the rule fires at one evaluation.
    let blip = case("--run 45s --fixed-at 30s");
    assert_eq!(passes(&waiting("29s"), &blip), FIRES);
    assert_eq!(passes(&waiting("30s"), &blip), NEITHER);
    assert_eq!(passes(&waiting("31s"), &blip), SILENT);
    let tied = first_finding(&waiting("30s"), &blip, 400).unwrap().firing.notification.unwrap();
    // 25 of 80, give or take three standard errors.
    assert!(tied.tie_probability == 1.0 && (0.24..0.39).contains(&tied.probability), "{tied:?}");
}

#[test]
fn an_app_that_dies_early_may_or_may_not_turn_ready() {
    let stuck = r#"kube_deployment_status_condition{condition="Progressing", status="false"} == 1"#;
    let question = knowing(stuck, &[]);
    let with = |more: &str| case(&format!("--filename deploy.yaml --run 5s {more}"));
    assert_eq!(passes(&question, &with("")), NEITHER);
    assert!(said(&question, &with("")).contains("(--healthy-after "));
    assert_eq!(passes(&question, &with("--healthy-after never")), FIRES);
    assert_eq!(passes(&question, &with("--healthy-after 0s")), SILENT);
}

#[test]
fn a_count_of_pods_that_nothing_states_may_be_one_or_several() {
    let question = knowing("kube_daemonset_status_number_unavailable > 2", &[]);
    assert_eq!(passes(&question, &case("--fails pull")), NEITHER);
    assert_eq!(passes(&question, &case("--fails pull --replicas 3")), FIRES);
    assert_eq!(passes(&question, &case("--fails pull --replicas 2")), SILENT);
}

#[test]
fn a_rule_over_the_whole_cluster_counts_other_pods_too() {
    let stuck = case("--fails pull");
    let none_ready = |matchers: &str| {
        question(rule(&format!("sum(kube_pod_container_status_ready{{{matchers}}}) == 0"), "5m"))
    };
    assert_eq!(passes(&none_ready(""), &stuck), NEITHER);
    assert_eq!(passes(&none_ready(r#"pod=~"web-.*""#), &stuck), FIRES);
    // The namespace may hold nothing else.
    assert_eq!(passes(&none_ready(r#"namespace="a""#), &stuck), FIRES);
    assert!(said(&none_ready(r#"namespace="a""#), &stuck).contains("another workload"));
    assert_eq!(passes(&knowing("sum(@@) > 3", &[]), &case("--run 5s")), FIRES);
}

#[test]
fn what_is_not_evaluated_as_written_does_not_pass() {
    let read = |text: &str| {
        let text = text.replace("@@", crate::RESTARTS);
        Rules::read(&[Source::new("rules.yaml", text).unwrap()], &[]).unwrap()
    };
    let object = |kind: &str, more: &str, expr: &str| {
        format!(
            "kind: {kind}\nspec: {{groups: [{{name: g, {more} rules: [{{alert: A, expr: '{expr}'}}]}}]}}\n"
        )
    };
    let three = case("--run 5s --replicas 3");
    let counting = read(&object("VMRule", "", "increase(@@[15m]) > 0"));
    assert_eq!(passes(&Alert::new(counting.clone()), &three), NEITHER);
    assert_eq!(passes(&Alert::new(counting.for_prometheus()), &three), FIRES);
    let plain = |kind, more| object(kind, more, "@@ > 1");
    for (text, expected) in [
        (plain("VMRule", ""), FIRES),
        (plain("PrometheusRule", "limit: 3,"), FIRES),
        (plain("PrometheusRule", "limit: 2,"), NEITHER),
        (plain("PrometheusRule", "") + "---\n" + &plain("PrometheusRules", ""), NEITHER),
    ] {
        assert_eq!(passes(&Alert::new(read(&text)), &three), expected, "{text}");
    }
}
