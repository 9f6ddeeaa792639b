//! Offers each line of a paste to the reader of each form.

use super::clean::Line;
use super::command::Command;
use super::contents::Contents;
use super::roster::Roster;
use super::{blocks, breaks, crictl, describe, event_line, fragment, log, object, table};

/// Reading stops after this many rows and events: twice the pods of the largest supported cluster.
pub const MOST_ROWS: usize = 300_000;

/// Finds the pods in any text. What is not about a pod is passed over, so this cannot fail.
pub fn read(text: &str) -> Contents {
    let mut roster = Roster::default();
    let mut lines: Vec<Line<'_>> = text.lines().zip(1..).map(Line::new).collect();
    let memory_limit =
        text.contains("imits").then(|| fragment::only_memory_limit(&lines)).flatten();
    for block in blocks::find(&lines) {
        if object::read(&lines[block.clone()], &mut roster) {
            lines[block].iter_mut().for_each(Line::clear);
        }
    }
    let lines = breaks::mend(lines);

    let mut tables = table::Reader::default();
    let mut descriptions = describe::Reader::default();
    let mut containers = crictl::Reader::default();
    let mut logs = log::Reader::default();
    let mut rows = 0;
    for (index, line) in lines.iter().enumerate() {
        if rows.max(roster.paste.pods.len()) > MOST_ROWS {
            roster.paste.stopped_at = Some(line.number);
            return roster.paste;
        }
        let words = line.words();
        let next = lines.get(index + 1);
        if tables.read(line, &words, next, &mut roster) || containers.read(line.number, &words) {
            rows += 1;
            descriptions.interrupt();
            logs.finish(&mut roster);
        } else if let Some(event) = event_line::parse(&line.text, &words, logs.is_open()) {
            rows += 1;
            descriptions.take(line, event, &mut roster);
        } else if let Some(command) = Command::parse(&words)
            .filter(|command| descriptions.may_end() && (command.is_kubectl || !logs.is_open()))
        {
            roster.note_command(line.number, command);
            descriptions.interrupt();
            logs.begin(line.number, command, &mut roster);
        } else {
            descriptions.read(line, next, &mut roster);
            match describe::is_field(line) {
                true => logs.finish(&mut roster),
                false if logs.is_open() || !descriptions.is_in_spec(line) => logs.read(line),
                false => {}
            }
        }
    }
    descriptions.finish(&mut roster);
    containers.finish(&mut roster);
    logs.finish(&mut roster);
    roster.into_contents(memory_limit)
}
