//! Charts as plain data, and their rendering as SVG or PNG.

mod axis;
mod draw;

pub(crate) use axis::{Axis, round_step};
use plotters::prelude::{BitMapBackend, IntoDrawingArea, RGBColor, SVGBackend};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const PALETTE: [Colour; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];
pub(crate) const BLUE: Colour = PALETTE[0];
pub(crate) const RED: Colour = PALETTE[1];
pub(crate) const GREEN: Colour = PALETTE[2];
pub(crate) const AMBER: Colour = PALETTE[4];
pub(crate) const GREY: Colour = RGBColor(110, 110, 110);
pub(crate) const PALE: Colour = RGBColor(205, 205, 205);

/// A PNG has this many pixels for each of the SVG's, so that it stays sharp on dense screens.
const PNG_SCALE: u32 = 2;

pub(crate) type Colour = RGBColor;
/// A place in a panel, in the units of its axes.
pub(crate) type Point = (f64, f64);

/// The colour of the `index`th series.
pub(crate) fn colour(index: usize) -> Colour {
    PALETTE[index % PALETTE.len()]
}

/// How a series is drawn, and its sample in the legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    Line,
    Dashed,
    /// A translucent area.
    Band,
    Solid,
}

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    /// A line through the points, or the area that they enclose.
    Path { points: Vec<Point>, ink: Ink, colour: Colour },
    /// A bar in one of [`Axis::Lanes`], at least a pixel wide. `height` is a share of the lane's.
    Bar { lane: usize, from: f64, to: f64, height: f64, colour: Colour },
    /// A caption above a bar, left out where it does not fit between `from` and `to`.
    Caption { lane: usize, from: f64, to: f64, text: String },
}

/// One plotting area. A chart stacks its panels over one shared x axis.
#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub title: String,
    pub y: Axis,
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
    pub(crate) x_title: String,
    pub(crate) x: Axis,
    pub(crate) panels: Vec<Panel>,
    pub(crate) legend: Vec<(String, Ink, Colour)>,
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
    pub(crate) fn new(title: &str, x_title: &str, x: Axis) -> Self {
        let (title, x_title) = (title.to_owned(), x_title.to_owned());
        Self { title, subtitle: String::new(), x_title, x, panels: Vec::new(), legend: Vec::new() }
    }

    /// The chart as an SVG document.
    ///
    /// # Errors
    /// If it is too tall to draw.
    pub fn svg(&self) -> Result<String, ChartError> {
        let layout = draw::Layout::of(self)?;
        let mut svg = String::new();
        layout.draw(&SVGBackend::with_string(&mut svg, layout.size(1)).into_drawing_area(), 1)?;
        Ok(svg)
    }

    /// The chart as a PNG file.
    ///
    /// # Errors
    /// If it is too tall to draw.
    pub fn png(&self) -> Result<Vec<u8>, ChartError> {
        let layout = draw::Layout::of(self)?;
        // The bitmap backend does not smooth its edges, so draw at twice the size and average.
        let (width, height) = layout.size(2 * PNG_SCALE);
        let mut large = vec![0; 3 * width as usize * height as usize];
        let backend = BitMapBackend::with_buffer(&mut large, (width, height));
        layout.draw(&backend.into_drawing_area(), 2 * PNG_SCALE)?;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width / 2, height / 2);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(ChartError::from)?;
        writer.write_image_data(&halve(&large, 3 * width as usize)).map_err(ChartError::from)?;
        writer.finish().map_err(ChartError::from)?;
        Ok(file)
    }
}

/// Averages each square of four RGB pixels.
fn halve(pixels: &[u8], row_bytes: usize) -> Vec<u8> {
    let mut half = Vec::with_capacity(pixels.len() / 4);
    for rows in pixels.chunks_exact(2 * row_bytes) {
        let (upper, lower) = rows.split_at(row_bytes);
        for (a, b) in upper.chunks_exact(6).zip(lower.chunks_exact(6)) {
            let channel =
                |c: usize| [a[c], a[c + 3], b[c], b[c + 3]].map(u16::from).iter().sum::<u16>() / 4;
            half.extend([0, 1, 2].map(|c| channel(c) as u8));
        }
    }
    half
}

/// The outline of a value that holds from each point to the next, and from the last until `end`.
pub(crate) fn steps(points: impl IntoIterator<Item = Point>, end: f64) -> Vec<Point> {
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
