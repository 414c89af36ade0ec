//! Where weights live on the device, and how they get there from PyTorch's layout and back.
//!
//! A layer's tensors form one matrix with a column for each output. A matrix too large for one binding
//! is cut into shards of columns. Shards are packed into flat buckets, which the optimizer updates in turn.

use super::buffer::{ALIGNMENT, STORAGE, View};
use super::layout::Layout;
use super::memory::Memory;
use crate::config::Optimizer;
use crate::device::{GroupRates, Spec};

/// Buffers with the same layout. Values that are not trained have no gradients or moments.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub layer: String,
    pub bytes: u64,
    pub weights: usize,
    pub gradients: Option<usize>,
    pub first_moments: Option<usize>,
    pub second_moments: Option<usize>,
    pub slow_weights: Option<usize>,
    /// Of the weights and of the biases. Only a bucket of one shard has any but the plain ones.
    pub rates: [GroupRates; 2],
    /// In a bucket of one shard, the quad at which its biases start.
    pub first_bias: u64,
}

impl Bucket {
    pub fn view(&self, buffer: usize) -> View {
        View { buffer, offset: 0, bytes: self.bytes }
    }

    fn buffers(&self) -> impl Iterator<Item = usize> {
        [Some(self.weights), self.gradients, self.first_moments, self.second_moments, self.slow_weights]
            .into_iter()
            .flatten()
    }
}

/// All the rows of some of a matrix's columns. Columns are counted in quads.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    bucket: usize,
    pub first_column: u64,
    pub columns: u64,
    pub weights: View,
    gradients: Option<usize>,
}

impl Shard {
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
    pub buckets: Vec<Bucket>,
    matrices: Vec<(Matrix, Vec<Shard>)>,
    bucket_limit_bytes: u64,
    /// Layers share buckets, which makes the optimizer one dispatch.
    packed: bool,
    has_second_moments: bool,
    has_slow_weights: bool,
    /// Of each tensor.
    rates: Vec<GroupRates>,
    plain_rates: GroupRates,
}

impl Parameters {
    pub(super) fn new(bucket_limit_bytes: u64, spec: &Spec) -> Self {
        Self {
            buckets: Vec::new(),
            matrices: Vec::new(),
            bucket_limit_bytes,
            packed: spec.fuse,
            has_second_moments: spec.optimizer == Optimizer::Adam,
            has_slow_weights: spec.lookahead,
            rates: (0..spec.network.tensors.len()).map(|tensor| spec.group_rates(tensor)).collect(),
            plain_rates: GroupRates { lr_scale: 1.0, weight_decay: spec.weight_decay },
        }
    }

    /// Allocates a matrix, unless that has been done.
    pub(super) fn allocate(&mut self, memory: &mut Memory, layer: &str, matrix: Matrix) -> Vec<Shard> {
        self.allocate_shards(memory, layer, matrix, self.bucket_limit_bytes)
    }

    /// Likewise, for kernels that cannot work shard by shard.
    pub(super) fn allocate_whole(&mut self, memory: &mut Memory, layer: &str, matrix: Matrix) -> Shard {
        self.allocate_shards(memory, layer, matrix, u64::MAX)[0]
    }

    fn allocate_shards(
        &mut self,
        memory: &mut Memory,
        layer: &str,
        matrix: Matrix,
        limit: u64,
    ) -> Vec<Shard> {
        let same = |known: &Matrix| known.tensors[0].tensor == matrix.tensors[0].tensor;
        if let Some((_, shards)) = self.matrices.iter().find(|(known, _)| same(known)) {
            return shards.clone();
        }
        let column_bytes = 16 * (matrix.tensors[1].first + 1);
        let all_columns = matrix.outputs.quads();
        let shard_count = all_columns.div_ceil((limit / column_bytes).max(1));
        let shard_columns = all_columns.div_ceil(shard_count);
        let mut shards = Vec::new();
        for first_column in (0..all_columns).step_by(shard_columns as usize) {
            let columns = shard_columns.min(all_columns - first_column);
            let (bucket, weights) = self.reserve(memory, layer, &matrix, columns);
            shards.push(Shard {
                bucket,
                first_column,
                columns,
                weights,
                gradients: self.buckets[bucket].gradients,
            });
        }
        self.matrices.push((matrix, shards.clone()));
        shards
    }

    fn reserve(&mut self, memory: &mut Memory, layer: &str, matrix: &Matrix, columns: u64) -> (usize, View) {
        let (first_bias, trained) = (columns * matrix.tensors[1].first, matrix.trained);
        let (bytes, rates) =
            (16 * (first_bias + columns), matrix.tensors.map(|rows| self.rates[rows.tensor]));
        let shares = self.packed && trained && rates == [self.plain_rates; 2];
        let has_room = |bucket: &Bucket| {
            bucket.gradients.is_some()
                && bucket.rates == rates
                && bucket.bytes.next_multiple_of(ALIGNMENT) + bytes <= self.bucket_limit_bytes
        };
        let shared = self.buckets.iter().position(has_room).filter(|_| shares);
        let index = shared.unwrap_or_else(|| {
            let mut buffer = |label| memory.persistent(label, STORAGE, 0).buffer;
            self.buckets.push(Bucket {
                layer: if self.packed { "optimizer" } else { layer }.into(),
                bytes: 0,
                weights: buffer("weights"),
                gradients: trained.then(|| buffer("gradients")),
                first_moments: trained.then(|| buffer("first moments")),
                second_moments: (trained && self.has_second_moments).then(|| buffer("second moments")),
                slow_weights: self.has_slow_weights.then(|| buffer("slow weights")),
                rates,
                first_bias: if rates[0] == rates[1] { 0 } else { first_bias },
            });
            self.buckets.len() - 1
        });
        let bucket = &mut self.buckets[index];
        let offset = bucket.bytes.next_multiple_of(ALIGNMENT);
        bucket.bytes = offset + bytes;
        for buffer in bucket.buffers() {
            memory.buffers[buffer].bytes = bucket.bytes;
        }
        (index, View { buffer: bucket.weights, offset, bytes })
    }

    /// One bucket's contents, from tensors in PyTorch's layout. A missing or empty tensor is all zeros.
    pub fn pack(&self, bucket: usize, tensors: &[Vec<f32>]) -> Vec<f32> {
        let mut packed = vec![0.0; self.buckets[bucket].bytes as usize / 4];
        self.for_each_value(bucket, |tensor, index, offset| {
            packed[offset] = tensors.get(tensor).and_then(|values| values.get(index)).copied().unwrap_or(0.0);
        });
        packed
    }

    /// The reverse of `pack`, into tensors that already have their lengths.
    pub fn unpack(&self, bucket: usize, packed: &[f32], tensors: &mut [Vec<f32>]) {
        self.for_each_value(bucket, |tensor, index, offset| tensors[tensor][index] = packed[offset]);
    }

    /// Calls `visit(tensor, index in the tensor, offset in the bucket)` for every value in a bucket.
    fn for_each_value(&self, bucket: usize, mut visit: impl FnMut(usize, usize, usize)) {
        // This is a transpose, and a few outputs at a time leave both sides in the cache.
        const OUTPUTS_AT_ONCE: usize = 16;
        for (matrix, shards) in &self.matrices {
            for shard in shards.iter().filter(|shard| shard.bucket == bucket) {
                let (first, width) = (4 * shard.first_column as usize, 4 * shard.columns as usize);
                let outputs: Vec<(usize, usize)> = (matrix.outputs.offsets().into_iter().enumerate())
                    .filter(|(_, column)| (first..first + width).contains(column))
                    .collect();
                for rows in matrix.tensors {
                    let inputs = rows.inputs.offsets();
                    for some in outputs.chunks(OUTPUTS_AT_ONCE) {
                        for (input, row) in inputs.iter().enumerate() {
                            let start =
                                shard.weights.offset as usize / 4 + (rows.first as usize + row) * width;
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
