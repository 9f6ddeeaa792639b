//! Rules against the fixed set of failures.

use crashloop_alert::{Alert, Rules, SurveyAnswer};
use crashloop_analysis::{Format, Report, Settings, Source};
use serde_json::Value;

use crate::{RESTARTS, rule, trials};

fn survey(rules: Rules) -> Report<SurveyAnswer> {
    Alert::new(rules).survey(&Settings::new().cluster().unwrap(), &trials(10)).unwrap()
}

fn of(rules: &[(&str, &str, &str)]) -> Report<SurveyAnswer> {
    let rules = rules.iter().map(|&(name, expr, hold)| {
        let mut rule = rule(expr, hold);
        rule.name = name.into();
        rule
    });
    survey(rules.collect::<Vec<_>>().into())
}

fn json(report: &Report<SurveyAnswer>) -> Value {
    serde_json::to_value(report).unwrap()
}

#[test]
fn each_failure_has_its_first_rule_and_each_missed_one_its_advice() {
    let report = of(&[
        ("Slow", "increase(@@[10m]) > 0", "30m"),
        ("Quick", "increase(@@[10m]) > 0", "15m"),
        ("Job", "kube_job_failed > 0", "0s"),
        ("Daemon", "kube_daemonset_status_number_unavailable > 0", "5m"),
    ]);
    let failures = &report.answer().failures;
    let rows: Vec<_> =
        failures.iter().map(|one| (one.name, one.first_rule.as_deref(), one.caught)).collect();
    assert_eq!(
        rows,
        [
            ("quick crash", Some("Quick"), true),
            ("slow leak", None, false),
            ("probe kill", Some("Quick"), true),
            ("hang", Some("Daemon"), false),
            ("failed pull", Some("Daemon"), false),
            ("failed Job", Some("Job"), true),
            ("stuck rollout", Some("Daemon"), false),
            ("stopped CronJob", None, false),
        ]
    );
    // The first restart comes at once, and then a scrape, an evaluation and the hold.
    let first = failures[0].first_firing_seconds.unwrap();
    assert!(first.p5 >= 900.0 && first.p95 <= 965.0, "{first:?}");
    for failure in json(&report)["failures"].as_array().unwrap() {
        assert_eq!(failure["suggestion"].is_null(), failure["caught"] == true, "{failure}");
    }
    assert!(report.render(Format::Text).unwrap().starts_with("FAILURE "));
}

#[test]
fn the_rules_that_are_advised_catch_every_failure_and_have_no_fault() {
    let text = of(&[("Other", "up == 0", "0s")]).render(Format::Text).unwrap();
    let (_, advised) = text.split_once("trials:\n").unwrap();
    assert_eq!(advised.matches("- alert:").count(), 7);
    let again = survey(Rules::read(&[Source::new("advised", advised).unwrap()], &[]).unwrap());
    assert!(again.answer().failures.iter().all(|failure| failure.caught));
    assert!(!again.render(Format::Text).unwrap().contains("These "));
}

#[test]
fn a_rule_is_judged_on_its_own_failure() {
    let oom = r#"terminated_reason{reason="OOMKilled"}"#;
    let report = of(&[
        ("Dead", &format!("increase(kube_pod_container_status_{oom}[5m]) > 1"), "5m"),
        (
            "Burst",
            &format!(
                "increase(@@[10m]) > 3 and ignoring (reason) kube_pod_container_status_last_{oom}"
            ),
            "0s",
        ),
        ("Init", &RESTARTS.replace("pod_", "pod_init_").replace("total", "total > 3"), "0s"),
        ("Patient", "kube_job_status_active > 0", "12h"),
        ("Evicted", r#"kube_pod_status_reason{reason="Evicted"} == 1"#, "0s"),
        ("Always", "@@ >= 0", "0s"),
        ("Flapping", "rate(@@[5m]) > 0", "0s"),
    ]);
    let answer = json(&report);
    let own = |index: usize| {
        ["failure", "verdict"].map(|key| answer["rules"][index][key].as_str().unwrap())
    };
    assert_eq!(own(0), ["slow leak", "silent"]);
    assert_eq!(own(1)[0], "quick OOM kill");
    assert_eq!(own(2), ["crash of an init container", "fires"]);
    assert_eq!(own(3), ["stopped CronJob", "fires"]);
    assert_eq!(answer["rules"][4]["meant_for"], "other-failure");
    // Twelve hours are too late to count.
    assert!(!report.answer().failures[7].caught);
    assert!(report.answer().failures.iter().all(|one| !one.rules.contains(&"Always".to_owned())));

    let text = report.render(Format::Text).unwrap();
    for part in
        ["- Flapping fires about", "good health:\n- Always", "none of the failures:\n- Dead"]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
}
