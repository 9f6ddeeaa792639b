//! What SARIF and GitHub's annotations have in common.

use crashloop_analysis::output::plain;

use crate::review::Finding;

/// A finding's message, then its fix and its command.
pub(super) fn full_text(finding: &Finding) -> String {
    let mut text = plain(&finding.message).into_owned();
    let fix = (format!("To fix it, merge this into {}:", finding.fix_in), &finding.fix);
    for (lead, code) in [fix, (finding.command_lead().to_owned(), &finding.command)] {
        if !code.is_empty() {
            text += &format!("\n{}", plain(&lead));
            text.extend(code.lines().map(|line| format!("\n  {}", plain(line))));
        }
    }
    text
}

/// A path as a repository spells it.
pub(super) fn from_root(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./").to_owned()
}
