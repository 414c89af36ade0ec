pub const FATAL_LABEL: u32 = u32::MAX;
