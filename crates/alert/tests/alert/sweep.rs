//! Blind spots, and the charts.

use crashloop_alert::{Alert, Rule, SweepRange, Verdict};
use crashloop_analysis::{Case, Question, Settings};

use crate::{pod, rule, time, trials};

fn swept(rules: Vec<Rule>, range: &str) -> (Alert, [Case; 1]) {
    let range: SweepRange = range.parse().unwrap();
    let case = Case::from_settings(&range.settings(&Settings::new()).unwrap()).unwrap();
    (Alert::new(rules.into()).with_sweep(range), [case])
}

#[test]
fn the_standard_rule_is_blind_to_runs_that_outlast_its_window() {
    let (question, cases) =
        swept(vec![Rule::standard(), rule("up == 0", "0s"), rule("@@ > 0", "0s")], "1s..15m");
    let answers = question.compare(&cases, &trials(40)).unwrap();
    let sweeps = answers.reports()[0].answer().sweeps();

    let bands: Vec<_> = sweeps[0].as_ref().unwrap().bands().collect();
    let ((caught, first), (missed, last)) = (&bands[0], &bands[bands.len() - 1]);
    assert_eq!((*first, *caught.start()), (Verdict::Fires, time("1s")));
    assert_eq!((*last, *missed.end()), (Verdict::Silent, time("15m")));
    // The reason is unseen for a run, up to 91 s of Error, and up to 30 s of scraping at each end.
    assert!((time("2m")..time("5m")).contains(caught.end()), "{bands:?}");
    assert!((time("3m")..=time("5m30s")).contains(missed.start()), "{bands:?}");

    assert!(sweeps[1].is_err());
    let always: Vec<_> = sweeps[2].as_ref().unwrap().bands().collect();
    assert_eq!(always, [(time("1s")..=time("15m"), Verdict::Fires)]);

    let svg = question.chart(&cases, &answers, &trials(40)).unwrap().svg().unwrap();
    assert!(svg.contains("KubePodCrashLooping") && svg.contains("missed"));
}

#[test]
fn a_sweep_needs_a_range() {
    for text in ["0s..1m", "2m..1m", "1m", "1s..forever"] {
        assert!(text.parse::<SweepRange>().is_err(), "{text}");
    }
    let (question, [case]) = swept(vec![Rule::standard()], "4m..4m20s");
    let report = question.ask(&case, &trials(1)).unwrap();
    assert!(report.answer().sweeps()[0].as_ref().unwrap().points.len() > 10);
}

#[test]
fn a_chart_of_many_rules_leaves_out_the_idle_ones_and_keeps_names_as_text() {
    let mut rules = vec![rule("@@ > 99", "0s"); 9];
    rules.push(Rule::standard());
    rules[9].name = "<b>&Loop".into();
    let question = Alert::new(rules.into());
    let cases = [pod("5s")];
    let answers = question.compare(&cases, &trials(1)).unwrap();
    let svg = question.chart(&cases, &answers, &trials(1)).unwrap().svg().unwrap();
    assert!(
        svg.contains("&lt;b&gt;&amp;Loop")
            && svg.contains("the 1 of 10 rules")
            && !svg.contains("Test")
    );
}
