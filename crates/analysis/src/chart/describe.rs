//! A chart in words, for those who cannot see it.

use super::{Axis, Chart, Colour, Ink, Mark, Panel, Point};
use crate::output::words::{about, percent, rate, some_of};

impl Chart {
    /// What the chart shows, as its alternative text: each line's course, each lane's bars, and the
    /// moments that are marked.
    pub fn description(&self) -> String {
        let heading = [&self.title, &self.subtitle, &self.x_title].map(String::clone);
        let panels = self.panels.iter().flat_map(|panel| self.describe(panel));
        let moments = (self.moments.iter())
            .map(|moment| format!("At {}: {}", about(moment.at.as_secs_f64()), moment.text));
        let parts = heading.into_iter().chain(panels).chain(moments).filter(|it| !it.is_empty());
        parts.map(|part| format!("{}.", part.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
    }

    fn describe(&self, panel: &Panel) -> Vec<String> {
        let series: Vec<String> = match &panel.y {
            Axis::Lanes(names) => {
                names.iter().enumerate().map(|(lane, name)| self.lane(panel, lane, name)).collect()
            }
            y => {
                let course = |mark: &Mark| match mark {
                    Mark::Path { points, ink: Ink::Line, colour } => self.line(points, *colour, y),
                    _ => None,
                };
                panel.marks.iter().filter_map(course).collect()
            }
        };
        [panel.title.clone()].into_iter().chain(series).collect()
    }

    /// Its value at each quarter of the way.
    fn line(&self, points: &[Point], colour: Colour, y: &Axis) -> Option<String> {
        let (start, end) = (points.first()?.0, points.last()?.0);
        let values = (1..=4).filter_map(|quarter| {
            let x = end - (end - start) * f64::from(4 - quarter) / 4.0;
            let &(_, value) = points.iter().rfind(|point| point.0 <= x)?;
            Some(format!("{} at {}", y.read(value), self.x.read(x)))
        });
        let values = values.collect::<Vec<_>>().join(", ");
        Some(self.key(colour).map_or(values.clone(), |key| format!("{key}: {values}")))
    }

    /// Its bars, by what the legend calls them.
    fn lane(&self, panel: &Panel, lane: usize, name: &str) -> String {
        let kinds = self.legend.iter().filter_map(|(key, _, wanted)| {
            let range = |mark: &Mark| match *mark {
                Mark::Bar { lane: own, from, to, colour, .. }
                    if own == lane && colour == *wanted =>
                {
                    Some(format!("{} to {}", self.x.read(from), self.x.read(to)))
                }
                _ => None,
            };
            let ranges: Vec<_> = panel.marks.iter().filter_map(range).collect();
            (!ranges.is_empty()).then(|| format!("{key}, {}", some_of(ranges.into_iter())))
        });
        format!("{name}: {}", kinds.collect::<Vec<_>>().join("; "))
    }

    fn key(&self, colour: Colour) -> Option<&str> {
        self.legend.iter().find(|key| key.2 == colour).map(|key| key.0.as_str())
    }
}

impl Axis {
    fn read(&self, value: f64) -> String {
        match self {
            Self::Time(_) | Self::LogTime(..) => about(value),
            Self::Share => percent(value),
            Self::Number { .. } | Self::Lanes(_) if value.fract() == 0.0 => value.to_string(),
            Self::Number { .. } | Self::Lanes(_) => rate(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use crashloop_kernel::Span;

    use super::*;
    use crate::chart::{BLUE, Moment, RED, steps};

    #[test]
    fn it_gives_the_course_of_a_line_and_the_bars_of_a_lane() {
        let mut chart = Chart::new("Title", "Age", Axis::Time(Span::from_secs(240)));
        chart.legend = vec![("slow".into(), Ink::Solid, BLUE), ("run".into(), Ink::Solid, RED)];
        let points = steps([(0.0, 0.0), (50.0, 1.0), (180.0, 2.0)], 240.0);
        let marks = vec![Mark::Path { points, ink: Ink::Line, colour: BLUE }];
        let y = Axis::Number { highest: 2.0, whole: true };
        chart.panels.push(Panel { title: "RESTARTS".into(), y, marks });
        let bar = |from, to| Mark::Bar { lane: 0, from, to, height: 0.5, colour: RED };
        let marks = vec![bar(0.0, 5.0), bar(50.0, 70.0)];
        chart.panels.push(Panel {
            title: String::new(),
            y: Axis::Lanes(vec!["web".into()]),
            marks,
        });
        chart.moments.push(Moment::new(Span::from_secs(90), "cause fixed".into()));

        assert_eq!(
            chart.description(),
            "Title. Age. RESTARTS. slow: 1 at 1m, 1 at 2m, 2 at 3m, 2 at 4m. \
             web: run, 0s to 5s, 50s to 1m10s. At 1m30s: cause fixed."
        );
    }
}
