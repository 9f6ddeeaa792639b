//! Times as text, and the distributions that they are drawn from.

use std::f64::consts::LN_2;

use crashloop_kernel::{
    Container, Detail, Distribution, DistributionError, EventKind, Span, SpanError, Timing,
};

use crate::support::*;

#[test]
fn a_span_is_read_as_go_kubectl_and_prometheus_print_it() {
    for (text, millis) in [
        ("300s", 300_000),
        ("5m0s", 300_000),
        ("1.5h", 5_400_000),
        ("500ms", 500),
        ("2d9h", 205_200_000),
        ("1w", 604_800_000),
        ("2y3d", 733 * 86_400_000),
        ("90", 90_000),
        ("0.3", 300),
        (".5s", 500),
        (" 1m 30s ", 90_000),
        ("1999µs", 1),
        ("100y", Span::LONGEST.as_millis()),
    ] {
        assert_eq!(text.parse(), Ok(Span::from_millis(millis)), "{text:?}");
    }
}

#[test]
fn what_is_not_a_span_is_refused_with_the_cause() {
    for text in ["", "s", ".", "1.2.3s", "5m30", "1 2", "5s!", "NaN", "forever", "５s"] {
        assert_eq!(text.parse::<Span>(), Err(SpanError::Malformed(text.into())), "{text:?}");
    }
    assert_eq!("5min".parse::<Span>(), Err(SpanError::UnknownUnit("min".into())));
    assert_eq!("-5s".parse::<Span>(), Err(SpanError::Negative));
    assert_eq!("100y1ms".parse::<Span>(), Err(SpanError::TooLong));
    assert_eq!("9".repeat(100).parse::<Span>(), Err(SpanError::TooLong));
}

#[test]
fn a_span_prints_without_its_zero_parts() {
    let printed =
        [0, 250, 1500, 60_500, 300_000, 205_200_000].map(|ms| Span::from_millis(ms).to_string());
    assert_eq!(printed, ["0s", "250ms", "1.5s", "1m0.5s", "5m", "2d9h"]);
}

#[test]
fn each_form_of_spec_is_read() {
    for (text, spec) in [
        ("5s", Distribution::Fixed(secs(5))),
        ("forever", Distribution::FOREVER),
        ("never", Distribution::FOREVER),
        ("2s, 11m,forever", Distribution::List(vec![secs(2), secs(660), Span::FOREVER])),
        ("1..30", Distribution::Uniform(secs(1), secs(30))),
        ("exp:2m", Distribution::Exponential(secs(120))),
        ("lognormal:10s:1m", Distribution::LogNormal(secs(10), secs(60))),
        ("weibull:30s:1.5", Distribution::Weibull(secs(30), 1.5)),
    ] {
        assert_eq!(text.parse(), Ok(spec));
    }
}

#[test]
fn what_is_not_a_spec_is_refused_with_the_cause() {
    let error = |text: &str| text.parse::<Distribution>().unwrap_err();
    for text in ["normal:5s:1s", "exp:1s:2s", "lognormal:5s", "1:30"] {
        assert_eq!(error(text), DistributionError::Distribution(text.into()));
    }
    for text in
        ["30s..1s", "exp:0", "lognormal:1m:10s", "weibull:0:1", "weibull:1s:0", "weibull:1s:inf"]
    {
        assert!(matches!(error(text), DistributionError::Parameter(_)), "{text}");
    }
    for text in ["2s,,3s", "2s,", "1s..forever", "..5s"] {
        assert!(matches!(error(text), DistributionError::Time(_)), "{text}");
    }
}

/// How long the first run lasts in each trial, in seconds.
fn draws(run: Distribution, timings: impl IntoIterator<Item = Timing>) -> Sample {
    let app = with(Container::new("app"), |c| c.run = run);
    let scenario = pod([app], |s| s.first_start = Distribution::ZERO);
    let draw = |timing| {
        let (exits, _) = gather(&scenario, timing, at(3000), Detail::Runs, |at, _, kind| {
            matches!(kind, EventKind::Exited { .. }).then(|| at.as_secs_f64())
        });
        exits.first().copied().unwrap_or(f64::INFINITY)
    };
    timings.into_iter().map(draw).collect()
}

#[test]
fn draws_have_the_quantiles_of_their_distribution() {
    // The 5th, 50th and 95th percentiles, from each distribution's formula.
    let exponential = [-0.95_f64.ln(), LN_2, 20_f64.ln()];
    for (text, quantiles) in [
        ("10s..30s", [11.0, 20.0, 29.0]),
        ("exp:100s", exponential.map(|unit| 100.0 * unit)),
        ("lognormal:10s:40s", [2.5, 10.0, 40.0]),
        ("weibull:30s:2", exponential.map(|unit| 30.0 * unit.sqrt())),
    ] {
        let spec: Distribution = text.parse().unwrap();
        let sample = draws(spec.clone(), trials(20_000));
        for (quantile, share) in quantiles.into_iter().zip([0.05, 0.5, 0.95]) {
            let below = sample.share(|draw| draw <= quantile);
            let error = (share * (1.0 - share) / 20_000_f64).sqrt();
            assert!((below - share).abs() < 4.0 * error, "{text}: {below} are under {quantile}");
        }
        assert!((draws(spec, [Timing::Nominal]).mean() - quantiles[1]).abs() < 0.001, "{text}");
    }
}

#[test]
fn measured_times_are_equally_likely_and_nominally_give_their_median() {
    let measured = Distribution::Measured([4, 95, 3].map(secs).to_vec());
    let sample = draws(measured.clone(), trials(6000));
    for time in [3.0, 4.0, 95.0] {
        assert!((sample.share(|draw| draw == time) - 1.0 / 3.0).abs() < 0.025);
    }
    assert_eq!(draws(measured, [Timing::Nominal]).mean(), 4.0);
}

#[test]
fn a_random_time_other_than_a_lag_leaves_no_nominal_answer() {
    let has_nominal = |run| lone(crashing("app", run)).has_nominal();
    assert_eq!(
        ["5s", "1s,2s", "5s..5s", "1s..2s", "exp:1s"].map(has_nominal),
        [true, true, true, false, false]
    );
}
