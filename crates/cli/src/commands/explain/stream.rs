//! Reading a pipe that may never end, as `kubectl get pods -w` does not.

use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crashloop_kube::text;
use crashloop_report::explain::paste;

use crate::output;

/// After this long, what has come so far is looked at.
const PATIENCE: Duration = Duration::from_secs(4);
/// Anything but a table may be one of several slow commands, so it gets this many turns of silence.
const TURNS_FOR_DETAILS: u32 = 4;

const HINT: &str = "The input is still open, so this answer is for the lines so far. To follow \
                    `kubectl get pods -w`, add --follow.";
const WAITING: &str = "Waiting for input. Pipe in what kubectl printed, or name a file.";

/// Reads to the end, or until the input shows itself to be a watch.
pub(super) fn read(mut pipe: impl Read + Send + 'static) -> io::Result<Vec<u8>> {
    let (sender, chunks) = mpsc::sync_channel(16);
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let chunk = match pipe.read(&mut buffer) {
                Ok(0) => break,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| buffer[..length].to_vec()),
            };
            if sender.send(chunk).is_err() {
                break;
            }
        }
    });

    let mut bytes = Vec::new();
    let mut turn_began = Instant::now();
    let mut silent_turns = 0;
    let mut was_empty = true;
    // One byte past the limit is enough for the decoder to refuse it.
    while bytes.len() <= text::MOST_BYTES {
        match chunks.recv_timeout(PATIENCE) {
            Ok(chunk) => {
                bytes.extend(chunk?);
                silent_turns = 0;
                if std::mem::take(&mut was_empty) {
                    turn_began = Instant::now();
                }
            }
            Err(RecvTimeoutError::Timeout) => silent_turns += 1,
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if turn_began.elapsed() < PATIENCE {
            continue;
        }
        if bytes.is_empty() && silent_turns == 1 {
            output::remark("note", WAITING);
        } else if let Some(length) = watched(&bytes, silent_turns) {
            output::remark("note", HINT);
            bytes.truncate(length);
            break;
        }
        turn_began = Instant::now();
    }
    Ok(bytes)
}

/// The length of the whole lines, if they look like a watch: a pod repeats, or all has gone quiet.
fn watched(bytes: &[u8], silent_turns: u32) -> Option<usize> {
    let length = bytes.iter().rposition(|&byte| byte == b'\n')? + 1;
    let pods = paste::read(&text::decode(&bytes[..length]).ok()?).pods;
    let repeats = pods.iter().any(|pod| pod.rows.iter().any(|row| row.watched));
    let is_a_table = pods.iter().all(|pod| !pod.is_described());
    let is_quiet = silent_turns >= if is_a_table { 1 } else { TURNS_FOR_DETAILS };
    (repeats || (is_quiet && !pods.is_empty())).then_some(length)
}
