//! What a program or a web page gets from the library.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

use crashloop_report::{
    At, Case, Format, Goal, Note, Plot, PlotKind, Question, Sampling, Settings, Source, Timetable,
    When,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

fn settings(pairs: &[(&str, &str)]) -> Result<Settings, crashloop_report::Error> {
    pairs.iter().try_fold(Settings::new(), |settings, (name, text)| settings.with(name, text))
}

fn case(pairs: &[(&str, &str)]) -> Case {
    Case::from_settings(&settings(pairs).unwrap()).unwrap()
}

fn few() -> Sampling {
    Sampling::default().with_trials(50)
}

/// A base, and the same with a cap of 30 s, labelled as the command would.
fn two_caps(more: &[(&str, &str)]) -> [Case; 2] {
    let base = settings(&[&[("run", "5s")], more].concat()).unwrap();
    let change = settings(&[("max-restart-period", "30s")]).unwrap();
    let other = Case::from_settings(&base.changed_by(&change)).unwrap();
    [Case::from_settings(&base).unwrap(), other.with_label(change.to_string())]
}

#[test]
fn an_error_names_the_setting_at_fault() {
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[], "run"),
        (&[("run", "5x")], "run"),
        (&[("liveness", "period=0s")], "liveness"),
        (&[("run", "5s"), ("kubernetes", "1.9")], "kubernetes"),
        (&[("run", "5s"), ("max-restart-period", "6m")], "max-restart-period"),
        (&[("run", "5s"), ("kubernetes", "1.30"), ("reduced-decay", "")], "reduced-decay"),
        (&[("run", "5s"), ("broken-at", "9m"), ("fixed-at", "8m")], "fixed-at"),
        (&[("no-such", "1")], "no-such"),
    ];
    for (pairs, setting) in cases {
        let error =
            settings(pairs).and_then(|settings| Case::from_settings(&settings)).unwrap_err();
        assert_eq!(error.setting(), Some(setting), "{error}");
    }
}

#[test]
fn settings_display_as_flags_that_a_shell_reads_back() {
    let given = [("name", "it's $HOME"), ("reduced-decay", ""), ("probe-hangs", "web")];
    let settings = settings(&given).unwrap().with_manifests(Source::new("a b.yaml", "").unwrap());
    let words = ["--name", "it's $HOME", "--reduced-decay", "--probe-hangs=web"];
    assert_eq!(
        shlex::split(&settings.to_string()).unwrap(),
        [&words[..], &["--filename", "a b.yaml"]].concat()
    );
}

#[test]
fn notes_are_typed_and_serialize_as_their_sentences() {
    let slow = case(&[("liveness", "default"), ("healthy-after", "60s")]);
    let report = When::new(Goal::Restarts(1)).ask(&slow, &few()).unwrap();
    let [note @ Note::StartupProbe(advice)] = report.notes() else { panic!("{report:?}") };
    // Up to six ticks fall in the first 60 s.
    assert_eq!(advice.suggestion.startup.failure_threshold, 7);
    assert_eq!(serde_json::to_value(&report).unwrap()["notes"][0], note.to_string());
}

#[test]
fn a_report_serializes_as_it_renders() {
    let cases = two_caps(&[]);
    let question = At::new("4m".parse().unwrap()).with_description(true);
    for cases in [&cases[..1], &cases] {
        let answers = question.compare(cases, &few()).unwrap();
        let rendered: Value = serde_json::from_str(&answers.render(Format::Json).unwrap()).unwrap();
        assert_eq!(serde_json::to_value(&answers).unwrap(), rendered);
    }
}

#[test]
fn a_table_of_two_settings_comes_as_cells_and_as_csv() {
    let tables = Timetable::Restarts(5).compare(&two_caps(&[]), &few()).unwrap();
    let cells = tables.table();
    let column = |title| cells[0].iter().position(|heading| heading == title).unwrap();
    // Five runs of 5 s, and waits of 0, 10, 20, 40 and 80 s, or 0, 10, 20, 30 and 30 s.
    assert_eq!(cells[5][column("[1] IN THEORY")], "2m55s");
    assert_eq!(cells[5][column("[2] IN THEORY")], "1m55s");
    assert_eq!(tables.render(Format::Csv).unwrap().lines().count(), 11);
}

#[test]
fn a_chart_names_its_settings_in_words_and_marks_what_happens() {
    let cases = two_caps(&[("fixed-at", "20m"), ("deleted-at", "22m")]);
    for kind in [PlotKind::Restarts, PlotKind::Timeline] {
        let drawing = Plot::new(kind, "30m".parse().unwrap()).draw(&cases, &few()).unwrap();
        let svg = drawing.chart.svg().unwrap();
        let once = [
            "doubling to 5m",
            "doubling to 30s",
            "cause fixed",
            "pod deleted",
            "the 5m cap",
            "the 30s cap",
        ];
        for words in once {
            assert_eq!(svg.matches(words).count(), 1, "{kind:?}: {words}");
        }
        assert!(!svg.contains("--max-restart-period"));
    }
}

const NAMES: [&str; 20] = [
    "run",
    "exit",
    "failure-rate",
    "run-when-fixed",
    "liveness",
    "readiness",
    "healthy-after",
    "healthy-until",
    "post-start",
    "pre-stop",
    "shutdown",
    "fails",
    "broken-at",
    "fixed-at",
    "deleted-at",
    "node-lost-at",
    "kubelet-restarted-at",
    "backoff-limit",
    "restart-policy",
    "grace",
];
const TEXTS: [&str; 16] = [
    "0",
    "1",
    "0.5",
    "5s",
    "90s",
    "forever",
    "1s..2m",
    "2s,11m,2s",
    "exp:1m",
    "b=20s",
    "default",
    "pull",
    "OnFailure",
    "100y",
    "=",
    "",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_settings_get_an_answer_or_a_message(
        pairs in prop::collection::vec((prop::sample::select(&NAMES), prop::sample::select(&TEXTS)), 1..10),
        goal in prop::sample::select(&["3", "capped", "failed", "ready", "succeeded", "backoff"]),
    ) {
        let with = |settings: Settings, &(name, text): &(&str, &str)| {
            settings.clone().with(name, text).unwrap_or(settings)
        };
        let settings = pairs.iter().fold(settings(&[("run", "5s")]).unwrap(), with);
        let question = goal.parse::<When>().unwrap().with_horizon("1h".parse().ok());
        let sampling = Sampling::default().with_trials(3);
        match Case::from_settings(&settings).and_then(|case| question.ask(&case, &sampling)) {
            Ok(report) => prop_assert!(report.sentences()[0].ends_with('.'), "{settings}"),
            Err(error) => prop_assert!(error.setting().is_some(), "{settings}: {error}"),
        }
    }
}
