//! What pasted output of kubectl means.
