//! Charts as plain data, and their rendering as SVG or PNG.
#![cfg_attr(not(feature = "charts"), allow(dead_code, reason = "nothing draws the data"))]

mod axis;
mod describe;
#[cfg(feature = "charts")]
mod draw;
#[cfg(feature = "charts")]
mod pen;
#[cfg(feature = "png")]
mod png;
#[cfg(feature = "charts")]
mod svg;
#[cfg(feature = "charts")]
mod text;

pub use axis::{Axis, round_step};
use crashloop_kernel::Span;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const PALETTE: [Colour; 7] = [
    Colour(0, 114, 178),
    Colour(213, 94, 0),
    Colour(0, 158, 115),
    Colour(204, 121, 167),
    Colour(230, 159, 0),
    Colour(86, 180, 233),
    Colour(60, 60, 60),
];
/// The first series' colour.
pub const BLUE: Colour = PALETTE[0];
/// For what goes wrong.
pub const RED: Colour = PALETTE[1];
/// For what goes well.
pub const GREEN: Colour = PALETTE[2];
/// For what lies between those two.
pub const AMBER: Colour = PALETTE[4];
/// For what belongs to no one series.
pub const GREY: Colour = Colour(110, 110, 110);
/// For waiting.
pub const PALE: Colour = Colour(205, 205, 205);

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(u8, u8, u8);

/// A place in a panel, in the units of its axes.
pub type Point = (f64, f64);

/// The colour of the `index`th series.
pub fn colour(index: usize) -> Colour {
    PALETTE[index % PALETTE.len()]
}

/// How a series is drawn, and its sample in the legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// An unbroken line.
    Line,
    /// A thin line of dashes.
    Dashed,
    /// A thin line of dots.
    Dotted,
    /// A translucent area.
    Band,
    /// An opaque area.
    Solid,
}

/// Something drawn in a panel. Its places are in the units of the axes.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Mark {
    /// A line through the points, or the area that they enclose.
    Path { points: Vec<Point>, ink: Ink, colour: Colour },
    /// A bar in one of [`Axis::Lanes`], at least a pixel wide. `height` is a share of the lane's.
    Bar { lane: usize, from: f64, to: f64, height: f64, colour: Colour },
    /// A caption above a bar, left out where it does not fit between `from` and `to`.
    Caption { lane: usize, from: f64, to: f64, text: String },
}

/// A moment on the x axis, marked by a line through every panel and named above them.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// Its place on the axis.
    pub at: Span,
    /// Its name.
    pub text: String,
    /// The colour of its line and its name.
    pub colour: Colour,
}

impl Moment {
    /// A grey one.
    pub fn new(at: Span, text: String) -> Self {
        Self { at, text, colour: GREY }
    }
}

/// One plotting area. A chart stacks its panels over one shared x axis.
#[derive(Clone, Debug)]
pub struct Panel {
    /// Its heading, which may be empty.
    pub title: String,
    /// Its own axis.
    pub y: Axis,
    /// What is drawn, from the back to the front.
    pub marks: Vec<Mark>,
}

/// A chart, ready to be rendered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chart {
    /// Its heading.
    pub title: String,
    /// Smaller text under the heading, such as what was assumed.
    pub subtitle: String,
    /// The words under the x axis.
    pub x_title: String,
    /// The axis that all panels share.
    pub x: Axis,
    /// From the top down.
    pub panels: Vec<Panel>,
    /// The name of each series, and how it is drawn.
    pub legend: Vec<(String, Ink, Colour)>,
    /// In the order of time.
    pub moments: Vec<Moment>,
    width: f64,
}

/// Why a chart could not be rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chart could not be drawn: {0}")]
pub struct ChartError(String);

impl ChartError {
    fn from(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl Chart {
    /// A chart with no panel yet.
    pub fn new(title: &str, x_title: &str, x: Axis) -> Self {
        let title = title.to_owned();
        let x_title = x_title.to_owned();
        Self {
            title,
            subtitle: String::new(),
            x_title,
            x,
            panels: Vec::new(),
            legend: Vec::new(),
            moments: Vec::new(),
            width: 960.0,
        }
    }

    /// Sets its width in the SVG's pixels, which is 960 at first, and is kept from 400 to 1,600.
    #[must_use]
    pub fn with_width(self, pixels: u32) -> Self {
        Self { width: pixels.clamp(400, 1600).into(), ..self }
    }
}

/// The outline of a value that holds from each point to the next, and from the last until `end`.
pub fn steps(points: impl IntoIterator<Item = Point>, end: f64) -> Vec<Point> {
    let mut outline: Vec<Point> = Vec::new();
    for (x, y) in points {
        match outline.last() {
            Some(&(_, level)) if level == y => {}
            Some(&(_, level)) => outline.extend([(x, level), (x, y)]),
            None => outline.push((x, y)),
        }
    }
    outline.extend(outline.last().map(|&(_, level)| (end, level)));
    outline
}
