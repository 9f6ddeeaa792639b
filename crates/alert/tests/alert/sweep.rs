//! Blind spots, and the charts.

use crashloop_alert::simulate::{self as alert, AlertError, Monitoring, Rule, Verdict};
use crashloop_kernel::Timing;

use crate::{RESTARTS, pod, rule, time, trials};

#[test]
fn the_standard_rule_is_blind_to_runs_that_outlast_its_window() {
    let rules = [Rule::standard(), rule("up == 0", "0s"), rule(&format!("{RESTARTS} > 0"), "0s")];
    let range = time("1s")..=time("15m");
    let sweep = alert::sweep(&pod("5s"), 0, range, &rules, &Monitoring::default(), &trials(40));
    let sweep = sweep.unwrap();

    let bands: Vec<_> = sweep.rules[0].as_ref().unwrap().bands().collect();
    let ((caught, first), (missed, last)) = (&bands[0], &bands[bands.len() - 1]);
    assert_eq!((*first, *caught.start()), (Verdict::Fires, time("1s")));
    assert_eq!((*last, *missed.end()), (Verdict::Silent, time("15m")));
    // The reason is unseen for a run, up to 91 s of Error, and up to 30 s of scraping at each end.
    assert!((time("2m")..time("5m")).contains(caught.end()), "{bands:?}");
    assert!((time("3m")..=time("5m30s")).contains(missed.start()), "{bands:?}");

    assert!(sweep.rules[1].is_err());
    let always: Vec<_> = sweep.rules[2].as_ref().unwrap().bands().collect();
    assert_eq!(always, [(time("1s")..=time("15m"), Verdict::Fires)]);

    let svg = alert::sweep_chart(&sweep, &rules).svg().unwrap();
    assert!(svg.contains("KubePodCrashLooping") && svg.contains("missed"));
}

#[test]
fn a_sweep_needs_a_range_and_a_container() {
    let sweep = |container, low, high| {
        let (range, rules) = (time(low)..=time(high), [Rule::standard()]);
        alert::sweep(&pod("5s"), container, range, &rules, &Monitoring::default(), &trials(1))
    };
    assert_eq!(sweep(0, "0s", "1m").unwrap_err(), AlertError::SweepRange);
    assert_eq!(sweep(0, "2m", "1m").unwrap_err(), AlertError::SweepRange);
    assert_eq!(sweep(1, "1s", "1m").unwrap_err(), AlertError::NoContainer(1));
    assert!(sweep(0, "4m", "4m20s").unwrap().rules[0].as_ref().unwrap().points.len() > 10);
}

#[test]
fn a_rule_s_name_stays_text_in_a_chart() {
    let mut rule = Rule::standard();
    rule.name = "<b>&Loop".into();
    let timing = Timing::Sampled { seed: 0, trial: 0 };
    let chart = alert::run_chart(&pod("5s"), &[rule], &Monitoring::default(), timing).unwrap();
    let svg = chart.svg().unwrap();
    assert!(
        svg.contains("&lt;b&gt;&amp;Loop") && svg.contains("pending") && svg.contains("firing")
    );
}
