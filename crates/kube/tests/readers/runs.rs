use crashloop_kube::ErrorKind;
use crashloop_kube::runs::read;

use crate::sample;

#[track_caller]
fn seconds(text: &str, column: Option<&str>) -> Vec<f64> {
    let runs = read(text, column).unwrap_or_else(|error| panic!("{text}: {error}"));
    runs.times.iter().map(|time| time.as_secs_f64()).collect()
}

#[test]
fn the_sample_is_read() {
    assert_eq!(seconds(&sample("runs.csv"), None), [3.2, 4.0, 12.5, 2.8, 95.0]);
    let runs = read(&sample("runs.csv"), None).unwrap();
    assert_eq!((&*runs.column, runs.warnings), ("run_seconds", vec![]));
}

#[test]
fn every_way_of_saving_gives_the_same_times() {
    for text in [
        "1.5\n90\n1200",
        "```csv\nrun\n1.5\n90\n1200\n```",
        "day,seconds\n1,1.5\n2,90\n3,1200",
        "a,1.5\nb,90\nc,1200",
        "run\n1,5\n90\n1200",
        "run\n1,5\n90,0\n1.200,0",
        "pod;run\na;1,5\nb;90\nc;1.200",
        "pod\trun\na\t1.5\nb\t90\nc\t1,200",
        "sep=;\npod;run\na,b;1,5\nb;90\nc;1 200",
        "pod, run\n\"a, b\", \"1.5\"\n\nb,=\"90\"\n,,\nc,'1.2E+03,",
        "Run times,,\nExported,2024,\n,,\npod,exit code,Duration\na,1,1.5\nb,1,90\nc,1,1200",
        "Crashes\n\nvalue\n1.5\n90\nvalue\n1200",
        "# from the logs, by hand\n,run\n0,1.5\n1,90\n2,1200",
        "run,seconds\n1,1.5\n2,90\n3,1200",
        "pod,durationMs\norders-d,1500\nb,90000\nc,20m",
        "pod,Uptime (min)\na,0.025\nb,1.5\nc,20",
        "pod,duration\n,min\na,0.025\nb,1.5\nc,20",
        "pod,run\na,1500ms\nb,1m30s\nc,20 minutes",
        "started,run\n10:00:00,00:01.5\n10:05:00,0:01:30\n10:10:00,00:20:00",
        "NAME     RUN\norders   1.5\nb        90\nc        1200",
        "| pod | run |\n|---|--:|\n| a | 1.5 |\n| b | 90 |\n| c | 1200 |",
    ] {
        assert_eq!(seconds(text, None), [1.5, 90.0, 1200.0], "{text}");
        assert_eq!(read(text, None).unwrap().warnings, [], "{text}");
    }
}

#[test]
fn a_column_is_chosen_by_heading_or_number() {
    for column in ["Second Try", "second_try", "2"] {
        assert_eq!(seconds("first,Second Try\n1,2\n3,4", Some(column)), [2.0, 4.0]);
    }
    let error = read("a,b\n1,2", Some("c")).unwrap_err();
    assert_eq!(error.message, "there is no column \"c\"; give --column one of \"a\" or \"b\"");
}

#[test]
fn rows_without_a_run_are_left_out_aloud() {
    let text = "pod,run\na,N/A\n\nb,2\nc,\nd,3\nTotal,5";
    assert_eq!(seconds(text, None), [2.0, 3.0]);
    let warnings = read(text, None).unwrap().warnings;
    assert_eq!(warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [Some(2), Some(7)]);
    assert!(read("2\n3\n4\n9", None).unwrap().warnings[0].message.contains("total"));
}

#[test]
fn doubt_and_mistakes_are_refused_on_their_line() {
    for (text, kind, line) in [
        ("", ErrorKind::Missing, None),
        ("pod,run_seconds\n", ErrorKind::Missing, None),
        ("pod,restarts\na,3", ErrorKind::Missing, Some(1)),
        ("day,run\n1,2", ErrorKind::Ambiguous, Some(1)),
        ("c,d\n1,2", ErrorKind::Ambiguous, Some(1)),
        ("pod;run\na;7\nb;1,234", ErrorKind::Ambiguous, Some(3)),
        ("run\n1:30", ErrorKind::Ambiguous, Some(2)),
        ("run\n3\n\n\nsoon", ErrorKind::Invalid, Some(5)),
        ("pod,run\na,oops\nb,3", ErrorKind::Invalid, Some(2)),
        ("run\n3\n-4", ErrorKind::Invalid, Some(3)),
        ("run\n1e400", ErrorKind::Invalid, Some(2)),
        ("pod,run\na,3,2\nb,4,5", ErrorKind::Syntax, Some(2)),
        ("pod,run\na,3\n\"b,4\nc,5", ErrorKind::Syntax, Some(3)),
        (&"1\n".repeat(2_000_001), ErrorKind::TooLarge, None),
    ] {
        let error = read(text, None).expect_err(text);
        assert_eq!((error.kind, error.line), (kind, line), "{text:.50}: {error}");
    }
}
