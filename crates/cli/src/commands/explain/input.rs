//! Where the pods come from: a file, standard input, or numbers typed from a screenshot.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

use crashloop_report::Source;
use crashloop_report::explain::Paste;
use crashloop_report::explain::paste::{Printed, Row, Status};

use super::stream;
use crate::error::{Error, Result, cannot};
use crate::{files, output};

#[derive(clap::Args)]
pub(super) struct InputFlags {
    /// What kubectl printed: a table, describe, JSON, YAML, events or logs [default: standard
    /// input]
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
    pub(super) fn read(&self) -> Result<Paste> {
        if let Some(restarts) = self.restarts {
            return Ok(self.typed(restarts));
        }
        let path = self.path();
        let name = files::name(self.path());
        if path == Path::new("-") && !io::stdin().is_terminal() {
            let bytes = stream::read(io::stdin()).map_err(|cause| cannot("read", &name, &cause))?;
            return Paste::read(&Source::piped(bytes)?).map_err(with_typing);
        } else if path == Path::new("-") {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            let how = format!(
                "paste what kubectl printed, then press Enter and {end}.\nOr pipe it in (kubectl \
                 get pods | crashloop explain), name a file, or type the numbers (--restarts 9 \
                 --ago 86s --age 24m)."
            );
            output::remark("note", &how);
        }
        Paste::read(&files::source(path)?).map_err(with_typing)
    }

    /// The input's name and its lines, to be read as they come.
    pub(super) fn open(&self) -> Result<(String, Box<dyn BufRead>)> {
        let name = files::name(self.path());
        if self.path() == Path::new("-") {
            return Ok((name, Box::new(io::stdin().lock())));
        }
        let file = File::open(self.path()).map_err(|cause| cannot("read", &name, &cause))?;
        Ok((name, Box::new(BufReader::new(file))))
    }

    fn path(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new("-"))
    }

    fn typed(&self, restarts: u32) -> Paste {
        let status = self.status.clone().unwrap_or_else(|| Status::new("CrashLoopBackOff"));
        let mut row = Row::new(status, restarts);
        row.ready = self.ready;
        row.ago = self.ago;
        row.age = self.age;
        Paste::of_row(row)
    }
}

/// Adds to a refusal the way that needs no paste.
fn with_typing(refusal: Error) -> Error {
    Error::Usage(format!(
        "{refusal}\nOr type the numbers:\n\n    crashloop explain --restarts 9 --ago 86s --age 24m"
    ))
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
