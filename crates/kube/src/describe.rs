//! What `kubectl describe pod` prints.
