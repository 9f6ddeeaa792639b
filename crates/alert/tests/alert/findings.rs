//! What rules do to loops. Expected times are worked out from the back-off series: with 5 s runs,
//! restarts come at about 5, 20, 45, 90, 175, 340 and 645 s, and then 305 to 336 s apart.

use crashloop_alert::{Alert, Finding, Monitoring, Purpose, Rule, Verdict};
use crashloop_analysis::{Format, Question};
use crashloop_kernel::{Container, CreateFailure, Deployment, Exit, RestartPolicy, Workload};

use crate::{REASON, RESTARTS, crashing, finding, pod, pod_with, rule, time, trials, watched};

fn why(finding: &Finding) -> &str {
    finding.why.as_deref().unwrap_or_default()
}

#[test]
fn the_standard_rule_fires_once_after_15_to_22_minutes() {
    let found = finding(&pod("5s"), Rule::standard());
    let firing = &found.firing;
    assert_eq!((firing.verdict, firing.firings.mean), (Verdict::Fires, 1.0));
    assert_eq!(firing.probability_within(time("15m")), 0.0);
    assert_eq!(firing.probability_within(time("22m")), 1.0);
    assert!(
        found.why.is_none() && found.suggestion.is_none() && !found.caveats.fires_when_healthy()
    );
}

#[test]
fn the_standard_rule_misses_runs_of_six_minutes() {
    let found = finding(&pod("6m"), Rule::standard());
    assert_eq!(found.firing.probability, 0.0);
    assert!(why(&found).contains("runs last 6m"), "{}", why(&found));
    assert!(why(&found).contains("the 5m window empties"), "{}", why(&found));
    assert_eq!(found.suggestion.unwrap().firing.verdict, Verdict::Fires);
}

#[test]
fn a_five_minute_rate_drops_out_of_pending_and_a_wider_one_is_offered() {
    let expr = format!(r#"rate({RESTARTS}{{namespace="shop"}}[5m]) * 60 * 5 > 0"#);
    let found = finding(&pod("5s"), rule(&expr, "15m"));
    assert_eq!(found.firing.verdict, Verdict::Silent);
    assert_eq!(found.caveats.assumed_scope, [r#"namespace="shop""#]);
    assert!(why(&found).contains("restarts are 5m"), "{}", why(&found));
    assert!(why(&found).ends_with("so the 5m window empties."), "{}", why(&found));

    let offered = found.suggestion.unwrap().rule;
    assert_eq!(offered.expr(), expr.replace("[5m]", "[10m]"));
    // Read again from its text, as it would be when pasted.
    assert_eq!(finding(&pod("5s"), rule(offered.expr(), "15m")).firing.verdict, Verdict::Fires);
}

#[test]
fn without_a_hold_it_flaps_once_a_restart_unless_it_is_kept_firing() {
    let mut flapping = rule(&format!("rate({RESTARTS}[5m]) > 0"), "0s");
    let firing = finding(&pod("5s"), flapping.clone()).firing;
    assert_eq!((firing.verdict, firing.flap_probability), (Verdict::Flaps, 1.0));
    // The first burst, then (7200 - 700) / 320 restarts at the cap.
    assert!((20.0..=22.0).contains(&firing.firings.p50), "{:?}", firing.firings);

    flapping.keep_firing_for = time("2m");
    assert_eq!(finding(&pod("5s"), flapping).firing.firings.p95, 1.0);
}

#[test]
fn a_threshold_that_only_the_first_burst_reaches_lapses() {
    let found = finding(&pod("5s"), rule(&format!("increase({RESTARTS}[5m]) > 2"), "0s"));
    assert_eq!((found.firing.verdict, found.firing.lapse_probability), (Verdict::Lapses, 1.0));
    assert!(why(&found).contains("needs more than 2"), "{}", why(&found));
    assert!(found.suggestion.is_some());
}

#[test]
fn a_long_window_pages_after_the_pod_has_recovered() {
    let blip = pod_with("5s", |setup| setup.fixed_at = Some(time("60s").into()));
    let found = finding(&blip, rule(&format!("rate({RESTARTS}[15m]) > 0"), "10m"));
    assert_eq!((found.firing.verdict, found.firing.late_probability), (Verdict::Fires, 1.0));
    // The last restart is the first after the fix: at 60 to 130 s. It counts for 15 minutes, give
    // or take one interval.
    let clearing = found.firing.clearing.unwrap();
    let (at, after) = (clearing.seconds.unwrap(), clearing.after_fix_seconds.unwrap());
    assert!(clearing.probability == 1.0 && at.p5 >= 930.0 && at.p95 <= 1060.0, "{at:?}");
    assert!((at.p50 - after.p50 - 60.0).abs() < 1e-6);

    let standard = finding(&blip, Rule::standard());
    assert_eq!(standard.firing.verdict, Verdict::Silent);
    assert!(standard.suggestion.is_none(), "a blip is no outage");
}

#[test]
fn a_raw_count_never_clears() {
    let fixed = pod_with("5s", |setup| setup.fixed_at = Some(time("30m").into()));
    let clearing = finding(&fixed, rule(&format!("{RESTARTS} > 5"), "0s")).firing.clearing.unwrap();
    assert_eq!((clearing.probability, clearing.seconds), (0.0, None));
}

#[test]
fn init_containers_and_sidecars_have_metrics_of_their_own() {
    for container in [Container::init("first"), Container::sidecar("first")] {
        let scenario =
            pod_with("forever", |setup| setup.containers.insert(0, crashing(container, "5s")));
        let found = finding(&scenario, Rule::standard());
        assert_eq!(found.firing.verdict, Verdict::Silent);
        assert!(why(&found).contains("kube_pod_init_container_status_waiting_reason"));
        assert!(found.suggestion.unwrap().rule.expr().contains("kube_pod_init_container"));

        let twin = Rule::standard().expr().replace("pod_container", "pod_init_container");
        assert_eq!(finding(&scenario, rule(&twin, "15m")).firing.verdict, Verdict::Fires);
    }
}

#[test]
fn a_replacement_pod_is_a_new_alert_unless_it_keeps_its_name() {
    let firings = |workload: Workload, by: &str| {
        let replaced = pod_with("5s", |setup| {
            (setup.workload, setup.deleted_at) = (workload, Some(time("1h")));
        });
        let expr = format!("sum by ({by}) (increase({RESTARTS}[10m])) > 0");
        finding(&replaced, rule(&expr, "15m")).firing.firings.p50
    };
    assert_eq!(firings(Workload::Deployment(Deployment::default()), "pod"), 2.0);
    assert_eq!(firings(Workload::StatefulSet(Default::default()), "pod"), 1.0);
    assert_eq!(firings(Workload::StatefulSet(Default::default()), "pod, uid"), 2.0);
}

#[test]
fn an_alert_that_overlaps_its_successor_is_explained_by_the_replacement() {
    let replaced = pod_with("5s", |setup| setup.deleted_at = Some(time("1h")));
    let found = finding(&replaced, Rule::standard());
    assert!(why(&found).starts_with("The pod is replaced"), "{}", why(&found));
}

#[test]
fn a_pod_that_is_not_restarted_is_caught_by_its_phase() {
    let once = pod_with("5s", |setup| setup.restart_policy = RestartPolicy::Never);
    let found = finding(&once, Rule::standard());
    assert!(why(&found).ends_with("never backs off."), "{}", why(&found));
    let offered = found.suggestion.unwrap().rule;
    assert_eq!(offered.expr(), r#"kube_pod_status_phase{phase="Failed"} == 1"#);
}

#[test]
fn a_container_matcher_counts_where_it_tells_the_containers_apart() {
    let two = pod_with("5s", |setup| setup.containers.push(Container::new("proxy")));
    let named = |name: &str| {
        finding(
            &two,
            rule(&format!(r#"increase({RESTARTS}{{container="{name}"}}[10m]) > 0"#), "0s"),
        )
    };
    assert_eq!(named("app").firing.probability, 1.0);
    assert_eq!(named("proxy").firing.probability, 0.0);
    assert!(why(&named("proxy")).contains("leaves out app"));
    assert_eq!(named("other").caveats.assumed_scope, [r#"container="other""#]);
}

#[test]
fn each_kind_of_miss_is_told_apart() {
    let back_off = format!(r#"{REASON}{{reason="CrashLoopBackOff"}}"#);
    let last = "kube_pod_container_status_last_terminated_reason";
    for (expr, hold, words) in [
        (back_off.clone(), "15m", "one scrape without CrashLoopBackOff"),
        (format!(r#"{REASON}{{reason="CrashLoopBackoff"}}"#), "0s", "CrashLoopBackOff"),
        (format!(r#"{last}{{reason="OOMKilled"}} == 1"#), "0s", "shows only Error"),
        (format!(r#"{RESTARTS}{{reason="Error"}} > 0"#), "0s", "has no reason label"),
        (format!("{RESTARTS} > 0 and {back_off}"), "0s", "labels differ in reason"),
        (format!("{RESTARTS} > 0 unless {RESTARTS}"), "0s", "cancels it"),
        (format!("increase({RESTARTS}[30s]) > 0"), "0s", "fewer than two samples"),
        (format!("irate({RESTARTS}[1h]) > 0"), "15m", "only the last two samples"),
        (format!("increase({RESTARTS}[5m]) > 20"), "0s", "peaks at"),
        (format!("20 < increase({RESTARTS}[5m])"), "0s", "needs more than 20"),
        (format!("{RESTARTS} > 0"), "3h", "has not run out"),
        (r#"kube_pod_status_phase{phase="Failed"} > 0"#.into(), "0s", "in phase Running"),
    ] {
        let found = finding(&pod("5s"), rule(&expr, hold));
        assert_eq!(found.firing.verdict, Verdict::Silent, "{expr}");
        assert!(why(&found).contains(words), "{expr}: {}", why(&found));
    }
}

#[test]
fn short_waits_hide_the_reason_on_new_kubelets_only() {
    let capped = |version: &str| {
        let scenario = pod_with("5s", |setup| {
            setup.version = version.parse().unwrap();
            setup.kubelet.limit_period(time("30s"));
        });
        finding(&scenario, Rule::standard())
    };
    assert_eq!(capped("1.34").firing.probability, 1.0);
    assert_ne!(capped("1.35").firing.verdict, Verdict::Fires);
    assert!(why(&capped("1.35")).contains("Kubernetes 1.35 shows the last exit"));
}

#[test]
fn a_pull_failure_needs_a_rule_that_does_not_count_restarts() {
    let stuck =
        pod_with("forever", |setup| setup.containers[0].obstruction = Some(CreateFailure::Pull));
    let found = finding(&stuck, rule(&format!("increase({RESTARTS}[10m]) > 0"), "0s"));
    assert!(why(&found).contains("never restarts"), "{}", why(&found));
    assert_eq!(found.suggestion.unwrap().rule.expr(), "kube_pod_container_status_waiting == 1");
}

#[test]
fn matchers_on_reason_phase_and_condition_are_applied() {
    let oom = pod_with("5s", |setup| setup.containers[0].exit = Exit::OutOfMemory);
    for (selector, probability) in [
        (r#"kube_pod_container_status_last_terminated_reason{reason=~"OOM.*"}"#, 1.0),
        (r#"kube_pod_container_status_last_terminated_reason{reason=~"OOM"}"#, 0.0),
        (r#"kube_pod_status_phase{phase="Running"}"#, 1.0),
        (r#"kube_pod_status_phase{phase=~"Failed|Unknown"}"#, 0.0),
        (r#"kube_pod_status_ready{condition="false"}"#, 1.0),
        (r#"kube_pod_status_ready{condition="true"}"#, 0.0),
    ] {
        let found = finding(&oom, rule(&format!("{selector} == 1"), "3m"));
        assert_eq!(found.firing.probability, probability, "{selector}");
    }
}

#[test]
fn a_rule_that_is_always_true_is_flagged() {
    assert!(
        finding(&pod("5s"), rule(&format!("{RESTARTS} > bool 5"), "5m"))
            .caveats
            .fires_when_healthy()
    );
    assert!(finding(&pod("5s"), rule(&format!("sum({RESTARTS}) > 5"), "5m")).caveats.mixes_pods);
    assert!(
        !finding(&pod("5s"), rule(&format!("sum by (pod) ({RESTARTS}) > 5"), "5m"))
            .caveats
            .mixes_pods
    );
}

#[test]
fn a_rule_is_tried_on_a_healthy_pod_from_its_start() {
    let healthy = |expr: &str, hold| finding(&pod("5s"), rule(expr, hold)).caveats;
    // It stops firing once the pod is an hour old.
    assert!(healthy("time() - kube_pod_created < 3600", "5m").fires_when_healthy());
    // The first start takes 0.3 to 3 s, and one scrape in 30 s finds the pod unready.
    let unready = r#"kube_pod_status_ready{condition="true"} == 0"#;
    assert!((0.01..0.2).contains(&healthy(unready, "0s").healthy_probability));
    assert_eq!(healthy(unready, "1m").healthy_probability, 0.0);
}

#[test]
fn a_rule_for_another_failure_gets_no_advice_but_a_misspelt_one_does() {
    let last = "kube_pod_container_status_last_terminated_reason";
    for (expr, is_other) in [
        (
            format!(r#"increase({RESTARTS}[10m]) > 0 and on (pod) {last}{{reason="OOMKilled"}}"#),
            true,
        ),
        (format!(r#"{REASON}{{reason=~"ErrImagePull|ImagePullBackOff"}}"#), true),
        (r#"kube_pod_status_phase{phase=~"Pending|Unknown"} > 0"#.into(), true),
        (format!(r#"{REASON}{{reason!="CrashLoopBackOff"}}"#), true),
        (format!(r#"{REASON}{{reason="OOMKilled"}}"#), false),
        (format!(r#"{REASON}{{reason="CrashLoopBackoff"}}"#), false),
        (
            format!(r#"{last}{{reason="OOMKilled"}} or {REASON}{{reason="CrashLoopBackOff"}}"#),
            false,
        ),
    ] {
        let found = finding(&pod("5s"), rule(&expr, "15m"));
        assert_eq!(found.meant_for, is_other.then_some(Purpose::OtherFailure), "{expr}");
        assert_eq!(found.suggestion.is_none(), is_other, "{expr}");
    }
}

#[test]
fn recovery_is_the_last_restart_even_if_the_pod_never_reads_unready() {
    let killed = pod_with("forever", |setup| {
        setup.containers[0].liveness = Some(crashloop_kernel::Probe::default());
        setup.containers[0].healthy_after = "forever".parse().unwrap();
        setup.fixed_at = Some(time("40s").into());
    });
    // Restarts come at 30 s and 60 s, so a pod that is scraped in between fires before it recovers.
    let late = finding(&killed, rule(&format!("increase({RESTARTS}[15m]) > 0"), "0s")).firing;
    assert!((0.3..0.7).contains(&late.late_probability), "{late:?}");
}

#[test]
fn flapping_in_the_first_minutes_is_put_down_to_extrapolation() {
    let mut long = Monitoring::default();
    long.until = time("6h");
    let found =
        watched(&pod("5s"), rule(&format!("increase({RESTARTS}[2h]) > 3"), "0s"), &long).unwrap();
    assert!(why(&found).contains("younger than the 2h window"), "{:?}", found);
}

#[test]
fn an_offset_is_slow_only_for_a_new_pod() {
    let found = finding(&pod("5s"), rule(&format!("{RESTARTS} - {RESTARTS} offset 30m > 0"), "0s"));
    assert!((1800.0..1860.0).contains(&found.firing.first_seconds.unwrap().p50));
    // The first restart comes at once, and then a scrape and an evaluation.
    let up_before = found.first_seconds_if_up_before.unwrap();
    assert!((20.0..45.0).contains(&up_before.p50) && up_before.p95 < 65.0, "{up_before:?}");
    assert_eq!(finding(&pod("5s"), Rule::standard()).first_seconds_if_up_before, None);
}

#[test]
fn alertmanager_sends_only_what_outlasts_its_wait() {
    let with = |expr: &str, wait| {
        let mut monitoring = Monitoring::default();
        monitoring.group_wait = Some(time(wait));
        watched(&pod("5s"), rule(expr, "0s"), &monitoring).unwrap().firing
    };
    let lasting = with(&format!("{RESTARTS} > 3"), "30s");
    let sent = lasting.notification.as_ref().unwrap().seconds.unwrap();
    assert!((sent.p50 - lasting.first_seconds.unwrap().p50 - 30.0).abs() < 1e-6);
    // The count is 5 from about 175 s to about 340 s.
    let brief = format!("{RESTARTS} == 5");
    assert_eq!(with(&brief, "1m").notified_within(time("10m")), 1.0..=1.0);
    let unsent = with(&brief, "5m");
    assert_eq!((unsent.probability, unsent.notified_within(time("2h"))), (1.0, 0.0..=0.0));
    assert_eq!(unsent.notification.unwrap().unsent_probability, 1.0);
}

#[test]
fn the_hold_runs_out_on_the_group_s_own_clock() {
    let always = "kube_pod_status_phase";
    let mut slow = rule(always, "3m");
    slow.interval = Some(time("2m"));
    // The first scrape is within 30 s and the next evaluation within 2 m; two more outlast the hold.
    let firing = finding(&pod("5s"), slow.clone()).firing;
    assert_eq!(firing.probability_within(time("4m")), 0.0);
    assert_eq!(firing.probability_within(time("6m30s")), 1.0);
    // Two independent, uniform phases make the mean 15 s + 60 s + 240 s.
    assert!((firing.first_seconds.unwrap().mean - 315.0).abs() < 8.0, "{firing:?}");

    slow.query_offset = time("10m");
    assert_eq!(finding(&pod("5s"), slow).firing.probability_within(time("14m")), 0.0);
}

#[test]
fn a_sample_lasts_five_minutes() {
    let mut rare = Monitoring::default();
    rare.scrape = time("6m");
    let found = watched(&pod("5s"), rule(RESTARTS, "0s"), &rare).unwrap();
    assert_eq!(found.firing.verdict, Verdict::Flaps);
    assert!(why(&found).contains("counts for only 5m"), "{}", why(&found));
}

#[test]
fn threads_and_neighbours_change_nothing() {
    let rules = [rule(&format!("rate({RESTARTS}[5m]) > 0"), "1m"), Rule::standard()];
    let on = |threads, rules: &[Rule]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let ask = || Alert::new(rules.to_vec().into()).ask(&pod("1s..2m"), &trials(150));
        format!("{:?}", pool.install(ask).unwrap().answer().findings()[0])
    };
    assert_eq!(on(1, &rules), on(3, &rules));
    assert_eq!(on(1, &rules), on(2, &rules[..1]));
}

#[test]
fn a_rule_for_another_failure_is_tried_on_that() {
    let said = |expr: &str| {
        let question = Alert::new(vec![rule(expr, "0s")].into());
        question.ask(&pod("5s"), &trials(10)).unwrap().sentences().join(" ")
    };
    let oom = r#"terminated_reason{reason="OOMKilled"}"#;
    assert!(
        said(&format!("kube_pod_container_status_last_{oom}")).contains("For a slow leak it fires")
    );
    let dead = said(&format!("increase(kube_pod_container_status_{oom}[5m]) > 1"));
    assert!(dead.contains("does not fire for a slow leak either"), "{dead}");
}

#[test]
fn a_long_answer_leads_with_the_first_rule_to_fire() {
    let mut rules: Vec<_> =
        (1..=20).map(|count| rule(&format!("@@ > {}", 40 - count), "0s")).collect();
    rules[19].name = "Lowest".into();
    let report = Alert::new(rules.into()).ask(&pod("5s"), &trials(5)).unwrap();
    let text = report.render(Format::Text).unwrap();
    let lines: Vec<_> = text.lines().collect();
    assert!(lines[0].contains("of these 20 rules, first by Lowest"), "{text}");
    assert!(lines[2].starts_with("RULE ") && lines[3].starts_with("Lowest "), "{text}");
}

#[test]
fn only_a_rule_about_loops_gets_advice_and_each_new_rule_has_its_own_name() {
    let back_off = |namespace: &str| rule(&format!(r#"{REASON}{{namespace="{namespace}"}}"#), "3h");
    let unready = rule("kube_pod_container_status_ready == 0", "1h");
    let question = Alert::new(vec![back_off("a"), back_off("b"), back_off("a"), unready].into());
    let report = question.ask(&pod("6m"), &trials(30)).unwrap();
    let findings = report.answer().findings().iter().flatten();
    let names: Vec<_> =
        findings.map(|one| Some(one.suggestion.as_ref()?.rule.name.as_str())).collect();
    let first = Some("PodKeepsRestarting");
    assert_eq!(names, [first, Some("PodKeepsRestarting2"), first, None]);
}
