//! Whether an alert rule fires for a loop.
