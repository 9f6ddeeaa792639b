//! What the browser's tests cannot easily see: the order of the parts, quoting, and blame.
#![allow(clippy::unwrap_used)]

use serde_json::{Value, json};

const ROW: &str = "orders-7d9 0/1 CrashLoopBackOff 9 (86s ago) 24m";
const JOB: &str = include_str!("../../../data/samples/release/migrate.yaml");

/// The fields are written as in a link: `name=text&name=text`.
fn reply(job: &str, fields: &str, text: &str) -> Vec<Value> {
    let fields: Vec<_> = fields.split('&').filter_map(|field| field.split_once('=')).collect();
    let request = json!({"job": job, "fields": fields, "text": text, "chartWidth": 800});
    let mut parts = Vec::new();
    let mut send = |part: &str| parts.push(serde_json::from_str(part).unwrap());
    crashloop_web::reply(&request.to_string(), &mut send).unwrap();
    parts
}

#[test]
fn the_answer_comes_before_the_chart_and_the_table_whatever_the_goal() {
    for goal in ["goal=3", "goal=0", "goal=1000000", "goal=2&restart-policy=Never", "when=ready"] {
        let parts = reply("ask", &format!("when=restarts&{goal}&run=5s&flags=--trials 20"), "");
        let order: Vec<_> = parts.iter().map(|part| &part["part"]).collect();
        assert_eq!(order, ["blanks", "answer", "chart", "details"], "{goal}");
    }
}

#[test]
fn a_shell_reads_the_command_as_it_was_typed() {
    let name = r#"it's $(id) "x""#;
    let flags = format!("--name {} --reduced-decay --trials=9", shlex::try_quote(name).unwrap());
    let parts = reply("ask", &format!("when=capped&run=5s&flags={flags}&compare.run=1s..9s"), "");
    let start = ["crashloop", "when", "capped", "--name", name, "--run", "5s", "--reduced-decay"];
    let end = ["--trials", "9", "--compare", "--run 1s..9s"];
    let command = parts[1]["command"].as_str().unwrap();
    assert_eq!(shlex::split(command).unwrap(), [&start[..], &end].concat());
}

#[test]
fn a_part_of_a_probe_may_name_its_container() {
    let parts = reply("ask", "when=capped&healthy-after=web=1m&liveness.period=web=5", "");
    assert!(parts[1]["command"].as_str().unwrap().ends_with("--liveness web=period=5"));
}

#[test]
fn a_problem_names_the_field_that_caused_it() {
    for (job, fields, text, field) in [
        ("ask", "run=5s&when=restarts", "", "goal"),
        ("ask", "when=capped", "", "run"),
        ("ask", "when=capped&fault=hangs", "", "healthy-until"),
        ("ask", "when=capped&fault=slow&liveness.period=5", "", "healthy-after"),
        ("ask", "when=capped&run=5s&liveness.period=x&liveness.delay=5", "", "liveness.period"),
        ("ask", "when=capped&run=5s&until=0s", "", "until"),
        ("ask", "when=capped&run=5s&max-restart-period=20m", "", "max-restart-period"),
        ("ask", "when=capped&run=5s&flags=--max-restart-period 20m", "", "flags"),
        ("ask", "when=capped&run=5s&flags=--name 'open", "", "flags"),
        ("ask", "when=capped&run=5s&flags=--trials 0", "", "flags"),
        ("ask", "when=capped&run=5s&compare.flags=oom", "", "compare.flags"),
        ("ask", "when=capped&run=5s&compare.run=soon", "", "compare.run"),
        ("ask", "when=capped&run=5s&reduced-decay=true&kubernetes=1.22", "", "reduced-decay"),
        ("ask", "when=capped&run=5s", "kind: [", "text"),
        ("paste", "to=-1", ROW, "to"),
        ("paste", "now=teatime", ROW, "now"),
        ("paste", "flags=--run 5s", ROW, "flags"),
        ("paste", "", "\0", "text"),
        ("check", "outage=nobody=5m", JOB, "outage"),
        ("check", "kubernetes=1.2", JOB, "kubernetes"),
        ("check", "", "hello", "text"),
    ] {
        let last = reply(job, fields, text).pop().unwrap();
        assert_eq!(last["field"], field, "{fields}: {last}");
    }
}
