//! The command adds nothing to the library's answers.

#[allow(dead_code, reason = "its `main` only prints")]
#[path = "../../../report/examples/same_as_the_command.rs"]
mod example;

use crate::run::{piped, run};

#[test]
fn the_example_gets_the_same_json_as_the_command() {
    let when = run("when 5 --run 5s --kubernetes 1.34 -o json").answer();
    assert_eq!(example::when().unwrap(), when);
    assert_eq!(example::explain().unwrap(), piped(example::ROW, "explain -o json").answer());
}
