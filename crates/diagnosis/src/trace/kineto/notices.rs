//! What a reader must know of a profile: how its steps were told, and what it does not hold.

use super::{LoaderSpans, Marks, Profile};
use crate::messages::Sentence;
use crate::text::duration;

/// From this share of idle time on, it matters that the profiler adds to it.
const MUCH_IDLE: f64 = 0.1;

impl Profile {
    pub fn notices(&self, idle_share: f64) -> Vec<Sentence> {
        let mut notices = Vec::from_iter(match self.marks {
            Marks::Profiler => None,
            Marks::Batches { evaluated: 0 } => Some(sentence!(notice_steps_by_batches)),
            Marks::Batches { evaluated } => {
                Some(sentence!(notice_steps_less_validation, batches = evaluated))
            }
            Marks::Optimizer => Some(sentence!(notice_steps_by_optimizer)),
            Marks::None => Some(sentence!(notice_no_steps)),
        });
        if self.warmup_steps > 0 {
            notices.push(sentence!(
                notice_warmup,
                steps = self.warmup_steps,
                time = duration(self.warmup_ms)
            ));
        }
        match (&self.gpu, self.unread_device) {
            (None, Some(device)) => notices.push(sentence!(notice_unread_device, device)),
            (None, None) => notices.push(sentence!(notice_no_gpu_traced)),
            (Some(gpu), _) if gpu.count > 1 => notices.push(sentence!(notice_several_gpus, gpus = gpu.count)),
            (Some(_), _) => {}
        }
        match self.loader {
            LoaderSpans::None => notices.push(sentence!(notice_no_loader_spans)),
            LoaderSpans::OnAnotherThread => notices.push(sentence!(notice_loader_on_another_thread)),
            LoaderSpans::WithWorkers | LoaderSpans::WithoutWorkers => {}
        }
        if idle_share >= MUCH_IDLE {
            notices.push(if self.has_costly_options || self.has_stacks {
                sentence!(notice_profiler_slows_much)
            } else {
                sentence!(notice_profiler_slows)
            });
            if !self.has_stacks {
                notices.push(sentence!(notice_no_stacks));
            }
        }
        notices
    }
}
