//! Where weights live on the device, and how they get there from PyTorch's layout and back.
//!
//! A layer's tensors form one matrix with a column for each output. A matrix too large for one binding
//! is cut into slabs of columns. Slabs are packed into pages, and the optimizer updates a page at a time.

use super::memory::Memory;
use super::{ALIGNMENT, Layout, View};

/// Four buffers with the same layout, or only the first for values that are not trained.
#[derive(Clone, Debug)]
pub struct Page {
    pub layer: String,
    pub bytes: u64,
    pub weights: usize,
    pub gradients: Option<usize>,
    pub first_moments: Option<usize>,
    pub second_moments: Option<usize>,
}

impl Page {
    pub fn view(&self, buffer: usize) -> View {
        View { buffer, offset: 0, bytes: self.bytes }
    }

    fn buffers(&self) -> impl Iterator<Item = usize> {
        [Some(self.weights), self.gradients, self.first_moments, self.second_moments].into_iter().flatten()
    }
}

/// All the rows of some of a matrix's columns. Columns are counted in quads.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    page: usize,
    pub first_column: u64,
    pub columns: u64,
    pub weights: View,
    gradients: Option<usize>,
}

impl Slab {
    pub fn gradient(&self) -> View {
        View { buffer: self.gradients.expect("only trained matrices have gradients"), ..self.weights }
    }
}

/// A tensor of shape `[outputs][inputs]`, and the rows of a matrix that hold it.
#[derive(Clone, Copy)]
pub struct Rows {
    pub tensor: usize,
    pub first: u64,
    pub inputs: Layout,
}

impl Rows {
    pub fn single(tensor: usize, row: u64) -> Self {
        Self { tensor, first: row, inputs: Layout::list(1) }
    }
}

/// A weight and a bias, or a mean and a variance. The second is always the last row.
pub struct Matrix {
    pub tensors: [Rows; 2],
    pub outputs: Layout,
    pub trained: bool,
}

pub struct Parameters {
    pub pages: Vec<Page>,
    matrices: Vec<(Matrix, Vec<Slab>)>,
    page_limit_bytes: u64,
    /// Layers share pages, which makes the optimizer one dispatch.
    packed: bool,
    has_second_moments: bool,
}

impl Parameters {
    pub(super) fn new(page_limit_bytes: u64, packed: bool, has_second_moments: bool) -> Self {
        Self { pages: Vec::new(), matrices: Vec::new(), page_limit_bytes, packed, has_second_moments }
    }

    /// Finds room for a matrix, unless it has some already.
    pub(super) fn place(&mut self, memory: &mut Memory, layer: &str, matrix: Matrix) -> Vec<Slab> {
        self.place_in_slabs(memory, layer, matrix, self.page_limit_bytes)
    }

    /// Likewise, for kernels that cannot work slab by slab.
    pub(super) fn place_whole(&mut self, memory: &mut Memory, layer: &str, matrix: Matrix) -> Slab {
        self.place_in_slabs(memory, layer, matrix, u64::MAX)[0]
    }

    fn place_in_slabs(&mut self, memory: &mut Memory, layer: &str, matrix: Matrix, limit: u64) -> Vec<Slab> {
        let same = |known: &Matrix| known.tensors[0].tensor == matrix.tensors[0].tensor;
        if let Some((_, slabs)) = self.matrices.iter().find(|(known, _)| same(known)) {
            return slabs.clone();
        }
        let column_bytes = 16 * (matrix.tensors[1].first + 1);
        let all_columns = matrix.outputs.quads();
        let slab_count = all_columns.div_ceil((limit / column_bytes).max(1));
        let slab_columns = all_columns.div_ceil(slab_count);
        let mut slabs = Vec::new();
        for first_column in (0..all_columns).step_by(slab_columns as usize) {
            let columns = slab_columns.min(all_columns - first_column);
            let (page, weights) = self.reserve(memory, layer, columns * column_bytes, matrix.trained);
            slabs.push(Slab { page, first_column, columns, weights, gradients: self.pages[page].gradients });
        }
        self.matrices.push((matrix, slabs.clone()));
        slabs
    }

    fn reserve(&mut self, memory: &mut Memory, layer: &str, bytes: u64, trained: bool) -> (usize, View) {
        let has_room = |page: &Page| {
            page.gradients.is_some()
                && page.bytes.next_multiple_of(ALIGNMENT) + bytes <= self.page_limit_bytes
        };
        let shared = self.pages.iter().position(has_room).filter(|_| self.packed && trained);
        let place = shared.unwrap_or_else(|| {
            let mut buffer = |label| memory.keep(label, 0).buffer;
            self.pages.push(Page {
                layer: if self.packed { "optimizer" } else { layer }.into(),
                bytes: 0,
                weights: buffer("weights"),
                gradients: trained.then(|| buffer("gradients")),
                first_moments: trained.then(|| buffer("first moments")),
                second_moments: (trained && self.has_second_moments).then(|| buffer("second moments")),
            });
            self.pages.len() - 1
        });
        let page = &mut self.pages[place];
        let offset = page.bytes.next_multiple_of(ALIGNMENT);
        page.bytes = offset + bytes;
        for buffer in page.buffers() {
            memory.buffers[buffer].bytes = page.bytes;
        }
        (place, View { buffer: page.weights, offset, bytes })
    }

    /// One page's contents, from tensors in PyTorch's layout. A missing or empty tensor is all zeros.
    pub fn pack(&self, page: usize, tensors: &[Vec<f32>]) -> Vec<f32> {
        let mut packed = vec![0.0; self.pages[page].bytes as usize / 4];
        self.pair_up(page, |tensor, index, place| {
            packed[place] = tensors.get(tensor).and_then(|values| values.get(index)).copied().unwrap_or(0.0);
        });
        packed
    }

    /// The reverse of `pack`, into tensors that already have their lengths.
    pub fn unpack(&self, page: usize, packed: &[f32], tensors: &mut [Vec<f32>]) {
        self.pair_up(page, |tensor, index, place| tensors[tensor][index] = packed[place]);
    }

    /// Calls `visit(tensor, index in the tensor, place in the page)` for every value in a page.
    fn pair_up(&self, page: usize, mut visit: impl FnMut(usize, usize, usize)) {
        // This is a transpose, and a few outputs at a time keep both sides in the cache.
        const OUTPUTS_AT_ONCE: usize = 16;
        for (matrix, slabs) in &self.matrices {
            for slab in slabs.iter().filter(|slab| slab.page == page) {
                let (first, width) = (4 * slab.first_column as usize, 4 * slab.columns as usize);
                let outputs: Vec<(usize, usize)> = (matrix.outputs.places().into_iter().enumerate())
                    .filter(|(_, column)| (first..first + width).contains(column))
                    .collect();
                for rows in matrix.tensors {
                    let inputs = rows.inputs.places();
                    for some in outputs.chunks(OUTPUTS_AT_ONCE) {
                        for (input, row) in inputs.iter().enumerate() {
                            let start =
                                slab.weights.offset as usize / 4 + (rows.first as usize + row) * width;
                            for (output, column) in some {
                                visit(rows.tensor, output * inputs.len() + input, start + column - first);
                            }
                        }
                    }
                }
            }
        }
    }
}
