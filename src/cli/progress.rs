//! The progress bar, on stderr. It is drawn by a thread of its own, so that it costs the trainer nothing.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::{print, results};
use crate::report::Recorder;
use crate::text::percent;
use crate::train::Event;

pub struct Progress {
    bar: ProgressBar,
    loss_bits: Arc<AtomicU32>,
    planned_steps: Cell<Option<u64>>,
    showing_steps: Cell<bool>,
    /// Whether to print a line for each run and each evaluation.
    pub talkative: bool,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length().with_style(style("{spinner} {prefix}{msg}"));
        bar.enable_steady_tick(Duration::from_millis(200));
        let (planned_steps, showing_steps) = Default::default();
        Self {
            bar,
            loss_bits: Arc::new(f32::NAN.to_bits().into()),
            planned_steps,
            showing_steps,
            talkative: true,
        }
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Working { doing, done } => {
                self.showing_steps.set(false);
                self.bar.set_style(style("{spinner} {prefix}{msg}"));
                self.bar
                    .set_message(print::plain(&format!("{doing} {}", done.map(percent).unwrap_or_default())));
            }
            Event::Began(setup) => {
                self.planned_steps.set(setup.workload.total_steps);
                self.showing_steps.set(false);
                if self.talkative {
                    self.above(|| results::beginning(Recorder::new(setup).report()));
                }
            }
            Event::Steps(steps)
                if let [.., step] = &steps[..]
                    && step.trainer == 0 =>
            {
                if !self.showing_steps.replace(true) {
                    self.show_steps();
                }
                self.loss_bits.store(step.loss.unwrap_or(f32::NAN).to_bits(), Ordering::Relaxed);
                // `min_seconds` may take the run past its planned end.
                if self.planned_steps.get().is_some_and(|planned| step.step >= planned) {
                    self.planned_steps.set(None);
                    self.show_steps();
                }
                self.bar.set_position(step.step + 1);
            }
            Event::Evaluated(evaluation) if self.talkative => {
                self.above(|| results::accuracy(&evaluation.accuracy))
            }
            _ => {}
        }
    }

    /// Names the run that the bar is about.
    pub fn label(&self, label: &str) {
        self.bar.set_prefix(print::plain(&format!("{label}: ")));
    }

    /// Prints without tearing the bar.
    pub fn above(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    pub fn clear(&self) {
        self.bar.set_style(style(""));
        self.above(|| ());
    }

    fn show_steps(&self) {
        let template = match self.planned_steps.get() {
            Some(steps) => {
                self.bar.set_length(steps);
                format!(
                    "{{prefix}}{{wide_bar}} {}",
                    t!(cli_progress_of, step = "{pos}", steps = "{len}", loss = "{loss}", time = "{eta}")
                )
            }
            None => format!("{{spinner}} {{prefix}}{}", t!(cli_progress, step = "{pos}", loss = "{loss}")),
        };
        let loss_bits = self.loss_bits.clone();
        let loss = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
            let loss = f32::from_bits(loss_bits.load(Ordering::Relaxed));
            let _ = if loss.is_finite() { write!(out, "{loss:.3}") } else { out.write_str("–") };
        };
        self.bar.set_style(style(&template).with_key("loss", loss));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates above are valid")
}
