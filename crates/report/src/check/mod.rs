//! A review of a whole release's timing.
