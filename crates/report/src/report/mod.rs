//! An answer in every form: figures, sentences, a table and remarks.

mod comparison;
mod page;
mod single;

pub use comparison::Comparison;
pub(crate) use page::Layout;
pub use single::Report;
