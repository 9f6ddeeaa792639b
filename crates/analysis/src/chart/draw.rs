//! Laying a chart out and drawing it. Lengths are in the SVG's pixels.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::pen::{BLACKISH, Drawn, Pen};
use super::text::{fold, shorten, text_width, wrap};
use super::{Axis, Chart, ChartError, Colour, GREY, Ink, Mark, Panel, Point};

const TALLEST: f64 = 6000.0;
const MARGIN: f64 = 28.0;
const LINE_HEIGHT: f64 = 20.0;
const LANE_HEIGHT: f64 = 52.0;
const PANEL_HEADING: f64 = 36.0;
const SWATCH: f64 = 24.0;
/// A lane has room for this many lines of its name, each this high.
const NAME_LINES: usize = 3;
const NAME_LINE_HEIGHT: f64 = 15.0;
/// The lines of each colour are drawn this far from the last's, so that equal values both show.
const LINE_OFFSET: f64 = 2.0;

const GRID: Colour = Colour(230, 230, 230);

/// Where each part of a chart goes.
pub(super) struct Layout<'c> {
    chart: &'c Chart,
    subtitle: Vec<String>,
    /// The place of each legend entry.
    legend: Vec<Point>,
    /// The place of each moment's name.
    moments: Vec<Point>,
    /// The left and right edges of every panel.
    left: f64,
    right: f64,
    /// The top and bottom of each panel.
    panels: Vec<(f64, f64)>,
    height: f64,
}

impl<'c> Layout<'c> {
    pub(super) fn of(chart: &'c Chart) -> Result<Self, ChartError> {
        let subtitle = wrap(&chart.subtitle, chart.width - 2.0 * MARGIN);
        let (mut x, mut y) = (MARGIN, MARGIN + 38.0 + LINE_HEIGHT * subtitle.len() as f64);
        let mut legend = Vec::new();
        for (label, ..) in &chart.legend {
            let width = SWATCH + 8.0 + text_width(&shorten(label, widest_key(chart)));
            if x + width > chart.width - MARGIN {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            legend.push((x, y));
            x += width + 24.0;
        }

        let labels = chart.panels.iter().flat_map(|panel| panel.y.ticks());
        let widest = labels.map(|(_, label)| text_width(&label)).fold(0.0, f64::max);
        let (left, right) =
            (MARGIN + widest.min(widest_label(chart)) + 10.0, chart.width - MARGIN - 14.0);
        let first_line = y + if chart.legend.is_empty() { 4.0 } else { LINE_HEIGHT + 8.0 };
        let moments = place_names(chart, (left, right), first_line);
        y = moments.iter().map(|place| place.1).fold(y, f64::max);

        let mut panels = Vec::new();
        y += 12.0;
        for panel in &chart.panels {
            let height = match &panel.y {
                Axis::Lanes(names) => LANE_HEIGHT * names.len() as f64,
                _ if chart.panels.len() == 1 => 360.0,
                _ => 200.0,
            };
            y += if panel.title.is_empty() { 10.0 } else { PANEL_HEADING };
            panels.push((y, y + height));
            y += height + 8.0;
        }
        let height = y + 62.0;
        if height > TALLEST {
            return Err(ChartError::from("it has too many rows; draw fewer at a time"));
        }
        Ok(Self { chart, subtitle, legend, moments, left, right, panels, height })
    }

    pub(super) fn size(&self, scale: u32) -> (u32, u32) {
        (self.chart.width as u32 * scale, self.height as u32 * scale)
    }

    pub(super) fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        scale: u32,
    ) -> Drawn {
        area.fill(&WHITE).map_err(ChartError::from)?;
        let pen = Pen { area, scale: scale.into() };
        self.draw_heading(&pen)?;
        for (panel, &edges) in self.chart.panels.iter().zip(&self.panels) {
            self.draw_panel(&pen, panel, edges)?;
        }
        let bottom = self.panels.last().map_or(0.0, |&(_, bottom)| bottom);
        self.draw_moments(&pen, bottom)?;
        for (panel, &(top, _)) in self.chart.panels.iter().zip(&self.panels) {
            pen.label(
                &shorten(&panel.title, self.chart.width - 2.0 * MARGIN),
                (MARGIN, top - 19.0),
                BLACKISH,
            )?;
        }
        let mut free_from = 0.0;
        for (value, label) in self.chart.x.ticks() {
            let half = text_width(&label) / 2.0 + 4.0;
            if self.x(value) - half >= free_from {
                pen.text(&label, (self.x(value), bottom + 16.0), HPos::Center, GREY)?;
                free_from = self.x(value) + half;
            }
        }
        pen.text(
            &self.chart.x_title,
            (self.left.midpoint(self.right), bottom + 42.0),
            HPos::Center,
            BLACKISH,
        )?;
        area.present().map_err(ChartError::from)
    }

    fn x(&self, value: f64) -> f64 {
        self.left + (self.right - self.left) * self.chart.x.place(value)
    }

    fn draw_heading<B: DrawingBackend>(&self, pen: &Pen<'_, B>) -> Drawn {
        let title = shorten(&self.chart.title, (self.chart.width - 2.0 * MARGIN) * 0.56);
        pen.title(&title, (MARGIN, MARGIN + 2.0))?;
        for (line, index) in self.subtitle.iter().zip(0..) {
            pen.text(
                line,
                (MARGIN, MARGIN + 30.0 + LINE_HEIGHT * f64::from(index)),
                HPos::Left,
                GREY,
            )?;
        }
        for ((label, ink, colour), &(x, y)) in self.chart.legend.iter().zip(&self.legend) {
            let end = x + SWATCH;
            let top = y - 6.0;
            let bottom = y + 6.0;
            match ink {
                Ink::Line | Ink::Dashed => pen.path(&[(x, y), (end, y)], *ink, *colour)?,
                _ => {
                    pen.path(&[(x, top), (end, top), (end, bottom), (x, bottom)], *ink, *colour)?
                }
            }
            pen.text(
                &shorten(label, widest_key(self.chart)),
                (end + 8.0, y),
                HPos::Left,
                BLACKISH,
            )?;
        }
        Ok(())
    }

    fn draw_moments<B: DrawingBackend>(&self, pen: &Pen<'_, B>, bottom: f64) -> Drawn {
        let moments = || self.chart.moments.iter().zip(&self.moments);
        for (moment, &(_, y)) in moments() {
            let x = self.x(moment.at.as_secs_f64());
            pen.path(&[(x, y - 6.0), (x, bottom)], Ink::Dotted, moment.colour)?;
        }
        moments().try_for_each(|(moment, &place)| pen.label(&moment.text, place, moment.colour))
    }

    fn draw_panel<B: DrawingBackend>(
        &self,
        pen: &Pen<'_, B>,
        panel: &Panel,
        (top, bottom): (f64, f64),
    ) -> Drawn {
        let y = |value| bottom - (bottom - top) * panel.y.place(value);
        for (value, _) in self.chart.x.ticks() {
            pen.rectangle((self.x(value) - 0.5, top), (self.x(value) + 0.5, bottom), GRID)?;
        }
        for (value, label) in panel.y.ticks() {
            let is_lane = matches!(panel.y, Axis::Lanes(_));
            if !is_lane {
                pen.rectangle((self.left, y(value) - 0.5), (self.right, y(value) + 0.5), GRID)?;
            }
            let colour = if is_lane { BLACKISH } else { GREY };
            let lines = fold(&label, widest_label(self.chart), NAME_LINES);
            let first = y(value) - NAME_LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0;
            for (line, index) in lines.iter().zip(0..) {
                let at = (self.left - 10.0, first + NAME_LINE_HEIGHT * f64::from(index));
                pen.text(line, at, HPos::Right, colour)?;
            }
        }
        pen.rectangle((self.left, bottom), (self.right, bottom + 1.0), GREY)?;

        let line_colours = line_colours(panel);
        for mark in &panel.marks {
            match mark {
                Mark::Path { points, ink, colour } => {
                    let rank = line_colours.iter().position(|other| other == colour);
                    let offset = LINE_OFFSET * rank.unwrap_or(0) as f64;
                    let place = |&(a, b): &Point| (self.x(a) - offset, y(b) - offset);
                    pen.path(&points.iter().map(place).collect::<Vec<_>>(), *ink, *colour)?;
                }
                &Mark::Bar { lane, from, to, height, colour } => {
                    let middle = y(lane as f64);
                    let half = LANE_HEIGHT * height / 2.0;
                    // A pixel short, so that bars that touch can be told apart.
                    let (from, to) = (self.x(from), (self.x(to) - 1.0).max(self.x(from) + 1.0));
                    pen.rectangle((from, middle - half), (to, middle + half), colour)?;
                }
                &Mark::Caption { lane, from, to, ref text } => {
                    let (from, to) = (self.x(from), self.x(to));
                    if text_width(text) + 4.0 <= to - from {
                        pen.text(
                            text,
                            (from.midpoint(to), y(lane as f64) - 13.0),
                            HPos::Center,
                            GREY,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The colours of a panel's solid lines, each once.
fn line_colours(panel: &Panel) -> Vec<Colour> {
    let mut colours = Vec::new();
    for mark in &panel.marks {
        if let Mark::Path { ink: Ink::Line, colour, .. } = mark
            && !colours.contains(colour)
        {
            colours.push(*colour);
        }
    }
    colours
}

fn widest_label(chart: &Chart) -> f64 {
    (chart.width / 3.0).min(260.0)
}

fn widest_key(chart: &Chart) -> f64 {
    (chart.width - 2.0 * MARGIN - SWATCH - 8.0).min(520.0)
}

/// Puts each moment's name beside its line, on the first line of text that has room for it.
fn place_names(chart: &Chart, (left, right): (f64, f64), first_line: f64) -> Vec<Point> {
    let mut taken: Vec<(f64, f64, f64)> = Vec::new();
    for moment in &chart.moments {
        let at = left + (right - left) * chart.x.place(moment.at.as_secs_f64());
        let width = text_width(&moment.text);
        let from = if at + 5.0 + width < chart.width - MARGIN {
            at + 5.0
        } else {
            (at - 5.0 - width).max(4.0)
        };
        let mut y = first_line;
        while taken
            .iter()
            .any(|&(a, b, line)| line == y && from < b + 12.0 && a < from + width + 12.0)
        {
            y += LINE_HEIGHT;
        }
        taken.push((from, from + width, y));
    }
    taken.into_iter().map(|(x, _, y)| (x, y)).collect()
}
