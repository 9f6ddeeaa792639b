//! Maps that run on rayon's current thread pool, or one item at a time without the feature
//! `threads`. Either way the results come in order.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// `each(0)` to `each(count - 1)`.
pub fn map_range<U: Send>(count: usize, each: impl Fn(usize) -> U + Send + Sync) -> Vec<U> {
    indices(count).map(each).collect()
}

/// Like [`map_range`], but an error ends the work early.
///
/// # Errors
/// One of those that `each` gives.
pub fn try_map_range<U: Send, E: Send>(
    count: usize,
    each: impl Fn(usize) -> Result<U, E> + Send + Sync,
) -> Result<Vec<U>, E> {
    indices(count).map(each).collect()
}

/// `each` of every item.
pub fn map<'i, T: Sync, U: Send>(
    items: &'i [T],
    each: impl Fn(&'i T) -> U + Send + Sync,
) -> Vec<U> {
    map_range(items.len(), |index| each(&items[index]))
}

#[cfg(feature = "threads")]
fn indices(count: usize) -> rayon::range::Iter<usize> {
    (0..count).into_par_iter()
}

#[cfg(not(feature = "threads"))]
fn indices(count: usize) -> std::ops::Range<usize> {
    0..count
}

/// How many threads share the work.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}
