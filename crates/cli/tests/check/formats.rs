//! SARIF, GitHub's annotations, Markdown and CSV, and names that try to be more than text.

use serde_json::{Value, json};

use crate::run::{command, piped, run};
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
    let region = json!({"startLine": 13, "startColumn": 1, "endLine": 13, "endColumn": 23});
    let place = json!({"artifactLocation": {"uri": "release/orders.yaml"}, "region": region});
    for text in ["shortDescription", "fullDescription", "help"] {
        assert!(rules.as_array().unwrap().iter().all(|rule| rule[text]["text"].is_string()));
    }
    assert_eq!(results[0]["locations"][0]["physicalLocation"], place);

    let log: Value = serde_json::from_str(&with_odd_names("sarif")).unwrap();
    let result = &log["runs"][0]["results"][1];
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "a%20b%2Cc%23%25.yaml");
    let text = result["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"\[b\](c)") && text.contains("{{0}}"), "{text}");
    assert_eq!(log["runs"][0]["results"][0]["ruleId"], "not-checked");
}

#[test]
fn sarif_from_a_pipe_points_at_the_chart_and_keeps_its_fingerprints() {
    let result = |before: &str, threshold, flags: &str| {
        let web = deployment(&probe("liveness", [0, 10, 1, threshold]));
        let command = format!("check - --start-time 1m --fail-on never -o sarif {flags}");
        piped(format!("{before}{web}"), &command).json()["runs"][0]["results"][0].take()
    };
    let uri =
        |it: &Value| it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    let rendered = "---\n# Source: shop/templates/web.yaml\n";
    assert_eq!(uri(&result(rendered, 3, "")), "shop/templates/web.yaml");
    assert_eq!(uri(&result(rendered, 3, "--piped-from charts/a/")), "charts/a/templates/web.yaml");
    assert_eq!(
        uri(&result("", 3, "--piped-from prod/kustomization.yaml")),
        "prod/kustomization.yaml"
    );

    let print = |it: Value| {
        it["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
    };
    assert_eq!(print(result(rendered, 3, "")), print(result("\n\n", 4, "")));
}

#[test]
fn alike_findings_and_changes_are_said_once_and_fit_a_log() {
    let web = deployment(&probe("liveness", [0, 10, 1, 3]));
    let named = |index| web.replace("web", &format!("{}-{index}", "long-".repeat(8)));
    let all = (0..25).map(named).collect::<Vec<_>>().join("\n---\n");
    let text = piped(&all, "check - --start-time 1m").stdout;
    for once in ["can kill it after", "startupProbe:", "crashloop when"] {
        assert_eq!(text.matches(once).count(), 1, "{text}");
    }
    assert!(
        text.lines()
            .take(5)
            .any(|line| line.starts_with("slow-start-killed") && line.ends_with("25"))
    );
    let table = text.lines().skip_while(|line| !line.starts_with("WORKLOAD"));
    assert!(table.map(str::len).max() <= Some(100), "{text}");
    let log = piped(&all, "check - --start-time 1m -o github").stdout;
    assert!(
        log.lines().last().unwrap().starts_with("Found 25 errors in 25 workloads. GitHub shows 10")
    );
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let text = with_odd_names("github");
    let [broken, finding, count] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
    let start = "::error file=a b%2Cc#%25.yaml,line=1,title=slow-start-killed::./a b,c#%25.yaml:1: \
                 deployment/=a|[b](c)<i>%250A";
    assert!(finding.starts_with(start) && finding.contains("[slow-start-killed]%0A"), "{finding}");
    assert!(finding.contains("%0A  startupProbe:%0A"), "{finding}");
    assert!(
        broken.starts_with("::error file=a b%2Cc#%25.yaml,line=3,title=not-checked"),
        "{broken}"
    );
    assert_eq!(count, "Found 2 errors in 1 workload.");
}

#[test]
fn names_stay_text_in_markdown_csv_and_commands() {
    let page = with_odd_names("markdown");
    let prose: String = page.lines().filter(|line| !line.starts_with("    ")).collect();
    assert_eq!(prose.matches(r"=a\|\[b\](c)\<i\>").count(), 3, "{page}");
    assert!(!prose.contains("<i>"));

    let table = with_odd_names("csv");
    let row = csv::Reader::from_reader(table.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!((&row[2], &row[6], &row[11]), (&*format!("'{NAME}"), "20", "slow-start-killed"));

    let review: Value = serde_json::from_str(&with_odd_names("json")).unwrap();
    let words = shlex::split(review["findings"][1]["command"].as_str().unwrap()).unwrap();
    assert_eq!(words[3..7], ["-f", "./a b,c#%.yaml", "--name", &format!("deployment/{NAME}")]);
}
