//! The line that a stack's time is put on, and what kind of work it is.

use super::frame::{Frame, Mark, is_among};
use super::parts::waste_in;
use crate::finding::Place;
use crate::sampled::{Call, Nature};

/// These run the user's code, so a line that calls one has only set it going.
const FRAMEWORKS: &str = "lightning pytorch_lightning transformers.trainer ultralytics keras ignite fastai \
    composer mmengine accelerate";
const MOVING: &str = "torch.utils.data._utils.collate torch.utils.data._utils.pin_memory torch.storage \
    torch.multiprocessing multiprocessing.reduction multiprocessing.resource_sharer";
const CONVERTING: &str = "float double astype div div_ to_tensor to_dtype stack";
/// A loop in one of these is the work itself, and no helper's.
const STAGES: &str = "__call__ forward __getitem__ __getitems__ __iter__ __next__ run main <module>";

#[derive(Clone, Copy)]
pub enum BatchShape {
    Large,
    OfSmallRows,
    Other,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blame {
    pub nature: Nature,
    pub place: Option<Place>,
    pub is_direct: bool,
    pub through: Option<Call>,
}

impl Blame {
    /// The first `loop_depth` frames are the loop's own.
    pub fn of(frames: &[&Frame], loop_depth: usize, batches: BatchShape) -> Self {
        let own = blamed_frame(frames, loop_depth);
        let called = &frames[own.map_or(0, |index| index + 1)..];
        let is_on_the_loop = own.is_none_or(|index| index < loop_depth);
        let is_a_runner = |frame: &&Frame| frame.is_in("torch.utils.data") || frame.is_in(FRAMEWORKS);
        let only_asks = match own {
            Some(_) if is_on_the_loop => called.iter().any(|it| is_a_runner(it) || it.is_a_loader()),
            Some(_) => {
                called.iter().any(|it| it.is_in("torch.utils.data.dataloader") || it.is_in(FRAMEWORKS))
            }
            None => true,
        };
        Self {
            nature: waste_in(frames).unwrap_or_else(|| nature_of(frames, loop_depth, batches)),
            place: own.map(|index| frames[index].place()),
            is_direct: !only_asks,
            through: match own {
                Some(index) if !only_asks => first_call(frames[index], called),
                _ => last_call(called),
            },
        }
    }

    /// Python collects its garbage wherever the script happens to be.
    pub fn of_collecting() -> Self {
        let through = Some(Call { package: None, name: "gc".into() });
        Self { nature: Nature::CollectingGarbage, place: None, is_direct: false, through }
    }
}

/// The innermost of the user's own. A helper that only turns its own loop is put on the line that calls it, where
/// its cost is whole.
fn blamed_frame(frames: &[&Frame], loop_depth: usize) -> Option<usize> {
    let mut index = frames.iter().rposition(|frame| frame.is_own())?;
    let is_innermost = index + 1 == frames.len();
    index = holder_of(frames, index);
    let frame = frames[index];
    let is_a_stage = index < loop_depth
        || frame.has(Mark::Generator)
        || is_among(&frame.function, STAGES)
        || ["batch", "collate", "transform", "valid", "eval"]
            .iter()
            .any(|word| frame.function.contains(word));
    if is_innermost && frame.has(Mark::InLoop) && !is_a_stage && index > 0 && frames[index - 1].is_own() {
        index = holder_of(frames, index - 1);
    }
    Some(index)
}

/// A comprehension or a lambda is put on the statement that holds it, unless it was handed to another function.
fn holder_of(frames: &[&Frame], mut index: usize) -> usize {
    const MOST_LINES_APART: u32 = 3;
    let holds = |outer: &Frame, inner: &Frame| {
        outer.is_own() && outer.file == inner.file && outer.line.abs_diff(inner.line) <= MOST_LINES_APART
    };
    while index > 0 && frames[index].is_inline() && holds(frames[index - 1], frames[index]) {
        index -= 1;
    }
    index
}

/// What a line calls, by the name that the line has for it.
fn first_call(line: &Frame, called: &[&Frame]) -> Option<Call> {
    let Some(callee) = called.iter().find(|frame| !frame.is_inline()) else {
        return Some(Call { package: None, name: line.call.clone()? });
    };
    let name = match line.call_name() {
        Some(name) if !callee.is_own() => name,
        _ => &callee.function,
    };
    Some(Call { package: callee.package().map(String::from), name: name.into() })
}

/// The innermost function that is of an installed package, since Python's own say little.
fn last_call(called: &[&Frame]) -> Option<Call> {
    let is_telling = |frame: &&&Frame| !frame.has(Mark::StandardLibrary) && !frame.is_inline();
    let frame = called.iter().rfind(is_telling).or(called.last())?;
    Some(Call { package: frame.package().map(String::from), name: frame.function.clone() })
}

fn nature_of(frames: &[&Frame], loop_depth: usize, batches: BatchShape) -> Nature {
    let Some(innermost) = frames.last() else { return Nature::Code };
    let from_the_users = &frames[frames.iter().rposition(|frame| frame.is_own()).unwrap_or(0)..];
    let converts = innermost.calls(CONVERTING) || is_among(&innermost.function, CONVERTING);
    // A line of the loop that calls nothing and yet takes long lets go of the batch before.
    let frees = frames.len() == loop_depth && innermost.is_own() && innermost.call.is_none();
    match batches {
        BatchShape::Large if converts || frees || from_the_users.iter().any(|it| it.is_in(MOVING)) => {
            Nature::MovingBytes
        }
        BatchShape::OfSmallRows if is_row_by_row(from_the_users) => Nature::RowByRow,
        _ => Nature::Code,
    }
}

fn is_row_by_row(frames: &[&Frame]) -> bool {
    let per_row = "torch.utils.data._utils.fetch torch.utils.data._utils.collate torch.utils.data.sampler \
        torch.utils.data.dataset datasets.formatting";
    frames.iter().rfind(|frame| !frame.has(Mark::StandardLibrary)).is_some_and(|frame| frame.is_in(per_row))
}
