//! Layer lists, shapes and weight files.
