//! The CPU device against PyTorch and against itself.
