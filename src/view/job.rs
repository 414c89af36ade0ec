//! What stands around the chart when it shows the user's own job.

use super::blocks::{Button, Pick, Stat};
use super::format;
use super::readout::{Headline, Progress};
use crate::app::{Action, Download, OpenTrace, Traces};
use crate::diagnosis::DeviceKind;
use crate::text::fixed;
use crate::trace::Request;

impl Traces {
    pub(super) fn transport(&self) -> Vec<Button> {
        vec![
            Button::pick(Pick::Traces).primary(),
            Button::new(t!(button_stop), Action::Stop).enabled(self.reading.is_some()),
        ]
    }

    pub(super) fn other_buttons(&self) -> Vec<Button> {
        vec![
            Button::pick(Pick::TraceFolder),
            Button::new(t!(button_open_sample), Action::OpenTraces(Request::Sample)),
        ]
    }

    pub(super) fn progress(&self) -> Progress {
        match (&self.reading, &self.open) {
            (Some((doing, done)), _) => Progress { text: t!(progress_doing, doing), done: *done },
            (None, Some(open)) => {
                Progress { text: t!(progress_showing, name = open.name()), done: Some(1.0) }
            }
            (None, None) => Progress { text: t!(trace_drop_here), done: Some(0.0) },
        }
    }

    pub(super) fn report_button(&self) -> Button {
        Button::download(Download::Report).enabled(self.open.is_some())
    }
}

impl OpenTrace {
    pub(super) fn headline(&self) -> Headline {
        let (run, summary) = (self.run(), &self.run().summary);
        let largest = summary.idle_causes.first().filter(|idle| idle.remedy.is_some());
        let detail =
            largest.map(|idle| t!(job_largest_loss, cause = idle.cause.label(), time = format::ms(idle.ms)));
        Headline {
            verdict: Some((summary.verdict, run.verdict_label())),
            sentence: summary.headline.clone(),
            detail: detail
                .filter(|_| !run.is_recorded())
                .or(summary.advice.first().cloned())
                .unwrap_or_default(),
            suggestion: None,
        }
    }

    pub(super) fn stats(&self) -> Vec<Stat> {
        let (run, summary) = (self.run(), &self.run().summary);
        let stat = |label, unit, value: Option<String>| match value {
            Some(value) => Stat { label, value, unit },
            None => Stat::new(label, t!(word_unknown)),
        };
        let time = |label, ms: Option<f64>| stat(label, t!(unit_ms_a_step), ms.map(format::number));
        let share =
            |label, share: Option<f64>| stat(label, "%".into(), share.map(|share| fixed(100.0 * share, 0)));
        let is_gpu = run.device.kind == DeviceKind::Gpu;
        vec![
            share(t!(label_device_utilization, device = "GPU"), is_gpu.then_some(summary.gpu_utilization)),
            stat(t!(label_step_time), "ms".into(), Some(format::number(summary.step_ms))),
            time(t!(label_loader_wait), summary.loader_wait_ms),
            share(t!(key_starved_name), summary.gpu_starved_share),
            match summary.communication_ms {
                Some(ms) => time(t!(label_communication), Some(ms)),
                None => stat(
                    t!(label_throughput),
                    t!(unit_samples_per_s),
                    summary.images_per_s.map(format::number),
                ),
            },
            stat(t!(label_cpu_load), t!(unit_cores), summary.cpu_cores_used.map(format::number)),
        ]
    }

    pub(super) fn equipment(&self) -> String {
        let run = self.run();
        let mut parts = Vec::from_iter(run.device.name.as_deref().map(|name| format::shortened(name, 120)));
        parts.extend(run.facts.cores.map(|cores| t!(equipment_cores, cores)));
        parts.extend(run.loader.num_workers.map(|workers| format!("num_workers={workers}")));
        parts.push(t!(job_steps, steps = run.summary.steps));
        parts.join(" · ")
    }
}
