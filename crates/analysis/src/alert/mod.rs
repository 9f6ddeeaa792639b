//! Whether a Prometheus rule catches a crash loop.
