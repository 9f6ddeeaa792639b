//! KubeletConfiguration files.
