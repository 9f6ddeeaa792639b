//! A review as SARIF, with all that GitHub's code scanning asks for.

use std::collections::HashMap;

use crashloop_analysis::Result;
use crashloop_analysis::output::{plain, pretty_json};
use serde_json::{Value, json};

use super::ci::{from_root, full_text};
use crate::review::{Address, Finding, Review};
use crate::rules::Rule;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a run with more results.
const MOST_RESULTS: usize = 25_000;

impl Review {
    /// The findings as a SARIF 2.1.0 log. What was not looked into is among its notifications.
    ///
    /// # Errors
    /// If it cannot be written as JSON.
    pub fn sarif(&self) -> Result<String> {
        let mut seen = HashMap::new();
        let results = self.findings.iter().take(MOST_RESULTS).map(|finding| {
            let hash = identity(finding);
            let count: &mut u32 = seen.entry(hash).or_default();
            *count += 1;
            result(finding, &format!("{hash:016x}:{count}"))
        });
        let skipped = self.skipped.iter().filter(|skipped| !skipped.is_a_finding).map(|skipped| {
            let text = format!("Not looked into: {}", plain(&skipped.reason));
            let locations = Vec::from_iter(
                skipped.address.path.iter().map(|it| location(it, &skipped.address)),
            );
            json!({"level": "warning", "message": message(&text), "locations": locations})
        });
        let cut = (self.findings.len() > MOST_RESULTS).then(|| {
            let text = format!(
                "Only the first {MOST_RESULTS} of {} findings are listed.",
                self.findings.len()
            );
            json!({"level": "warning", "message": message(&text)})
        });
        let run = json!({
            "tool": {"driver": {
                "name": "crashloop",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Rule::ALL.iter().copied().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Value::from_iter(skipped.chain(cut)),
            }],
            "results": Value::from_iter(results),
        });
        Ok(pretty_json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))? + "\n")
    }
}

fn rule(rule: Rule) -> Value {
    let definition = rule.definition();
    json!({
        "id": rule,
        "shortDescription": {"text": definition.summary},
        "fullDescription": {"text": definition.reason},
        "help": {"text": format!("{} {}", definition.reason, definition.help)},
        "defaultConfiguration": {"level": definition.severity},
    })
}

fn result(finding: &Finding, fingerprint: &str) -> Value {
    let Finding { rule, kind, workload, address, .. } = finding;
    let about = match finding.about.as_str() {
        "" => String::new(),
        about => format!("{}: ", plain(about)),
    };
    let from = finding.template.as_ref().map(|name| format!("\nIt comes from {}.", plain(name)));
    // GitHub drops a result with no file, so piped input is filed under its workload's name.
    let made_up = || format!("{}/{workload}.yaml", if kind.is_empty() { "piped" } else { kind });
    let path = address.path.clone().unwrap_or_else(|| made_up().to_lowercase());
    json!({
        "ruleId": rule,
        "ruleIndex": Rule::ALL.iter().position(|known| known == rule),
        "level": finding.severity,
        "message": message(&(about + &full_text(finding) + &from.unwrap_or_default())),
        "locations": [location(&path, address)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {
            "workload": workload,
            "container": finding.container,
            "fix": finding.fix,
            "command": finding.command,
        },
    })
}

/// What stays the same while lines move and numbers change. It is FNV-1a, which no release alters.
fn identity(Finding { rule, namespace, kind, workload, container, .. }: &Finding) -> u64 {
    let parts = [rule.name(), namespace, kind, workload, container.as_deref().unwrap_or_default()];
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    parts.join("\0").bytes().fold(0xcbf2_9ce4_8422_2325, step)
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

fn location(path: &str, &Address { line, width, .. }: &Address) -> Value {
    let path = from_root(path);
    let encoded = path.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = scheme.to_owned() + &encoded.collect::<String>();
    let region =
        json!({"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}
