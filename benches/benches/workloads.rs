//! Times every workload: `cargo bench -p crashloop-benches`.

use std::time::Duration;

use crashloop_benches::{Outcome, WORKLOADS};
use criterion::Criterion;

fn main() -> Outcome<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for (name, prepare) in WORKLOADS {
        let work = prepare()?;
        // A workload that fails would look fast.
        work()?;
        criterion.bench_function(name, |bencher| bencher.iter(&work));
    }
    criterion.final_summary();
    Ok(())
}
