//! Offers each line of a paste to the reader of each form.

use super::clean::Line;
use super::command::Command;
use super::roster::Roster;
use super::{Contents, blocks, crictl, describe, event_line, object, table};

/// Reading stops after this many rows and events: twice the pods of the largest supported cluster.
pub const MOST_ROWS: usize = 300_000;

/// Finds the pods in any text. What is not about a pod is passed over, so this cannot fail.
pub fn read(text: &str) -> Contents {
    let mut roster = Roster::default();
    let mut lines: Vec<Line<'_>> = text.lines().zip(1..).map(Line::new).collect();
    for block in blocks::find(&lines) {
        if object::read(&lines[block.clone()], &mut roster) {
            lines[block].iter_mut().for_each(Line::clear);
        }
    }

    lines.retain(|line| !line.text.trim().is_empty());
    lines.dedup_by(|next, line| table::rejoin(line, next));

    let mut tables = table::Reader::default();
    let mut descriptions = describe::Reader::default();
    let mut containers = crictl::Reader::default();
    let mut rows = 0;
    for (index, line) in lines.iter().enumerate() {
        if rows.max(roster.paste.pods.len()) > MOST_ROWS {
            roster.paste.stopped_at = Some(line.number);
            return roster.paste;
        }
        let (words, next) = (line.words(), lines.get(index + 1));
        if tables.read(line, &words, next, &mut roster) || containers.read(line.number, &words) {
            rows += 1;
            descriptions.interrupt();
        } else if let Some(message) = event_line::parse(&words) {
            rows += 1;
            descriptions.take(line, message, &mut roster);
        } else if let Some(command) = Command::parse(&words).filter(|_| descriptions.may_end()) {
            roster.note_command(line.number, command.namespace, command.pod);
            descriptions.interrupt();
        } else {
            descriptions.read(line, next, &mut roster);
        }
    }
    descriptions.finish(&mut roster);
    containers.finish(&mut roster);
    roster.into_paste()
}
