//! What the browser's tests cannot easily see: the order of the parts, quoting, and blame.
#![allow(clippy::unwrap_used, clippy::panic)]

use crashloop_web::{Block, Part, Problem, Request};
use serde_json::json;

const ROW: &str = "orders-7d9 0/1 CrashLoopBackOff 9 (86s ago) 24m";
const JOB: &str = include_str!("../../../data/samples/release/migrate.yaml");

/// The fields are written as in a link: `name=text&name=text`.
fn reply(job: &str, fields: &str, text: &str) -> Vec<Part> {
    let fields: Vec<_> = fields.split('&').filter_map(|field| field.split_once('=')).collect();
    let request =
        json!({"job": job, "fields": fields, "text": text, "clock": 0, "chartWidth": 800});
    let mut parts = Vec::new();
    serde_json::from_value::<Request>(request).unwrap().reply(&mut |part| parts.push(part));
    parts
}

fn problem(job: &str, fields: &str, text: &str) -> Problem {
    match &reply(job, fields, text)[..] {
        [Part::Problem(problem)] => problem.clone(),
        parts => panic!("{fields} gave {parts:?}"),
    }
}

#[test]
fn the_answer_comes_before_the_chart_and_the_table() {
    let parts = reply("ask", "goal=3&run=5s&compare.run=9s&flags=--trials 50", "");
    let [Part::Answer { columns, .. }, Part::Chart { .. }, Part::Details { blocks, .. }] =
        &parts[..]
    else {
        panic!("{parts:?}")
    };
    let labels: Vec<_> = columns.iter().map(|column| column.label.as_deref()).collect();
    assert_eq!(labels, [Some("base"), Some("--run 9s")]);
    let Some(Block::Table(rows)) = blocks.last() else { panic!("{blocks:?}") };
    let restarts: Vec<_> = rows.iter().map(|row| row[0].as_str()).collect();
    assert_eq!(restarts, ["RESTART", "1", "2", "3"]);
}

#[test]
fn a_goal_that_is_far_off_or_never_reached_gets_every_part() {
    for fields in ["goal=0", "goal=1000000", "goal=ready", "goal=2&restart-policy=Never"] {
        let parts = reply("ask", &format!("{fields}&run=5s&flags=--trials 20"), "");
        assert!(matches!(parts[..], [_, Part::Chart { .. }, Part::Details { .. }]), "{fields}");
    }
}

#[test]
fn a_shell_reads_the_command_as_it_was_typed() {
    let name = r#"it's $(id) "x""#;
    let flags = format!("--name {} --reduced-decay --trials=9", shlex::try_quote(name).unwrap());
    let parts = reply("ask", &format!("goal=2&run=5s&flags={flags}&compare.run=1s..9s"), "");
    let Part::Answer { command, .. } = &parts[0] else { panic!("{parts:?}") };
    let start = ["crashloop", "when", "2", "--trials", "9", "--run", "5s", "--name", name];
    let end = ["--reduced-decay", "--compare", "--run 1s..9s"];
    assert_eq!(shlex::split(command).unwrap(), [&start[..], &end].concat());
}

#[test]
fn a_problem_names_the_field_that_caused_it() {
    for (job, fields, text, field) in [
        ("ask", "run=5s", "", "goal"),
        ("ask", "goal=3", "", "run"),
        ("ask", "goal=3&run=5s&until=0s", "", "until"),
        ("ask", "goal=3&run=5s&max-restart-period=20m", "", "max-restart-period"),
        ("ask", "goal=3&run=5s&flags=--max-restart-period 20m", "", "flags"),
        ("ask", "goal=3&run=5s&flags=--name 'open", "", "flags"),
        ("ask", "goal=3&run=5s&flags=--trials 0", "", "flags"),
        ("ask", "goal=3&run=5s&compare.flags=oom", "", "compare.flags"),
        ("ask", "goal=3&run=5s&run=9s&compare.run=soon", "", "compare.run"),
        ("ask", "goal=3&run=5s&reduced-decay=&kubernetes=1.22", "", "reduced-decay"),
        ("ask", "goal=3&run=5s", "kind: [", "text"),
        ("paste", "to=-1", ROW, "to"),
        ("paste", "now=teatime", ROW, "now"),
        ("paste", "flags=--run 5s", ROW, "flags"),
        ("paste", "", "\0", "text"),
        ("check", "outage=nobody=5m", JOB, "outage"),
        ("check", "kubernetes=1.2", JOB, "kubernetes"),
    ] {
        let problem = problem(job, fields, text);
        assert_eq!(problem.field.as_deref(), Some(field), "{fields}: {}", problem.message);
    }
}

#[test]
fn a_name_that_looks_like_markup_comes_through_whole() {
    let name = r"<b>*a*|`b`\[c](d)&amp;";
    let parts = reply("check", "", &JOB.replacen("migrate", &format!("'{name}'"), 1));
    let Part::Answer { columns, .. } = &parts[0] else { panic!("{parts:?}") };
    let Some(Block::Table(rows)) = columns[0].blocks.last() else { panic!("{columns:?}") };
    assert_eq!(rows[1][0], format!("job/{name}"));
}
