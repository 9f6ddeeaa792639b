//! The file readers, through their public entry points.

mod text;
