//! The values of flags that are not a scenario's.

pub(crate) use crashloop_report::positive_time as length;

pub(crate) fn percentile(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_start_matches('p').trim_end_matches('%').parse().ok();
    percent
        .filter(|&p| 0.0 < p && p <= 100.0)
        .ok_or("give a number above 0 and up to 100, such as 99.9")
}
