//! From what kubectl printed, back to what the pod is doing.
