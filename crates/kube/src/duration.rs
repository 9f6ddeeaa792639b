//! Times as kubectl and Go print them.

use crashloop_kernel::Span;

/// A unit's suffix and its length in seconds.
type Unit = (char, u64);

const SECOND: Unit = ('s', 1);
const MINUTE: Unit = ('m', 60);
const HOUR: Unit = ('h', 3600);
const DAY: Unit = ('d', 86_400);
const YEAR: Unit = ('y', 365 * DAY.1);

/// Below each number of seconds, the unit printed and the finer one that follows it.
const FORMS: [(u64, Unit, Option<Unit>); 8] = [
    (2 * MINUTE.1, SECOND, None),
    (10 * MINUTE.1, MINUTE, Some(SECOND)),
    (3 * HOUR.1, MINUTE, None),
    (8 * HOUR.1, HOUR, Some(MINUTE)),
    (2 * DAY.1, HOUR, None),
    (8 * DAY.1, DAY, Some(HOUR)),
    (2 * YEAR.1, DAY, None),
    (8 * YEAR.1, YEAR, Some(DAY)),
];

fn form(span: Span) -> (Unit, Option<Unit>) {
    let found = FORMS.into_iter().find(|&(below, ..)| span.as_secs() < below);
    found.map_or((YEAR, None), |(_, unit, finer)| (unit, finer))
}

/// A time as kubectl prints AGE and "ago": rounded down, and coarser as it grows.
///
/// ```
/// use crashloop_kernel::Span;
///
/// assert_eq!(crashloop_kube::duration::human(Span::from_secs(599)), "9m59s");
/// assert_eq!(crashloop_kube::duration::human(Span::from_secs(659)), "10m");
/// ```
pub fn human(span: Span) -> String {
    let ((suffix, size), finer) = form(span);
    let (whole, rest) = (span.as_secs() / size, span.as_secs() % size);
    match finer {
        Some((finer, size)) if rest >= size => format!("{whole}{suffix}{}{finer}", rest / size),
        _ => format!("{whole}{suffix}"),
    }
}

/// The width of the interval that kubectl prints in the same way as `span`.
pub fn resolution(span: Span) -> Span {
    let (unit, finer) = form(span);
    Span::from_secs(finer.unwrap_or(unit).1)
}

/// A time as Go prints it, as in the back-off message: `1m20s`, `5m0s`.
pub fn go(span: Span) -> String {
    let (hours, minutes) = (span.as_secs() / HOUR.1, span.as_secs() / MINUTE.1 % 60);
    let seconds = Span::from_millis(span.as_millis() % 60_000);
    match (hours, minutes) {
        (0, 0) => seconds.to_string(),
        (0, _) => format!("{minutes}m{}s", seconds.as_secs_f64()),
        _ => format!("{hours}h{minutes}m{}s", seconds.as_secs_f64()),
    }
}
