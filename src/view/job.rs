//! What stands around the chart when it shows the user's own job.

use super::blocks::{Button, Pick, Stat};
use super::readout::Progress;
use super::{answer, format};
use crate::app::{Action, Anchor, Download, OpenTrace, Traces};
use crate::trace::Request;

impl Traces {
    pub(super) fn other_buttons(&self) -> Vec<Button> {
        vec![
            Button::pick(Pick::TraceFolder),
            Button::new(t!(button_open_sample), Action::OpenTraces(Request::Sample)),
            Button::new(t!(button_how_to_record), Action::Reveal(Anchor::Recording)),
        ]
    }

    pub(super) fn progress(&self) -> Progress {
        match &self.open {
            Some(open) => Progress { text: t!(progress_showing, name = open.name()), done: Some(1.0) },
            None => Progress { text: t!(trace_drop_here), done: Some(0.0) },
        }
    }

    pub(super) fn report_button(&self) -> Button {
        Button::download(Download::Report).enabled(self.open.is_some())
    }
}

impl OpenTrace {
    pub(super) fn stats(&self) -> Vec<Stat> {
        let summary = &self.run().summary;
        let mut stats = answer::stats(Some(summary), self.run().device.kind);
        stats.push(Stat::if_known(
            t!(label_step_time),
            summary.known_step_ms().map(format::number),
            "ms".into(),
        ));
        stats.push(match summary.communication_ms {
            Some(ms) => Stat::if_known(t!(label_communication), Some(format::number(ms)), t!(unit_ms_a_step)),
            None => {
                let starved = summary.starved_share().map(|share| format::fixed(100.0 * share, 0));
                Stat::if_known(t!(key_starved_name), starved, "%".into())
            }
        });
        stats
    }

    pub(super) fn equipment(&self) -> String {
        let run = self.run();
        let mut parts = Vec::from_iter(run.device.name.as_deref().map(|name| format::shortened(name, 120)));
        parts.extend(run.facts.cores.map(|cores| t!(equipment_cores, cores)));
        parts.extend(run.loader.num_workers.map(|workers| format!("num_workers={workers}")));
        if !run.summary.unknown.steps {
            parts.push(t!(job_steps, steps = run.summary.steps));
        }
        parts.join(" · ")
    }
}
