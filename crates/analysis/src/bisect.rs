//! The search for the smallest setting that is enough.

/// The lowest number from `least` to `most` that `suffices`, given that every higher one does too.
pub fn lowest(least: u32, most: u32, mut suffices: impl FnMut(u32) -> bool) -> Option<u32> {
    let mut low = least;
    let mut high = least;
    let mut step = 1_u32;
    while !suffices(high) {
        if high >= most {
            return None;
        }
        low = high + 1;
        high = high.saturating_add(step).min(most);
        step = step.saturating_mul(2);
    }
    while low < high {
        let middle = low.midpoint(high);
        if suffices(middle) { high = middle } else { low = middle + 1 }
    }
    Some(high)
}
