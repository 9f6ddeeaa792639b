//! Pasted kubectl output.
