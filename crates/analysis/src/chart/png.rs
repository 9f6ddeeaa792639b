//! A chart as a PNG file, with its font built in.

use plotters::prelude::{BitMapBackend, IntoDrawingArea};
use plotters::style::{FontStyle, register_font};

use super::draw::Layout;
use super::pen::FONT;
use super::{Chart, ChartError};

/// A PNG has this many pixels for each of the SVG's, so that it stays sharp on dense screens.
const PNG_SCALE: u32 = 2;

impl Chart {
    /// The chart as a PNG file.
    ///
    /// # Errors
    /// If it is too tall to draw.
    pub fn png(&self) -> Result<Vec<u8>, ChartError> {
        for (style, font) in
            [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
        {
            register_font(FONT, style, font)
                .map_err(|_| ChartError::from("its font is damaged"))?;
        }
        let layout = Layout::of(self)?;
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
