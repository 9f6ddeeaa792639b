//! A chart as an SVG document.

use plotters::prelude::{IntoDrawingArea, SVGBackend};

use super::draw::Layout;
use super::{Chart, ChartError};

impl Chart {
    /// The chart as an SVG document.
    ///
    /// # Errors
    /// If it is too tall to draw.
    pub fn svg(&self) -> Result<String, ChartError> {
        let layout = Layout::of(self)?;
        let mut svg = String::new();
        layout.draw(&SVGBackend::with_string(&mut svg, layout.size(1)).into_drawing_area(), 1)?;
        Ok(svg)
    }
}
