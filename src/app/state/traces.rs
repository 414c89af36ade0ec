//! Opening traces. They have a worker of their own, so they wait for neither the GPU nor the sample.

use super::App;
use crate::app::action::{Download, Effect};
use crate::app::traces::{Reading, ReadingFor};
use crate::error::{Error, Result};
use crate::lab::NamedFile;
use crate::platform::Bulk;
use crate::trace::{Opened, Reply, Request};

impl App {
    /// Nothing changes until the new trace has opened.
    pub(super) fn read_traces(&mut self, request: Request) {
        self.alerts.refuse(Vec::new());
        if self.traces.unread.is_some() {
            // What was open before the reload is to be compared with it.
            self.bring_traces_back(Some(request));
        } else {
            self.ask_the_reader(request, ReadingFor::TheUser);
        }
    }

    fn bring_traces_back(&mut self, then: Option<Request>) {
        if let Some((file, _)) = &self.traces.unread {
            self.ask_the_reader(Request::Saved(Bulk(file.clone())), ReadingFor::BringingBack(then));
        }
    }

    fn ask_the_reader(&mut self, request: Request, purpose: ReadingFor) {
        self.traces.requests += 1;
        self.traces.reading = Some(Reading { doing: t!(trace_opening), share_done: None, purpose });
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
        if self.traces.reading.is_none() {
            self.bring_traces_back(None);
        }
    }

    pub(super) fn leave_traces(&mut self) {
        if std::mem::take(&mut self.traces.is_shown) {
            self.alerts.refuse(Vec::new());
            self.prepare();
        }
    }

    /// An answer to [`Effect::ReadTraces`]. An error means that the reader itself has died.
    pub fn trace_replied(&mut self, request: u32, reply: Result<Reply>) {
        if request != self.traces.requests {
            return;
        }
        let Some(reading) = self.traces.reading.take() else { return };
        match reply.unwrap_or_else(|error| Reply::Done(Err(error.within(t!(trace_reader_died))))) {
            Reply::Reading(name, share) => {
                let doing = t!(trace_reading, name);
                self.traces.reading = Some(Reading { doing, share_done: Some(share), ..reading });
            }
            Reply::Done(opened) => {
                self.effects.push(Effect::CloseTraceReader);
                self.trace_opened(opened.map(|opened| *opened), reading.purpose);
                self.update_address();
            }
        }
    }

    fn trace_opened(&mut self, opened: Result<Opened>, purpose: ReadingFor) {
        match (opened, purpose) {
            (opened, ReadingFor::BringingBack(then)) => {
                match (opened, &self.traces.unread) {
                    (Ok(opened), Some((_, choices))) => {
                        self.traces.take(Opened { choices: *choices, ..opened })
                    }
                    (Ok(_), None) => {}
                    (Err(cause), _) => self.complain(t!(visit_unreadable, cause)),
                }
                if let Some(request) = then {
                    self.ask_the_reader(request, ReadingFor::TheUser);
                }
            }
            (Err(error), _) => self.complain(error),
            (Ok(opened), ReadingFor::Joining) => {
                self.traces.take(opened);
                self.traces.forget_before();
            }
            (Ok(opened), ReadingFor::TheUser) => {
                self.traces.take(opened);
                self.show_traces();
                if let Some(request) = self.traces.to_join() {
                    self.ask_the_reader(request, ReadingFor::Joining);
                }
            }
        }
    }

    pub(super) fn download_of_trace(&mut self, download: Download) -> Result<()> {
        let open = self.traces.open.as_ref().ok_or_else(|| Error::file(t!(nothing_to_save)))?;
        let opened = &open.opened;
        self.effects.push(match download {
            Download::Chart | Download::Timeline => Effect::SavePicture(download),
            Download::Csv => Effect::Save(NamedFile::new("loaderlab-causes.csv", opened.csv.0.clone())),
            Download::Stacks => {
                Effect::Save(NamedFile::new("loaderlab-stacks.txt", open.run().folded_stacks()?))
            }
            Download::Brief => {
                Effect::Save(NamedFile::new("loaderlab-diagnosis.txt", open.brief().as_bytes().to_vec()))
            }
            _ => Effect::Save(NamedFile::new(
                "loaderlab-diagnosis.json",
                self.traces.file(false).unwrap_or_default(),
            )),
        });
        Ok(())
    }
}
