//! What is refused, and what is left unchecked.

use crashloop_alert::{Monitoring, Prometheus, Rule};
use crashloop_analysis::Question;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{RESTARTS, pod, question, rule, time, trials, watched};

fn reason(rule: Rule) -> String {
    watched(&pod("5s"), rule, &Monitoring::default()).unwrap_err().to_string()
}

#[test]
fn what_cannot_be_evaluated_is_not_checked() {
    for (expr, words) in [
        ("up == 0", "the metric up"),
        ("R > 1 and on (pod) kube_node_info", "the metric kube_node_info"),
        ("job:restarts:rate5m > 0", "the metric job:restarts:rate5m"),
        ("R > 1 and on () hour() > 7", "the function hour"),
        ("holt_winters(R[1h], 0.5, 0.5) > 1", "the function holt_winters"),
        ("stddev(R)", "the aggregation stddev"),
        ("max_over_time(R[1y:1s]) > 0", "too many steps"),
        ("increase(R[step() * 4]) > 0", "the function step"),
        (r#"label_replace(R, "a", "", "pod", "(")"#, "regular expression"),
        ("R @ 100 > 0", "the @ modifier"),
        ("R offset -5m > 0", "a negative offset"),
        (r#"{__name__=~"kube_pod_.*"}"#, "does not name one metric"),
        ("sum by (__name__) (R)", "__name__"),
        ("R[5m]", "not an instant vector"),
        ("1 > bool 0", "reads no metric"),
        (r#"R > 0 unless R{namespace="dev"}"#, r#"leaves out pods with namespace="dev""#),
        (r#"R{namespace="a"} > 1 or R{namespace!="a"} > 9"#, "no pod has both"),
        (r#"R{namespace=~"a|b"} > 1 or R{namespace=~"c|d"} > 9"#, "no pod has both"),
        ("R * on (pod) kube_pod_status_phase", "Prometheus would fail"),
    ] {
        let reason = reason(rule(&expr.replace('R', RESTARTS), "0s"));
        assert!(reason.contains(words), "{expr}: {reason}");
    }
}

#[test]
fn labels_that_change_an_alert_s_identity_are_not_checked() {
    let labelled = |name: &str, value: &str| {
        let mut rule = Rule::standard();
        rule.labels.push((name.into(), value.into()));
        watched(&pod("5s"), rule, &Monitoring::default()).map(drop).map_err(|e| e.to_string())
    };
    assert!(labelled("count", "{{ $value }}").unwrap_err().contains("annotations"));
    assert!(labelled("pod", "{{ .Labels.uid | toUpper }}").unwrap_err().contains("overwrite pod"));
    assert_eq!(labelled("reason", "loop"), Ok(()));
    assert_eq!(labelled("severity", "page"), Ok(()));
    assert_eq!(labelled("pod", "{{ $labels.pod }}"), Ok(()));
}

#[test]
fn a_label_that_gives_two_alerts_the_same_labels_is_not_checked() {
    let mut merging = rule("kube_pod_status_phase", "0s");
    merging.labels.push(("phase".into(), "any".into()));
    assert!(reason(merging).contains("the same labels"));
}

#[test]
fn what_a_version_cannot_load_or_evaluate_is_not_checked() {
    let is_checked = |expr: &str, version: &str| {
        let mut monitoring = Monitoring::default();
        monitoring.prometheus = version.parse().unwrap();
        watched(&pod("5s"), rule(&expr.replace('R', RESTARTS), "0s"), &monitoring).is_ok()
    };
    let computed = "increase(R[2 * 5m] offset (1m + 30s)) > 0";
    assert_eq!(
        ["3.13", "3.14", "3"].map(|version| is_checked(computed, version)),
        [false, true, true]
    );
    // Three series match the one on the right, and the comparison keeps only one of them.
    let filtered = "kube_pod_status_ready > on (pod) (R * 0)";
    assert_eq!(
        ["3.8", "3.9", "3"].map(|version| is_checked(filtered, version)),
        [true, false, false]
    );
}

#[test]
fn an_error_that_cannot_be_placed_says_so() {
    let error = Rule::new("Bad", "x y").unwrap_err();
    assert!(!error.is_placed() && !error.to_string().contains("column"), "{error}");
}

#[test]
fn a_syntax_error_has_its_position() {
    for (expr, line, column, words) in [
        ("rate(x[5m]) > > 0", 1, 15, "unexpected `>`"),
        ("rate(x[5m] > 0", 1, 15, "`)` is missing"),
        ("rate(x[5m])) > 0", 1, 12, "parenthesis"),
        ("rate(x[5min]) > 0", 1, 8, "[5m]"),
        ("rate(x[$__interval])", 1, 8, "variable"),
        ("x = 1", 1, 3, "write =="),
        ("x{a=\"é\"} 1", 1, 10, "unexpected `1`"),
        ("x{a=\"b} > 0", 1, 5, "no closing"),
        ("x{a=“b”}", 1, 5, "straight quotes"),
        ("x{a=b}", 1, 5, "expected string"),
        ("sum by (pod) (\n  incraese(x[5m])\n) > 0", 2, 3, "incraese"),
        ("x > 1 and # (\n  rate(y) > 0", 2, 3, "rate"),
        ("sum by pod (x)", 1, 8, "unexpected `pod`"),
        ("x{a=~\"(\"}", 1, 6, "regular expression"),
        ("count_over_time({a=\"b\"} |= \"c\" [5m])", 1, 25, "LogQL"),
        ("x[1m / 0]", 1, 3, "out of range"),
        ("x >", 1, 4, "ends too soon"),
        ("  ", 1, 1, "empty"),
        ("x[1e30]", 1, 3, "out of range"),
        ("x offset -inf", 1, 11, "out of range"),
    ] {
        let error = Rule::new("Bad", expr).unwrap_err();
        assert_eq!((error.line, error.column), (line, column), "{expr}: {error}");
        assert!(error.message.contains(words), "{expr}: {error}");
    }
}

#[test]
fn depth_is_limited_before_it_can_overflow_the_stack() {
    let nested = |depth| format!("{}{RESTARTS}{}", "(".repeat(depth), ")".repeat(depth));
    for expr in [
        nested(65),
        nested(10_000),
        nested(1_000_000),
        format!("{}x", "-".repeat(20_000)),
        format!("x{}", "+1".repeat(10_000)),
        format!("x{}", " or x".repeat(5000)),
        format!("x{}", "[5m:]".repeat(5000)),
    ] {
        let message = Rule::new("Deep", &expr).unwrap_err().message;
        assert!(message.ends_with("the rule"), "{message}");
    }
    let deepest = format!("{}{} > 1e9", nested(64), "+1".repeat(255));
    assert!(watched(&pod("5s"), rule(&deepest, "0s"), &Monitoring::default()).is_ok());
    assert!(Rule::new("Quoted", &format!("x{{a=\"{}\"}}", "(".repeat(100))).is_ok());
}

#[test]
fn intervals_must_suit_the_time_watched() {
    let with = |change: fn(&mut Monitoring)| {
        let mut monitoring = Monitoring::default();
        change(&mut monitoring);
        let question = question(Rule::standard()).with_monitoring(monitoring);
        question.ask(&pod("5s"), &trials(1)).unwrap_err().to_string()
    };
    assert!(with(|m| m.scrape = time("0s")).starts_with("--scrape"));
    assert!(with(|m| m.until = time("100y")).starts_with("--scrape"));
    assert!(with(|m| m.evaluate = time("3h")).starts_with("--evaluate"));

    let mut hasty = Rule::standard();
    hasty.interval = Some(time("1ms"));
    assert!(reason(hasty).contains("its group's evaluations every 1ms"));
}

#[test]
fn versions_are_read_as_people_write_them() {
    let read = |text: &str| text.parse::<Prometheus>().map(|version| version.to_string()).ok();
    for (text, version) in [("3.5.0", "3"), ("2", "2.55"), ("v2.42.0+ds", "2.42"), ("2.5", "2.5")] {
        assert_eq!(read(text).as_deref(), Some(version));
    }
    assert_eq!(["", "1.8", "4", "2.99", "two", "3."].map(read), [const { None }; 6]);
}

const PIECES: &[&str] = &[
    RESTARTS,
    "kube_pod_status_phase",
    "rate(",
    "absent(",
    "time()",
    "a=~",
    "*",
    "sum",
    "by",
    "(",
    ")",
    "(pod)",
    "[",
    "]",
    "[5m]",
    "{",
    "}",
    "a=",
    "\"",
    "\"b\"",
    "'",
    "`",
    "\\",
    "#",
    "\n",
    " ",
    ":",
    ",",
    "@",
    "offset",
    "-",
    "+",
    ">",
    "=",
    "!",
    "~",
    "bool",
    "on",
    "group_left",
    "or",
    "unless",
    "0",
    "5m",
    "0x",
    "1e",
    "1e999",
    "0xfffffffffffffff",
    "4000000000y",
    "nan",
    ".",
    "é",
    "\u{a0}",
];

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_refused_with_a_position_or_can_be_checked(
        start in prop::sample::select(&["", RESTARTS, "x[", "x @ ", "x offset ", "x{a=\""][..]),
        pieces in prop::collection::vec((prop::sample::select(PIECES), any::<bool>()), 0..7),
    ) {
        let pieces = pieces.iter().flat_map(|&(piece, spaced)| [if spaced { " " } else { "" }, piece]);
        let text: String = [start].into_iter().chain(pieces).collect();
        match Rule::new("Any", &text) {
            Ok(rule) => {
                prop_assert!(question(rule).ask(&pod("5s"), &trials(1)).is_ok());
            }
            Err(error) => {
                let line = text.split('\n').nth(error.line - 1);
                prop_assert!(line.is_some_and(|line| error.column <= line.chars().count() + 1));
            }
        }
    }
}
