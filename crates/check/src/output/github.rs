//! A review as GitHub Actions' workflow commands.

use crashloop_analysis::output::plain;

use super::blocks::{alike, skipped_line, verdict};
use super::ci::{from_root, full_text};
use crate::review::{Address, Finding, Review};

/// GitHub shows this many annotations of each level for a step.
const SHOWN: usize = 10;

impl Review {
    /// A workflow command for each finding and for each kind of thing skipped, and then the count.
    ///
    /// The log shows only a command's message, so that has the place and the rule too.
    pub fn github(&self) -> String {
        let findings = self.findings.iter().map(|finding| {
            let Finding { severity, rule, address, .. } = finding;
            let text = format!("{} [{rule}]\n{}", plain(&finding.place()), full_text(finding));
            annotation(&severity.to_string(), address, rule.name(), &text)
        });
        let skipped = alike(self.skipped.iter().filter(|it| !it.is_a_finding), |it| &it.reason);
        let skipped = skipped.iter().map(|same| {
            annotation("notice", &same[0].address, "Not looked into", &plain(&skipped_line(same)))
        });
        let by_level = alike(&self.findings, |finding| finding.severity);
        let cut = match by_level.iter().any(|findings| findings.len() > SHOWN) {
            true => format!(" GitHub shows {SHOWN} annotations of each level; this log has all."),
            false => String::new(),
        };
        findings.chain(skipped).chain([format!("{}{cut}\n", verdict(self))]).collect()
    }
}

fn annotation(level: &str, address: &Address, title: &str, text: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let place = address.path.as_ref().map(|path| {
        let file = plain(&data(&from_root(path))).replace(':', "%3A").replace(',', "%2C");
        format!("file={file},line={},", address.line)
    });
    format!("::{level} {}title={title}::{}\n", place.unwrap_or_default(), data(text))
}
