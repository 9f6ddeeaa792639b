//! Where the pods come from: a file, standard input, or numbers typed from a screenshot.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crashloop_kube::paste::{self, Paste, Pod, Printed, Row, Status, Unreadable};

use crate::error::{Error, Result};
use crate::files;
use crate::output::{self, Remarks, plain};

/// Beyond this many, the unreadable lines are only counted on standard error.
const MOST_WARNINGS: usize = 50;

const SAMPLE: &str = "\
Give it what kubectl printed, such as

    NAME         READY   STATUS             RESTARTS      AGE
    orders-7d9   0/1     CrashLoopBackOff   9 (86s ago)   24m

or the output of `kubectl describe pod` or `kubectl get pod -o json`, or type the numbers:

    crashloop explain --restarts 9 --ago 86s --age 24m";

#[derive(clap::Args)]
pub(super) struct InputFlags {
    /// What kubectl printed: a table, describe, JSON, YAML or events [default: standard input]
    #[arg(conflicts_with = "restarts")]
    file: Option<PathBuf>,
    /// RESTARTS
    #[arg(long, value_name = "N", help_heading = "A row, typed")]
    restarts: Option<u32>,
    /// The time in brackets in RESTARTS
    #[arg(long, value_name = "TIME", requires = "restarts", help_heading = "A row, typed")]
    ago: Option<Printed>,
    /// AGE
    #[arg(long, value_name = "TIME", requires = "restarts", help_heading = "A row, typed")]
    age: Option<Printed>,
    /// STATUS [default: CrashLoopBackOff]
    #[arg(long, value_parser = status, requires = "restarts", help_heading = "A row, typed")]
    status: Option<Status>,
    /// READY, such as 1/2 [default: one container]
    #[arg(long, value_name = "N/M", value_parser = ready, requires = "restarts", help_heading = "A row, typed")]
    ready: Option<(u32, u32)>,
}

impl InputFlags {
    /// A paste with at least one pod.
    pub(super) fn read(&self, remarks: &mut Remarks) -> Result<Paste> {
        if let Some(restarts) = self.restarts {
            return Ok(self.typed(restarts));
        }
        let path = self.file.as_deref().unwrap_or(Path::new("-"));
        if path == Path::new("-") && io::stdin().is_terminal() {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            let how = format!(
                "paste what kubectl printed, then press Enter and {end}.\nOr pipe it in (kubectl \
                 get pods | crashloop explain), name a file, or type the numbers (--restarts 9 \
                 --ago 86s --age 24m)."
            );
            output::remark("note", &how);
        }
        let paste = files::read(path, |text| Ok(paste::read(text)))?;

        let mut skipped: Vec<String> = (paste.unreadable.iter().take(MOST_WARNINGS))
            .map(|line| describe(path, line))
            .collect();
        if let more @ 1.. = paste.unreadable.len() - skipped.len() {
            skipped.push(format!("{more} more lines cannot be read; -o json lists them all"));
        }
        if paste.pods.is_empty() {
            let skipped: String = skipped.iter().map(|line| format!("{}\n", plain(line))).collect();
            let problem = format!("no pod was found.\n{skipped}{SAMPLE}");
            return Err(Error::input(plain(&files::name(path)), problem));
        }
        skipped.into_iter().for_each(|warning| remarks.warn(warning));
        remarks.warn_about(path, &paste.warnings);
        Ok(paste)
    }

    fn typed(&self, restarts: u32) -> Paste {
        let status = self.status.clone().unwrap_or_else(|| Status::new("CrashLoopBackOff"));
        let mut row = Row::new(status, restarts);
        (row.ready, row.ago, row.age) = (self.ready, self.ago, self.age);
        let mut pod = Pod::default();
        pod.rows.push(row);
        let mut paste = Paste::default();
        paste.pods.push(pod);
        paste
    }
}

fn describe(path: &Path, Unreadable { line, text, reason, .. }: &Unreadable) -> String {
    format!("{}: not read, because {reason}: {text}", files::place(path, Some(*line)))
}

fn status(text: &str) -> std::result::Result<Status, &'static str> {
    let hint = "give a STATUS that kubectl prints, such as CrashLoopBackOff, Running, Error, \
                Completed, OOMKilled or Init:Error";
    Some(Status::new(text.trim())).filter(Status::is_known).ok_or(hint)
}

fn ready(text: &str) -> std::result::Result<(u32, u32), &'static str> {
    let parse = |(ready, all): (&str, &str)| Some((ready.parse().ok()?, all.parse().ok()?));
    let counts = text.trim().split_once('/').and_then(parse);
    let hint = "give the ready containers and then all of them, like 1/2";
    counts.filter(|&(ready, all)| ready <= all && all > 0).ok_or(hint)
}
