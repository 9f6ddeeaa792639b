//! What the charts say. How they look is judged by eye.

use crashloop_analysis::{restarts_chart, timeline_chart};
use crashloop_kernel::Timing;

use crate::{crashing, plain, time, trials};

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| !line.starts_with('<')).collect()
}

#[test]
fn axes_read_in_minutes_and_hours() {
    let scenario = plain("5s");
    let svg =
        restarts_chart(&[("base", &scenario)], time("4h"), &trials(20)).unwrap().svg().unwrap();
    for label in ["30m", "1h", "1h30m", "4h", "typical pod (median)", "90% of pods"] {
        assert!(texts(&svg).contains(&label), "{label}");
    }
}

#[test]
fn a_timeline_names_each_wait() {
    let scenario = plain("5s");
    let svg = timeline_chart(&[("base", &scenario)], time("11m"), Timing::Nominal)
        .unwrap()
        .svg()
        .unwrap();
    for wait in ["40s", "1m20s", "2m40s", "5m"] {
        assert!(texts(&svg).contains(&wait), "{wait}");
    }
}

#[test]
fn names_stay_text() {
    let scenario = crashing("5s", |setup| setup.containers[0].name = "<script>&\u{1b}".into());
    let chart = timeline_chart(&[("base", &scenario)], time("5m"), Timing::Nominal).unwrap();
    assert!(texts(&chart.svg().unwrap()).contains(&"&lt;script&gt;&amp;\u{fffd}"));

    let png = chart.png().unwrap();
    let image = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    assert_eq!(image.info().width, 1920);
}
