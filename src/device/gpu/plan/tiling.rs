//! How a matmul is shared among invocations. The choice follows from the sizes and the kind of
//! adapter, never from timing, so that results repeat. Sizes are in blocks of 4×4 values unless stated.

use super::dispatch::Dispatch;
use crate::config::Kernels;
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{Flag, U32};

/// Lavapipe silently ends an invocation's loops after 65,535 iterations in all, and long f32 sums drift.
const MAX_SPLIT_DEPTH: u64 = 4096;
/// The depth that a workgroup fetches between barriers.
const SLICE_DEPTH: u64 = 4;
const REGISTER_THREADS: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// One invocation for each result, and no tiles.
    Naive,
    Registers,
    Workgroup,
}

#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Single rows, not blocks.
    pub rows: u64,
    pub columns: u64,
    pub depth: u64,
}

impl Size {
    /// Of the result, in f32.
    pub fn bytes(self) -> u64 {
        16 * self.rows * self.columns
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The rows and columns that one invocation computes.
    pub blocks: [u64; 2],
    /// The rows and columns of threads that share operands through workgroup memory, if any do.
    pub threads: Option<[u64; 2]>,
}

impl Tile {
    pub const fn registers(rows: u64, columns: u64) -> Self {
        Self { blocks: [rows, columns], threads: None }
    }

    pub const fn workgroup(blocks: [u64; 2], threads: [u64; 2]) -> Self {
        Self { blocks, threads: Some(threads) }
    }

    /// The rows and columns that are computed from one fetch of the operands.
    fn span(self) -> [u64; 2] {
        let [rows, columns] = self.threads.unwrap_or([1, 1]);
        [rows * self.blocks[0], columns * self.blocks[1]]
    }

    fn grid(self, size: Size) -> [u64; 2] {
        let [rows, columns] = self.span();
        [size.rows.div_ceil(4 * rows), size.columns.div_ceil(columns)]
    }

    /// Time in arbitrary units: fetches and multiplications, those wasted at the edges included.
    fn cost(self, size: Size) -> f64 {
        let ([rows, columns], [row_tiles, column_tiles]) = (self.span(), self.grid(size));
        let iterations = (row_tiles * column_tiles) as f64 * size.depth as f64;
        let (fetches, products) = ((rows + columns) as f64, (rows * columns) as f64);
        match self.threads {
            // A software adapter takes as long to compile a block of the tile as to run very many,
            // so small matmuls get small tiles and a small model starts at once.
            None => iterations * (2.0 * fetches + products) + 100_000.0 * products,
            Some(_) => iterations * (8.0 * fetches + products * (1.0 + 1.0 / self.blocks[0] as f64)),
        }
    }
}

impl Family {
    pub fn choose(kernels: Kernels, software: bool) -> Self {
        match kernels {
            Kernels::Naive => Self::Naive,
            Kernels::Registers => Self::Registers,
            Kernels::Auto if software => Self::Registers,
            Kernels::Auto | Kernels::Workgroup => Self::Workgroup,
        }
    }

    pub fn tiles(self) -> Vec<Tile> {
        match self {
            Self::Naive => Vec::new(),
            Self::Registers => {
                [1, 2, 4].map(|rows| [1, 2, 4].map(|columns| Tile::registers(rows, columns))).concat()
            }
            Self::Workgroup => vec![
                Tile::workgroup([2, 2], [16, 8]),
                Tile::workgroup([2, 2], [8, 16]),
                Tile::workgroup([2, 2], [8, 8]),
                Tile::workgroup([2, 2], [16, 4]),
                Tile::workgroup([2, 1], [16, 4]),
                Tile::workgroup([1, 1], [8, 8]),
                Tile::workgroup([1, 1], [16, 4]),
            ],
        }
    }

    /// A matmul with fewer tiles than this leaves cores idle, so its sum is split.
    fn tiles_wanted(self) -> u64 {
        match self {
            Self::Registers => 32 * REGISTER_THREADS,
            Self::Naive | Self::Workgroup => 256,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    size: Size,
    tile: Tile,
    pub splits: u64,
    split_depth: u64,
}

impl Tiling {
    pub fn choose(family: Family, size: Size, binding_bytes: u64) -> Self {
        const MIN_SPLIT_DEPTH: u64 = 32;
        let tiles = family.tiles().into_iter();
        let tile = tiles
            .min_by(|a, b| a.cost(size).total_cmp(&b.cost(size)))
            .expect("only tiled families are tiled");
        let wanted = (family.tiles_wanted() / tile.grid(size).iter().product::<u64>())
            .min(size.depth / MIN_SPLIT_DEPTH)
            .min(binding_bytes / size.bytes());
        Self::new(size, tile, wanted)
    }

    pub fn new(size: Size, tile: Tile, splits: u64) -> Self {
        let split_depth =
            size.depth.div_ceil(splits.max(1)).next_multiple_of(SLICE_DEPTH).min(MAX_SPLIT_DEPTH);
        Self { size, tile, splits: size.depth.div_ceil(split_depth), split_depth }
    }

    pub fn first_pass(self, matmul: Dispatch) -> Dispatch {
        let [row_tiles, column_tiles] = self.tile.grid(self.size);
        let tiles = self.splits * row_tiles * column_tiles;
        let kernel = self.sized(matmul.kernel).u32s([
            (U32::TILE_ROWS, self.tile.blocks[0]),
            (U32::TILE_COLUMNS, self.tile.blocks[1]),
            (U32::ROW_TILES, row_tiles),
            (U32::COLUMN_TILES, column_tiles),
            (U32::SPLIT_DEPTH, self.split_depth),
        ]);
        let Some([thread_rows, thread_columns]) = self.tile.threads else {
            let kernel = kernel.flag(Flag::REGISTERS, true).threads(REGISTER_THREADS);
            return Dispatch { kernel, workgroups: tiles.div_ceil(REGISTER_THREADS), ..matmul };
        };
        let threads = thread_rows * thread_columns;
        let [left_fetches, right_fetches] =
            self.tile.span().map(|span| (span * SLICE_DEPTH).div_ceil(threads));
        let kernel = kernel.flag(Flag::WORKGROUP, true).threads(threads).u32s([
            (U32::THREAD_ROWS, thread_rows),
            (U32::THREAD_COLUMNS, thread_columns),
            (U32::SLICE_DEPTH, SLICE_DEPTH),
            (U32::LEFT_FETCHES, left_fetches),
            (U32::RIGHT_FETCHES, right_fetches),
        ]);
        Dispatch { kernel, workgroups: tiles, ..matmul }
    }

    /// Adds up the partial sums of a split matmul.
    pub fn second_pass(self, matmul: Dispatch) -> Dispatch {
        let kernel = self.sized(matmul.kernel).flag(Flag::ADD_PARTIALS, true);
        let workgroups = (self.size.rows * self.size.columns).div_ceil(kernel.threads);
        Dispatch { kernel, workgroups, flops: 0.0, bytes: 0.0, ..matmul }
    }

    fn sized(self, kernel: Kernel) -> Kernel {
        kernel.u32s([
            (U32::ROW_CAPACITY, self.size.rows),
            (U32::COLUMNS, self.size.columns),
            (U32::SPLITS, self.splits),
        ])
    }
}
