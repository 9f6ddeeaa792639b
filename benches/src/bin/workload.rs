//! Runs one workload once on one thread, for callgrind to count. With no argument, lists them.

use crashloop_benches::{Outcome, WORKLOADS, Work};

fn main() -> Outcome<()> {
    let Some(wanted) = std::env::args().nth(1) else {
        WORKLOADS.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(());
    };
    let (_, prepare) =
        WORKLOADS.iter().find(|(name, _)| *name == wanted).ok_or("no such workload")?;
    // With no second thread, nothing spins or steals, so the count repeats.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    counted_work(&prepare()?)
}

/// Callgrind counts only inside this function, which it finds by name.
#[inline(never)]
fn counted_work(work: &Work) -> Outcome<()> {
    std::hint::black_box(work())
}
