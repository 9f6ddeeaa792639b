//! The part of a message that matters.

use super::table::Meaning;

/// A quote has about this many characters at most.
const LONGEST: usize = 170;
/// Of a longer one, about this many come from its beginning.
const HEAD: usize = 70;
/// In a longer one, no word has more than this.
const LONGEST_WORD: usize = 60;

/// What each layer between the kubelet and the process puts around an error.
const WRAPPERS: [&str; 15] = [
    "Error: ",
    "(combined from similar events): ",
    "rpc error: code = * desc = ",
    "Error response from daemon: ",
    "failed to create containerd task: ",
    "failed to create shim task: ",
    "failed to create shim: ",
    "OCI runtime create failed: ",
    "runc create failed: ",
    "unable to start container process: ",
    "error during container init: ",
    "container_linux.go:*: ",
    "starting container process caused: ",
    "failed to pull and unpack image *: ",
    "failed to resolve reference *: ",
];

/// A message of Kubernetes or a line of a log, on one short line.
pub(crate) fn excerpt(message: &str, is_apps_own: bool, meaning: Option<&Meaning>) -> String {
    let mut text = message.split_whitespace().collect::<Vec<_>>().join(" ");
    if !is_apps_own {
        text = WRAPPERS.into_iter().fold(text, without);
        text = text.trim_end_matches(": unknown").to_owned();
    }
    // In a sentence, backticks would mark a command to run.
    let mut text = text.replace('`', "'");
    if text.chars().count() > LONGEST {
        text = text.split(' ').map(shortened).collect::<Vec<_>>().join(" ");
    }
    if text.chars().count() <= LONGEST {
        return text;
    }
    let sign = meaning.and_then(|meaning| meaning.position(&text));
    let words: Vec<&str> = text.split(' ').collect();
    // Go's errors end with their cause, and a known sign is the cause.
    let head = fitting(words.iter(), HEAD).max(1);
    let beyond_sign = |at: usize| {
        let index = text[..at].matches(' ').count();
        index + fitting(words[index..].iter(), LONGEST - HEAD - 30).max(1)
    };
    let end = sign.map_or(words.len(), beyond_sign).max(fitting(words.iter(), LONGEST)).max(head);
    let start = end - fitting(words[head..end].iter().rev(), LONGEST - HEAD);
    let gap = if start > head { "..." } else { "" };
    let rest = if end < words.len() { "..." } else { "" };
    let parts = [&words[..head].join(" "), gap, &words[start..end].join(" "), rest];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A long path or hash by its two ends.
fn shortened(word: &str) -> String {
    let letters: Vec<char> = word.chars().collect();
    match letters.len().checked_sub(LONGEST_WORD) {
        None | Some(0) => word.to_owned(),
        Some(excess) => {
            letters[..20].iter().chain(&['.'; 3]).chain(&letters[excess + 23..]).collect()
        }
    }
}

/// How many of the words fit in `room` characters.
fn fitting<'w>(words: impl Iterator<Item = &'w &'w str>, room: usize) -> usize {
    let lengths = words.scan(0, |length, word| {
        *length += word.chars().count() + 1;
        Some(*length)
    });
    lengths.take_while(|&length| length <= room).count()
}

/// The text without a wrapper, in which `*` stands for one word.
fn without(text: String, wrapper: &str) -> String {
    let (opening, closing) = wrapper.split_once('*').unwrap_or((wrapper, ""));
    let stripped = || {
        let (before, after) = text.split_once(opening)?;
        let (word, rest) = after.split_once(closing)?;
        let is_whole = !word.contains(' ') && (before.is_empty() || before.ends_with(": "));
        // With nothing before it, the wrapper is all that names the image.
        let is_needed = before.is_empty() && opening.starts_with("failed to pull");
        (is_whole && !is_needed && !rest.is_empty()).then(|| format!("{before}{rest}"))
    };
    stripped().unwrap_or(text)
}
