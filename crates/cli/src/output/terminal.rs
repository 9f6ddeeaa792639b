//! Standard output and standard error. All text passes through here, and stays text.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crashloop_report::{Remark, Sampling, plain_lines};
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Result, cannot};

/// Work that is done sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// The width of standard output, if that is a terminal.
pub(crate) fn columns() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// Prints a result.
pub(crate) fn print(text: &str) -> Result<()> {
    print_with(|out| out.write_all(plain_lines(text).as_bytes()))
}

/// Prints what `write` has made safe. A reader that has gone away, like `head`, is no error.
pub(super) fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    clear_progress();
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(cannot("write", "standard output", &source))
        }
        _ => Ok(()),
    }
}

/// Prints `kind: text` on standard error.
pub(crate) fn remark(kind: &'static str, text: &str) {
    print_remarks(&[Remark::new(kind, text)]);
}

pub(crate) fn print_remarks(remarks: &[Remark]) {
    clear_progress();
    // If standard error is closed, there is nowhere left to say so.
    let _ = remarks.iter().try_for_each(|remark| writeln!(io::stderr(), "{remark}"));
}

/// Has long work draw a progress bar, if standard error is a terminal.
pub(crate) fn show_progress(sampling: &mut Sampling) {
    if !io::stderr().is_terminal() {
        return;
    }
    let began = Instant::now();
    sampling.on_progress(move |done, total| {
        if began.elapsed() > PATIENCE {
            let bar = PROGRESS.get_or_init(|| {
                let style = ProgressStyle::with_template("simulating {bar:40} {percent}%");
                ProgressBar::no_length()
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            });
            bar.set_length(total);
            bar.set_position(done);
        }
    });
}

fn clear_progress() {
    if let Some(bar) = PROGRESS.get() {
        bar.finish_and_clear();
    }
}
