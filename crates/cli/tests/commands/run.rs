//! Running the binary in `data/samples`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Examples that name their files from the root. Every other test sets its own folder.
pub(crate) fn examples() -> trycmd::TestCases {
    std::env::set_current_dir(root().canonicalize().unwrap()).unwrap();
    trycmd::TestCases::new()
}

#[derive(Debug)]
pub(crate) struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Standard output, after a clean exit.
    pub(crate) fn answer(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.stdout
    }

    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.answer()).unwrap()
    }

    /// Asserts a refusal with no output whose message has all of `words`.
    #[track_caller]
    pub(crate) fn is_refused(&self, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{self:?}");
        assert_eq!(self.stderr.matches("error: ").count(), 1, "{self:?}");
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in {:?}", self.stderr);
        }
    }
}

pub(crate) fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crashloop"));
    command.args(shlex::split(arguments).unwrap()).current_dir(root().join("data/samples"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn piped(input: impl AsRef<[u8]>, arguments: &str) -> Output {
    let mut child = command(arguments).spawn().unwrap();
    // A command that refuses its flags does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub(crate) fn run(arguments: &str) -> Output {
    piped("", arguments)
}

pub(crate) fn json(arguments: &str) -> Value {
    run(&format!("{arguments} -o json")).json()
}

/// One field of each of an answer's rows.
pub(crate) fn column(answer: &Value, field: &str) -> Value {
    answer["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}
