//! Measured run times in a CSV file.
