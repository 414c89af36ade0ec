//! A matmul cut into splits and tiles. The splits decide the order of addition, so they follow from the sizes and the
//! kind of adapter alone. The tile does not, so timing may choose it.

use loaderlab_core::fingerprint;

use super::limits::Limits;
use super::tile::{Family, SLICE_DEPTH, Size, Tile};
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{Flag, U32};

/// Lavapipe silently ends an invocation's loops after 65,535 iterations in all, and long f32 sums drift.
const MAX_SPLIT_DEPTH: u64 = 4096;
const MIN_SPLIT_DEPTH: u64 = 32;
/// A result with fewer blocks than this leaves cores idle, so its sum is split.
const SOFTWARE_BLOCKS: u64 = 8192;
const HARDWARE_BLOCKS: u64 = 65_536;

#[derive(Clone, Copy, Debug, Hash)]
pub struct Splits {
    pub count: u64,
    depth: u64,
}

impl Splits {
    pub fn choose(size: Size, limits: Limits) -> Self {
        let blocks = if limits.software { SOFTWARE_BLOCKS } else { HARDWARE_BLOCKS };
        let wanted = (blocks / (size.rows.div_ceil(4) * size.columns))
            .min(size.depth / MIN_SPLIT_DEPTH)
            .min(limits.binding_bytes / size.bytes());
        let depth = size.depth.div_ceil(wanted.max(1)).next_multiple_of(SLICE_DEPTH).min(MAX_SPLIT_DEPTH);
        Self { count: size.depth.div_ceil(depth), depth }
    }
}

/// A matmul that has all but its tile.
#[derive(Clone, Debug, Hash)]
pub struct Product {
    kernel: Kernel,
    pub size: Size,
    splits: Splits,
}

impl Product {
    pub fn new(kernel: Kernel, size: Size, splits: Splits) -> Self {
        let kernel = kernel.flag(Flag::PARTIALS, splits.count > 1).u32s([
            (U32::ROW_CAPACITY, size.rows),
            (U32::COLUMNS, size.columns),
            (U32::SPLITS, splits.count),
            (U32::SPLIT_DEPTH, splits.depth),
        ]);
        Self { kernel, size, splits }
    }

    /// Its name in a tuning record.
    pub fn key(&self) -> u32 {
        fingerprint(self)
    }

    /// The kernel, and its workgroups.
    pub fn first_pass(&self, tile: Tile) -> (Kernel, u64) {
        let ([rows, columns], [down, across]) = (tile.blocks, tile.threads);
        let ([group_rows, group_columns], [row_tiles, column_tiles]) = (tile.span(), tile.grid(self.size));
        let kernel = self.kernel.clone().threads(down * across).u32s([
            (U32::TILE_ROWS, rows),
            (U32::TILE_COLUMNS, columns),
            (U32::THREAD_ROWS, down),
            (U32::THREAD_COLUMNS, across),
            (U32::GROUP_ROWS, group_rows),
            (U32::GROUP_COLUMNS, group_columns),
            (U32::SLICE_DEPTH, tile.slice_depth),
            (U32::ROW_TILES, row_tiles),
            (U32::COLUMN_TILES, column_tiles),
        ]);
        let fetches = |span: u64| (span * tile.slice_depth).div_ceil(down * across);
        let kernel = match tile.family {
            Family::Naive | Family::Registers => kernel.flag(Flag::REGISTERS, true),
            Family::Subgroup => kernel
                .flag(Flag::SUBGROUPS, true)
                .u32s([(U32::ROW_PAIRS, rows / 2), (U32::COLUMN_PAIRS, columns / 2)]),
            Family::Workgroup => kernel.flag(Flag::WORKGROUP, true).u32s([
                (U32::LEFT_FETCHES, fetches(group_rows)),
                (U32::RIGHT_FETCHES, fetches(group_columns)),
            ]),
            Family::Cooperative => kernel.flag(Flag::COOPERATIVE, true),
        };
        (kernel, self.splits.count * row_tiles * column_tiles)
    }

    /// Adds up the partial sums of a split matmul.
    pub fn second_pass(&self) -> (Kernel, u64) {
        let kernel = self.kernel.clone().flag(Flag::ADD_PARTIALS, true);
        let workgroups = (self.size.rows * self.size.columns).div_ceil(kernel.threads);
        (kernel, workgroups)
    }
}
