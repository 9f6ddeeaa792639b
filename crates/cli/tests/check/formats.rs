//! SARIF, GitHub's annotations, Markdown and CSV, and names that try to be more than text.

use serde_json::{Value, json};

use crate::run::{command, run};
use crate::{deployment, each, probe};

const RELEASE: &str = "check release --start-time 45s --outage 5m --fail-on never -o";
const NAME: &str = "=a|[b](c)<i>%0A::error::'$(d)'{0}";

/// The output for a workload named [`NAME`], in a file with an odd name.
fn with_odd_names(format: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        deployment(&probe("liveness", [0, 10, 1, 3])).replace("web", &json!(NAME).to_string());
    std::fs::write(folder.path().join("a b,c#%.yaml"), manifest + "\n---\n[").unwrap();
    let output =
        command(&format!("check . --start-time 1m -o {format}")).current_dir(&folder).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[test]
fn sarif_places_each_result() {
    let log = run(&format!("{RELEASE} sarif")).json();
    let (results, rules) = (&log["runs"][0]["results"], &log["runs"][0]["tool"]["driver"]["rules"]);
    assert_eq!(each(results, "ruleId"), ["slow-start-killed", "job-gives-up"]);
    assert_eq!(rules[results[1]["ruleIndex"].as_u64().unwrap() as usize]["id"], "job-gives-up");
    let place =
        json!({"artifactLocation": {"uri": "release/orders.yaml"}, "region": {"startLine": 13}});
    assert_eq!(results[0]["locations"][0]["physicalLocation"], place);

    let log: Value = serde_json::from_str(&with_odd_names("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "a%20b%2Cc%23%25.yaml");
    let text = result["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"\[b\](c)") && text.contains("{{0}}"), "{text}");
    let notification = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert!(notification["message"]["text"].as_str().unwrap().contains("not valid YAML"));
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let text = with_odd_names("github");
    let [finding, skipped] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
    let start = "::error file=a b%2Cc#%25.yaml,line=1,title=slow-start-killed::deployment/=a|[b](c)<i>%250A";
    assert!(finding.starts_with(start) && finding.contains("%0A  startupProbe:%0A"), "{finding}");
    assert!(skipped.starts_with("::notice file=a b%2Cc#%25.yaml,line=3,"), "{skipped}");
}

#[test]
fn names_stay_text_in_markdown_csv_and_commands() {
    let page = with_odd_names("markdown");
    let prose: String = page.lines().filter(|line| !line.starts_with("    ")).collect();
    assert_eq!(prose.matches(r"=a\|\[b\](c)\<i\>").count(), 2, "{page}");
    assert!(!prose.contains("<i>"));

    let table = with_odd_names("csv");
    let row = csv::Reader::from_reader(table.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!((&row[2], &row[6], &row[11]), (&*format!("'{NAME}"), "20", "slow-start-killed"));

    let review: Value = serde_json::from_str(&with_odd_names("json")).unwrap();
    let words = shlex::split(review["findings"][0]["command"].as_str().unwrap()).unwrap();
    assert_eq!(words[3..7], ["-f", "./a b,c#%.yaml", "--name", &format!("deployment/{NAME}")]);
}
