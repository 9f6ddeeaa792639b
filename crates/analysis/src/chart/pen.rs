//! Text, rectangles and lines on any of plotters' backends, at any scale.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::text::{TEXT_SIZE, text_width};
use super::{ChartError, Colour, Ink, Point};

/// A browser falls back along this list; the PNG has the first embedded.
pub(super) const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const TITLE_SIZE: f64 = 24.0;
pub(super) const BLACKISH: Colour = Colour(30, 30, 30);

pub(super) type Drawn = Result<(), ChartError>;

pub(super) struct Pen<'a, B: DrawingBackend> {
    pub area: &'a DrawingArea<B, Shift>,
    pub scale: f64,
}

impl<B: DrawingBackend> Pen<'_, B> {
    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    pub(super) fn text(&self, text: &str, at: Point, anchor: HPos, colour: Colour) -> Drawn {
        let font = (FONT, TEXT_SIZE * self.scale).into_font().color(&rgb(colour));
        self.styled(text, at, font.pos(Pos::new(anchor, VPos::Center)))
    }

    /// Text that hides any line behind it.
    pub(super) fn label(&self, text: &str, (x, y): Point, colour: Colour) -> Drawn {
        if text.is_empty() {
            return Ok(());
        }
        self.rectangle((x, y - 8.0), (x + text_width(text), y + 8.0), Colour(255, 255, 255))?;
        self.text(text, (x, y), HPos::Left, colour)
    }

    pub(super) fn title(&self, text: &str, at: Point) -> Drawn {
        let font =
            (FONT, TITLE_SIZE * self.scale, FontStyle::Bold).into_font().color(&rgb(BLACKISH));
        self.styled(text, at, font.pos(Pos::new(HPos::Left, VPos::Center)))
    }

    fn styled(&self, text: &str, at: Point, style: TextStyle<'_>) -> Drawn {
        // XML cannot hold these even when escaped.
        let text = text
            .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
        // The bitmap backend sets text a little higher than a browser does.
        let drop = if self.scale > 1.0 { 1.8 } else { 0.0 };
        self.area
            .draw_text(&text, &style, self.pixel((at.0, at.1 + drop)))
            .map_err(ChartError::from)
    }

    pub(super) fn rectangle(&self, from: Point, to: Point, colour: Colour) -> Drawn {
        let rectangle = Rectangle::new([self.pixel(from), self.pixel(to)], rgb(colour).filled());
        self.area.draw(&rectangle).map_err(ChartError::from)
    }

    pub(super) fn path(&self, points: &[Point], ink: Ink, colour: Colour) -> Drawn {
        let mut points: Vec<_> = points.iter().map(|&point| self.pixel(point)).collect();
        points.dedup();
        let colour = rgb(colour);
        let length = |length: f64| (length * self.scale).round() as u32;
        match ink {
            _ if points.len() < 2 => Ok(()),
            Ink::Line => {
                self.area.draw(&PathElement::new(points, colour.stroke_width(length(2.0))))
            }
            Ink::Dashed => {
                let style = colour.stroke_width(length(1.2));
                self.area.draw(&DashedPathElement::new(points, length(5.0), length(3.0), style))
            }
            Ink::Dotted => {
                let style = colour.stroke_width(length(1.0));
                self.area.draw(&DashedPathElement::new(points, length(2.0), length(3.0), style))
            }
            Ink::Band => self.area.draw(&Polygon::new(points, colour.mix(0.22))),
            Ink::Solid => self.area.draw(&Polygon::new(points, colour)),
        }
        .map_err(ChartError::from)
    }
}

fn rgb(Colour(red, green, blue): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}
