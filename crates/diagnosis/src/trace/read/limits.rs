//! How much a trace may ask for. docs/your-job.md states the same.

use crate::platform::IN_BROWSER;

/// Of a file, and of what it unpacks to.
pub const FILE_BYTES: u64 = 50_000_000_000;
/// Real traces unpack to 10 to 40 times their size. A small file is not held to this.
pub const EXPANSION: u64 = 500;
pub const SMALL_BYTES: u64 = 16_000_000;
/// Of one event, or anything else that is parsed whole.
pub const VALUE_BYTES: usize = 16_000_000;
pub const NESTING: usize = 64;
/// Those that are held, at 24 bytes each: outermost operators, launches, kernels, markers and the user's own frames.
pub const EVENTS: usize = if IN_BROWSER { 30_000_000 } else { 200_000_000 };
/// Those of our own export and of the probe, which are held whole.
pub const OWN_EVENT_BYTES: usize = 200_000_000;
pub const THREADS: usize = 100_000;
/// Later ones go without a name.
pub const NAMES: usize = 200_000;
pub const DIAGNOSIS_BYTES: u64 = 500_000_000;
