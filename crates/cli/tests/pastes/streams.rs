//! Input that stays open.

use std::io::{BufRead, BufReader, Write};

use serde_json::Value;

use crate::run::{command, piped};
use crate::support::{covers, stdout};

const HEADER: &str = "NAME    READY   STATUS             RESTARTS      AGE\n";
const WAITING: &str = "web-0   0/1     CrashLoopBackOff   4 (20s ago)   2m\n";

#[test]
fn an_open_watch_gets_an_answer_and_a_hint() {
    let mut child = command("explain").spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    write!(open, "{HEADER}{WAITING}web-0   0/1     CrashLoo").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().starts_with("web-0 is looping"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("--follow"));
}

#[test]
fn each_row_is_answered_before_the_next_comes() {
    let mut child = command("explain --follow -o json").spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut after = |rows: &str| {
        open.write_all(rows.as_bytes()).unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()
    };
    let first = after(&format!("{HEADER}db-0 1/1 Running 0 5d\n{WAITING}"));
    assert!(first["name"] == "web-0" && covers(&first["next_restart_seconds"], 65.0));
    // The first of these two rows changes nothing.
    let second =
        after("web-0 0/1 CrashLoopBackOff 4 (50s ago) 2m30s\nweb-0 0/1 Error 5 (88s ago) 3m8s\n");
    assert!(second["restarts"] == 5 && covers(&second["next_restart_seconds"], 165.0));
    drop(open);
    assert!(child.wait().unwrap().success());
}

#[test]
fn following_gives_one_line_a_change_in_every_format() {
    let watch = format!("{HEADER}{WAITING}{WAITING}web-0 0/1 Terminating 4 (30s ago) 2m10s\n");
    for (format, lines) in [("text", 2), ("markdown", 2), ("json", 2), ("csv", 3)] {
        assert_eq!(stdout(&format!("explain --follow -o {format}"), &watch).lines().count(), lines);
    }
    let output = piped("no pods here\n", "explain --follow");
    output.is_refused(&["no pod"]);
}
