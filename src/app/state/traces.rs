//! Opening traces. They have a worker of their own, so they wait for neither the GPU nor the sample.

use super::App;
use crate::app::action::{Download, Effect};
use crate::error::{Error, Result};
use crate::lab::NamedFile;
use crate::trace::{Reply, Request};

impl App {
    /// What is open stays so until the new trace has opened.
    pub(super) fn read_traces(&mut self, request: Request) {
        self.show_traces();
        self.alerts.refuse(Vec::new());
        self.ask_the_reader(request);
    }

    fn ask_the_reader(&mut self, request: Request) {
        self.traces.is_joining = matches!(request, Request::Ranks(_));
        (self.traces.requests, self.traces.reading) =
            (self.traces.requests + 1, Some((t!(trace_opening), None)));
        self.effects.push(Effect::ReadTraces(self.traces.requests, request));
    }

    /// Whatever trains is stopped, as it would be out of sight.
    pub(super) fn show_traces(&mut self) {
        if !self.traces.is_shown {
            self.go_to(None);
            if self.queue.is_training() {
                self.stop();
            }
            self.alerts.refuse(Vec::new());
            self.traces.is_shown = true;
        }
    }

    pub(super) fn leave_traces(&mut self) {
        if std::mem::take(&mut self.traces.is_shown) {
            self.alerts.refuse(Vec::new());
            self.prepare();
        }
    }

    pub(super) fn stop_reading(&mut self) {
        self.effects.extend(self.traces.reading.take().map(|_| Effect::CloseTraceReader));
    }

    /// An answer to [`Effect::ReadTraces`]. An error means that the reader itself has died.
    pub fn trace_replied(&mut self, request: u32, reply: Result<Reply>) {
        if request != self.traces.requests || self.traces.reading.is_none() {
            return;
        }
        match reply.unwrap_or_else(|error| Reply::Done(Err(error.within(t!(trace_reader_died))))) {
            Reply::Reading(name, share) => {
                return self.traces.reading = Some((t!(trace_reading, name), Some(share)));
            }
            Reply::Done(Ok(opened)) => {
                self.traces.take(*opened);
                if let Some(request) = self.traces.to_join() {
                    return self.ask_the_reader(request);
                }
            }
            Reply::Done(Err(error)) => self.complain(error),
        }
        self.stop_reading();
    }

    pub(super) fn download_of_trace(&mut self, download: Download) -> Result<()> {
        let open = self.traces.open.as_ref().ok_or_else(|| Error::file(t!(nothing_to_save)))?;
        let opened = &open.opened;
        self.effects.push(match download {
            Download::Chart | Download::Timeline => Effect::SavePicture(download),
            Download::Csv => Effect::Save(NamedFile::new("loaderlab-causes.csv", opened.csv.0.clone())),
            Download::Brief => {
                Effect::Save(NamedFile::new("loaderlab-diagnosis.txt", open.brief().as_bytes().to_vec()))
            }
            _ => Effect::Save(NamedFile::new("loaderlab-diagnosis.json", opened.json.0.clone())),
        });
        Ok(())
    }
}
