//! Passes the questions of the web page to the library, and its answers back.
