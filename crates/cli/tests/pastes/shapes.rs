//! Other shapes that people post, written anew.
