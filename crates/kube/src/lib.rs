//! Kubernetes' formats, as crashloop reads and prints them.
//!
//! Each reader takes text, which [`text::decode`] makes from a file's bytes, and reports a
//! [`ReadError`] with the line at fault. Nothing here opens a file.
//!
//! ```
//! use crashloop_kube::{duration, text};
//!
//! let pasted = text::decode(b"\xEF\xBB\xBF754s\r\n")?;
//! assert_eq!(duration::human(pasted.parse()?), "12m");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod describe;
pub mod duration;
mod error;
pub mod kubelet_config;
pub mod manifest;
pub mod runs;
pub mod text;
pub mod yaml;

pub use error::{ErrorKind, Quoted, ReadError, Warning};
