//! The shapes in which a matmul can be shared among threads. Sizes are in blocks of 4×4 values unless stated.

use super::limits::Limits;
use crate::config::Kernels;

/// The depth that a workgroup fetches between barriers, or a multiple of it.
pub const SLICE_DEPTH: u64 = 4;

/// Each is a file in `shaders/matmul/`, but for `Naive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// One invocation for each result, and no tiles.
    Naive,
    Registers,
    Subgroup,
    Workgroup,
    /// The only tiled one that adds in an order of its own.
    Cooperative,
}

#[derive(Clone, Copy, Debug, Hash)]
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
    pub family: Family,
    /// The rows and columns that one thread computes. Cooperative threads compute theirs together.
    pub blocks: [u64; 2],
    /// The rows and columns of threads in a workgroup.
    pub threads: [u64; 2],
    /// The depth of one turn of its loop.
    pub slice_depth: u64,
}

impl Tile {
    /// As a tuning record has it.
    pub fn name(self) -> String {
        let Self { family, blocks: [rows, columns], threads: [down, across], slice_depth } = self;
        format!("{} {rows}x{columns} {down}x{across} {slice_depth}", family as u8)
    }

    /// The rows and columns that a workgroup computes.
    pub fn span(self) -> [u64; 2] {
        let [rows, columns] = if self.family == Family::Cooperative { [1, 1] } else { self.threads };
        [rows * self.blocks[0], columns * self.blocks[1]]
    }

    pub fn grid(self, size: Size) -> [u64; 2] {
        let [rows, columns] = self.span();
        [size.rows.div_ceil(4 * rows), size.columns.div_ceil(columns)]
    }

    fn fits(self, limits: Limits) -> bool {
        let slices = 64 * self.slice_depth * (self.span()[0] + self.span()[1]);
        self.threads[0] * self.threads[1] <= limits.workgroup_threads
            && (self.family != Family::Workgroup || slices <= limits.workgroup_bytes)
    }

    /// Time, in products of two blocks on one lane, those wasted at the edges included.
    fn cost(self, size: Size, limits: Limits) -> f64 {
        let groups = self.grid(size).iter().product::<u64>() as f64;
        let ([rows, columns], [down, across]) =
            (self.blocks.map(|it| it as f64), self.threads.map(|it| it as f64));
        let products = rows * columns;
        if !matches!(self.family, Family::Registers | Family::Subgroup) {
            let fetches = 8.0 * (rows * down + columns * across);
            return groups * size.depth as f64 * (fetches + down * across * products * (1.0 + 1.0 / rows));
        }
        // A load is cheapest when all lanes want the same, and next when two share it.
        let fetch = |sharers: f64| match self.family {
            Family::Subgroup => 2.4,
            _ if sharers == down * across => 1.2,
            _ => 4.0,
        };
        // SwiftShader stores every sum at the end of each turn of a loop.
        let turn = if limits.is_narrow() { products / self.slice_depth as f64 } else { 0.0 };
        let each_k = rows * fetch(across) + columns * fetch(down) + products + turn;
        // A software adapter takes as long to compile a block of the tile as to run very many,
        // so small matmuls get small tiles and a small model starts at once.
        let compiling = 100_000.0 * products * self.slice_depth as f64;
        groups * down * across * (size.depth as f64 * each_k + 0.4 * products * products) + compiling
    }
}

impl Family {
    pub fn choose(kernels: Kernels, limits: Limits) -> Self {
        match kernels {
            Kernels::Naive => Self::Naive,
            Kernels::Registers => Self::Registers,
            Kernels::Subgroup => Self::Subgroup,
            Kernels::Workgroup => Self::Workgroup,
            Kernels::Cooperative => Self::Cooperative,
            Kernels::Auto | Kernels::Tuned => Self::choose(limits.usual_kernels(), limits),
        }
    }

    /// Those that the adapter can run for a matmul of this size.
    fn tiles(self, size: Size, limits: Limits) -> Vec<Tile> {
        let tile = |blocks, threads| Tile { family: self, blocks, threads, slice_depth: SLICE_DEPTH };
        // Threads that do not fill a subgroup leave lanes idle. A software adapter's lanes are its SIMD.
        let lanes = match (limits.subgroup_sizes, limits.software) {
            (sizes, true) => sizes.map_or(8, |[least, _]| least),
            (sizes, false) => sizes.map_or(64, |[_, most]| most.max(64)),
        };
        let in_registers = |sides: &[u64], layouts: &[[u64; 2]]| {
            let depths: &[u64] =
                if limits.is_narrow() && size.depth.is_multiple_of(2) { &[1, 2] } else { &[1] };
            let blocks = sides.iter().flat_map(|&rows| sides.iter().map(move |&columns| [rows, columns]));
            let blocks =
                blocks.filter(|[rows, columns]| rows * columns <= if limits.software { 16 } else { 4 });
            let tiles = blocks.flat_map(|blocks| layouts.iter().map(move |&threads| tile(blocks, threads)));
            tiles
                .flat_map(|tile| depths.iter().map(move |&slice_depth| Tile { slice_depth, ..tile }))
                .collect()
        };
        let mut tiles: Vec<Tile> = match self {
            Self::Naive => Vec::new(),
            Self::Registers if limits.software => in_registers(&[1, 2, 4, 8], &[[lanes, 1], [1, lanes]]),
            Self::Registers => in_registers(&[1, 2], &[[lanes / 8, 8], [lanes / 2, 2]]),
            Self::Subgroup if limits.subgroup_sizes.is_none() => Vec::new(),
            Self::Subgroup => in_registers(&[2, 4], &[[lanes / 2, 2]]),
            Self::Workgroup => vec![
                tile([2, 2], [16, 8]),
                tile([2, 2], [8, 16]),
                tile([2, 2], [8, 8]),
                tile([2, 2], [16, 4]),
                tile([2, 1], [16, 4]),
                tile([1, 1], [8, 8]),
                tile([1, 1], [16, 4]),
            ],
            Self::Cooperative => {
                Vec::from_iter(limits.subgroup_sizes.map(|[_, most]| tile([8, 8], [1, most])))
            }
        };
        tiles.retain(|tile| tile.fits(limits));
        tiles
    }

    /// The choice that needs no timing.
    pub fn likeliest(self, size: Size, limits: Limits) -> Option<Tile> {
        self.tiles(size, limits)
            .into_iter()
            .min_by(|a, b| a.cost(size, limits).total_cmp(&b.cost(size, limits)))
    }
}

/// The tiles that are worth timing, which all give the same bits: each family's likeliest, and then the others from
/// the likeliest on.
pub fn candidates(size: Size, limits: Limits) -> [Vec<Tile>; 2] {
    // On a software adapter, barriers make workgroup memory many times slower.
    let families = [Family::Workgroup, Family::Subgroup, Family::Registers];
    let families = &families[usize::from(limits.software)..];
    let likeliest: Vec<_> = families.iter().filter_map(|family| family.likeliest(size, limits)).collect();
    let mut others: Vec<_> = families.iter().flat_map(|family| family.tiles(size, limits)).collect();
    // These are faster only on a GPU with many registers or much workgroup memory, which timing alone can tell.
    let ambitious =
        [([2, 2], [16, 16], 1), ([1, 1], [16, 16], 1), ([2, 2], [16, 8], 2), ([1, 2], [16, 8], 2)].map(
            |(blocks, threads, slices)| Tile {
                family: Family::Workgroup,
                blocks,
                threads,
                slice_depth: slices * SLICE_DEPTH,
            },
        );
    others.extend(ambitious.into_iter().filter(|tile| !limits.software && tile.fits(limits)));
    others.retain(|tile| !likeliest.contains(tile));
    tiny_sort::stable::sort_by(&mut others, |a, b| a.cost(size, limits).total_cmp(&b.cost(size, limits)));
    [likeliest, others]
}
