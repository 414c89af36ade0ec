//! Which part of the loop a stack is in, where no event tells.
//!
//! The loop's own functions are those through which it updates the weights or calls the model. What a stack has
//! below them decides. Failing that, the loop's line does: by what its result is used for, and by its place.

use std::cmp::Ordering;

use super::format::{Sample, Stacks};
use super::frame::{Frame, Mark};
use crate::sampled::Nature;
use crate::wall_clock::Part;

/// These also feed the model, so they count as it only where they are innermost.
const RUNS_THE_MODEL: &str = "torch.optim keras.src.backend tensorflow";

pub struct Loop<'a> {
    /// Empty if no update was heard of.
    updating: Vec<&'a Frame>,
    others: Vec<Vec<&'a Frame>>,
    /// Where it calls the model, if a sleep has been seen from there on.
    forward_with_a_sleep: Vec<&'a Frame>,
    has_gpu: bool,
}

impl<'a> Loop<'a> {
    pub fn of(stacks: &'a Stacks, has_updates: bool, has_gpu: bool) -> Self {
        let frames_of = |stack: Option<usize>| stack.map_or(Vec::new(), |stack| stacks.frames_of(stack));
        if has_updates {
            let (updating, forward) = (frames_of(stacks.update_stack), frames_of(stacks.forward_stack));
            let is_a_sleep_in_the_step = |frames: Vec<&Frame>| {
                frames.last().is_some_and(|innermost| innermost.sleeps())
                    && shared_depth(&forward, &frames) > 0
                    && !frames.iter().any(|frame| frame.loads())
                    && order_of(&frames, &forward).is_ge()
                    && order_of(&frames, &updating).is_le()
            };
            let sleeps = (0..stacks.stacks.len()).map(|it| stacks.frames_of(it)).any(is_a_sleep_in_the_step);
            let forward_with_a_sleep = if sleeps { forward.clone() } else { Vec::new() };
            return Self { updating, others: vec![forward], forward_with_a_sleep, has_gpu };
        }
        let mut asking = frames_of(stacks.asking_stack);
        let loading = asking.iter().position(|frame| frame.loads() || frame.has(Mark::Generator));
        asking.truncate(loading.unwrap_or(asking.len()));
        Self { updating: Vec::new(), others: vec![asking], forward_with_a_sleep: Vec::new(), has_gpu }
    }

    /// How many of these frames, from the outermost on, are the loop's own.
    pub fn depth_in(&self, frames: &[&Frame]) -> usize {
        let depths = self.others.iter().chain([&self.updating]).map(|own| shared_depth(own, frames));
        depths.max().unwrap_or(0)
    }

    pub fn part_of(&self, frames: &[&Frame], is_waiting: bool) -> Part {
        let depth = self.depth_in(frames);
        let (called, from_the_line) = (&frames[depth..], &frames[depth.saturating_sub(1)..]);
        let Some(innermost) = frames.last() else { return Part::Host };
        if called.iter().any(|frame| frame.saves()) || innermost.saves() {
            return Part::Checkpoint;
        }
        if waste_in(from_the_line).is_some() {
            return Part::Host;
        }
        let is_before_the_update = order_of(frames, &self.updating).is_le();
        // An optimizer's step may run a closure with all of the step in it, as Lightning has it do.
        let is_an_update = from_the_line.iter().any(|frame| frame.is_in("torch.optim"))
            && !from_the_line.iter().any(|frame| frame.function.contains("closure"));
        for (index, frame) in called.iter().enumerate() {
            if frame.reports() {
                return Part::Host;
            } else if frame.loads() || (is_a_stream(frame, &called[..index]) && is_before_the_update) {
                return Part::Input;
            } else if frame.trains() || is_an_update {
                return Part::Model;
            }
        }
        let line = from_the_line.iter().find(|frame| frame.is_own());
        let has = |mark| line.is_some_and(|line| line.has(mark));
        // In a script with no GPU, a sleep within the step stands for one. A second, ahead of the model, does not.
        let stands_for_the_device = innermost.sleeps()
            && is_before_the_update
            && order_of(frames, &self.forward_with_a_sleep).is_ge();
        let waits_for_the_device = self.has_gpu
            && (innermost.may_wait_for_the_device() || called.iter().any(|it| it.function == "synchronize"));
        if has(Mark::MakesInput) && !waits_for_the_device {
            Part::Input
        } else if has(Mark::MakesLoss) || stands_for_the_device || waits_for_the_device {
            Part::Model
        } else if is_waiting && is_before_the_update {
            Part::Input
        } else if innermost.is_in(RUNS_THE_MODEL) || (self.updating.is_empty() && may_be_the_model(called)) {
            Part::Model
        } else {
            Part::Host
        }
    }

    /// How many of these frames lead to the model, or to waiting for the GPU that runs it.
    pub fn model_in(&self, frames: &[&Frame]) -> Option<usize> {
        let is_the_model =
            |frame: &&Frame| frame.trains() || (self.has_gpu && frame.function == "synchronize");
        let waits =
            self.has_gpu && frames.last().is_some_and(|innermost| innermost.may_wait_for_the_device());
        frames.iter().position(is_the_model).or(waits.then_some(frames.len()))
    }

    /// Whether the loop was off its core with no other reason in sight. With a GPU, that is always one.
    pub fn may_wait_for_the_gil(&self, stacks: &Stacks, sample: &Sample, part: Part) -> bool {
        let has_a_reason = |innermost: &&Frame| innermost.sleeps() || innermost.reads_a_file();
        let may_wait_for_the_device = self.has_gpu && part != Part::Input;
        !sample.is_computing()
            && !may_wait_for_the_device
            && part != Part::Checkpoint
            && !stacks.frames_of(sample.stack).last().is_some_and(has_a_reason)
    }
}

/// By their lines in the innermost function that they have in common. With none, they are equal.
fn order_of(frames: &[&Frame], other: &[&Frame]) -> Ordering {
    match shared_depth(other, frames).checked_sub(1) {
        Some(index) => frames[index].line.cmp(&other[index].line),
        None => Ordering::Equal,
    }
}

fn shared_depth(own: &[&Frame], frames: &[&Frame]) -> usize {
    own.iter().zip(frames).take_while(|(a, b)| a.is_of_the_function_of(b)).count()
}

/// A generator of the user's, other than one that serves a `with`.
fn is_a_stream(frame: &Frame, callers: &[&Frame]) -> bool {
    let serves_a_with = callers.last().is_some_and(|caller| caller.is_in("contextlib"));
    frame.is_own() && frame.has(Mark::Generator) && !frame.is_inline() && !serves_a_with
}

/// With no update to go by, only what is plainly the host's is called so.
fn may_be_the_model(called: &[&Frame]) -> bool {
    !called.iter().any(|frame| frame.is_in("numpy pandas scipy PIL json copy"))
}

/// Work that nobody wants in each step, whatever part it turns up in.
pub fn waste_in(frames: &[&Frame]) -> Option<Nature> {
    let is_compiler = |frame: &&Frame| {
        frame.is_in("torch._dynamo.convert_frame jax._src.compiler jax._src.interpreters.partial_eval")
    };
    let records_its_origin =
        |frame: &&Frame| frame.is_in("torch.fx.traceback") && frame.function == "format_stack";
    let innermost = frames.last()?;
    if innermost.call.as_deref() == Some("gc.collect") {
        Some(Nature::CollectingGarbage)
    } else if frames.iter().any(|frame| frame.calls("empty_cache") || frame.function == "empty_cache") {
        Some(Nature::EmptyingCache)
    } else if frames.iter().any(is_compiler) {
        Some(Nature::Compiling)
    } else if frames.iter().any(records_its_origin) {
        Some(Nature::DetectingAnomalies)
    } else {
        None
    }
}
