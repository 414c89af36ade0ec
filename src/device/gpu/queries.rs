//! Timestamp queries, handed out from as few query sets as will hold them: Metal allows a process only 32.

use super::context::Context;

/// A query set holds at most 4,096 timestamps, and a submit takes two.
const PAIRS_PER_SET: usize = 2048;
pub const PAIR_BYTES: u64 = 16;

/// A row of pairs, each for the beginning and the end of one submit.
#[derive(Default)]
pub struct Queries {
    /// Each set, with the first pair that is ours. Only a row that starts a set goes on in the next.
    parts: Vec<(wgpu::QuerySet, usize)>,
}

impl Queries {
    /// `rows` rows of `pairs` each.
    pub fn allocate(context: &Context, rows: usize, pairs: usize) -> Vec<Self> {
        let mut current: Option<(wgpu::QuerySet, usize)> = None;
        let mut take = |wanted: usize| {
            let (set, used) =
                current.take().filter(|(_, used)| used + wanted <= PAIRS_PER_SET).unwrap_or_else(|| {
                    let count = 2 * PAIRS_PER_SET.min(rows * pairs) as u32;
                    let descriptor =
                        wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
                    (context.device.create_query_set(&descriptor), 0)
                });
            current = Some((set.clone(), used + wanted));
            (set, used)
        };
        let sizes = (0..pairs).step_by(PAIRS_PER_SET).map(|first| PAIRS_PER_SET.min(pairs - first));
        (0..rows).map(|_| Self { parts: sizes.clone().map(&mut take).collect() }).collect()
    }

    /// `None` if the row is empty.
    pub fn timestamp_writes(&self, pair: usize) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, first) = self.parts.get(pair / PAIRS_PER_SET)?;
        let index = 2 * (first + pair % PAIRS_PER_SET) as u32;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: Some(index + 1),
        })
    }

    /// Writes the first `pairs` pairs to the start of `buffer`.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, pairs: usize, buffer: &wgpu::Buffer) {
        for ((set, first), done) in self.parts.iter().zip((0..pairs).step_by(PAIRS_PER_SET)) {
            let [from, to] = [*first, first + PAIRS_PER_SET.min(pairs - done)].map(|pair| 2 * pair as u32);
            encoder.resolve_query_set(set, from..to, buffer, done as u64 * PAIR_BYTES);
        }
    }

    pub fn destroy(&self) {
        self.parts.iter().for_each(|(set, _)| set.destroy());
    }
}
