//! A review for a CI system: SARIF, and GitHub's workflow annotations.

use serde_json::{Value, json};

use crate::review::{Finding, Review, Skipped};
use crate::rules::Rule;
use crate::subject::STANDARD_INPUT;
use crashloop_analysis::Result;
use crashloop_analysis::output::{plain, pretty_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

impl Review {
    /// The findings as a SARIF 2.1.0 log. What was skipped is among its notifications.
    ///
    /// # Errors
    /// If it cannot be written as JSON.
    pub fn sarif(&self) -> Result<String> {
        let rule = |rule: &Rule| {
            json!({
                "id": rule,
                "shortDescription": {"text": rule.summary()},
                "defaultConfiguration": {"level": rule.severity()},
            })
        };
        let result = |finding: &Finding| {
            json!({
                "ruleId": finding.rule,
                "ruleIndex": Rule::ALL.iter().position(|&rule| rule == finding.rule),
                "level": finding.severity,
                "message": message(&full_text(finding)),
                "locations": [location(&finding.file, finding.line)],
                "properties": {
                    "workload": finding.workload,
                    "container": finding.container,
                    "fix": finding.fix,
                    "command": finding.command,
                },
            })
        };
        let notification = |skipped: &Skipped| {
            json!({
                "level": "warning",
                "message": message(&format!("Skipped: {}", plain(&skipped.reason))),
                "locations": [location(&skipped.file, skipped.line)],
            })
        };
        let Review { findings, skipped, .. } = self;
        let run = json!({
            "tool": {"driver": {
                "name": "crashloop",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Rule::ALL.iter().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Value::from_iter(skipped.iter().map(notification)),
            }],
            "results": Value::from_iter(findings.iter().map(result)),
        });
        Ok(pretty_json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))? + "\n")
    }

    /// One workflow command for each finding and for each thing skipped, for GitHub Actions.
    pub fn github(&self) -> String {
        let Review { findings, skipped, .. } = self;
        let findings = findings.iter().map(|one| {
            annotation(
                &one.severity.to_string(),
                &one.file,
                one.line,
                one.rule.name(),
                &full_text(one),
            )
        });
        let skipped = skipped
            .iter()
            .map(|one| annotation("notice", &one.file, one.line, "Skipped", &plain(&one.reason)));
        findings.chain(skipped).collect()
    }
}

fn full_text(finding: &Finding) -> String {
    let from = finding.template.as_ref().map(|name| format!(" (from {name})")).unwrap_or_default();
    let mut text = plain(&format!("{}{from}: {}", finding.about, finding.message)).into_owned();
    for (lead, code) in finding.advice() {
        text += &format!("\n{}", plain(&lead));
        text.extend(code.lines().map(|line| format!("\n  {}", plain(line))));
    }
    text
}

/// A SARIF viewer takes `[text](target)` for a link, and `{0}` for an argument.
fn message(text: &str) -> Value {
    let mut text = text.to_owned();
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    if text.split('{').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        text = text.replace('{', "{{").replace('}', "}}");
    }
    json!({"text": text})
}

fn location(file: &str, line: usize) -> Value {
    let path = if file == STANDARD_INPUT { "stdin".to_owned() } else { from_root(file) };
    let encoded = path.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = scheme.to_owned() + &encoded.collect::<String>();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}})
}

/// A path as a repository spells it.
fn from_root(file: &str) -> String {
    file.replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./").to_owned()
}

fn annotation(level: &str, file: &str, line: usize, title: &str, text: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let place = match file {
        STANDARD_INPUT => String::new(),
        _ => {
            let file = plain(&data(&from_root(file))).replace(':', "%3A").replace(',', "%2C");
            format!("file={file},line={line},")
        }
    };
    format!("::{level} {place}title={title}::{}\n", data(text))
}
