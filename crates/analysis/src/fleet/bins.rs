//! Counts over time, in a fixed amount of memory.

use crashloop_kernel::Span;

const MOST_BINS: u64 = 100_000;
const TICK: Span = Span::from_millis(1);

/// Counts in equal steps of time. Each bin includes its end.
#[derive(Clone)]
pub(super) struct Bins {
    width: Span,
    pub counts: Vec<i64>,
    /// The bin last added to, and its first instant. Most events fall in it, which saves a division.
    recent: (usize, Span),
}

impl Bins {
    pub(super) fn new(width: Span, until: Span) -> Self {
        let counts = vec![0; until.as_millis().div_ceil(width.as_millis()) as usize];
        Self { width, counts, recent: (0, TICK) }
    }

    /// Bins that are a multiple of `unit` wide, and not too many.
    pub(super) fn fine(unit: Span, until: Span) -> Self {
        Self::new(unit * until.count(unit).div_ceil(MOST_BINS).max(1), until)
    }

    pub(super) fn width(&self) -> Span {
        self.width
    }

    #[inline]
    pub(super) fn add(&mut self, at: Span, count: i64) {
        if at.as_millis().wrapping_sub(self.recent.1.as_millis()) >= self.width.as_millis() {
            let index = (at - TICK).count(self.width);
            self.recent = (index as usize, self.width * index + TICK);
        }
        self.counts[self.recent.0] += count;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(sum, count)| *sum += count);
    }

    /// Each bin's start, end and count. The last bin ends at `until`.
    pub(super) fn iter(&self, until: Span) -> impl Iterator<Item = (Span, Span, i64)> {
        let bin = move |(&count, index)| {
            (self.width * index, (self.width * (index + 1)).min(until), count)
        };
        self.counts.iter().zip(0..).map(bin)
    }
}
