//! A tab of the browser: the app with its lab, its workers, its address bar and its storage.

use std::collections::VecDeque;

use futures::executor::block_on;
use tempfile::TempDir;

use super::fake_lab::{FakeLab, MODEL};
use super::*;
use crate::app::{Choice, Files, Kept, Visit};
use crate::classroom::Marker;
use crate::lab::Asked;
use crate::platform::{Entry, File};
use crate::trace::{self, TraceReader};

pub struct Page {
    pub app: App,
    pub lab: FakeLab,
    /// The browser's history.
    pub addresses: Vec<String>,
    pub visit: Files,
    /// These two are what all tabs share.
    pub history: Option<String>,
    pub progress: Option<String>,
    /// What the workers that read files have been asked.
    waiting: VecDeque<Effect>,
    disk: Vec<TempDir>,
}

impl Page {
    pub fn open(query: &str) -> Self {
        Self::with_visit(&format!("model={MODEL}&{query}"), Files::new())
    }

    pub fn trained(query: &str) -> Self {
        Self::open(&format!("autostart=true&{query}"))
    }

    pub fn with_visit(query: &str, visit: Files) -> Self {
        let mut page = Self {
            app: App::new(""),
            lab: FakeLab::default(),
            addresses: vec![query.into()],
            visit,
            history: None,
            progress: None,
            waiting: VecDeque::new(),
            disk: Vec::new(),
        };
        page.reload();
        page.addresses = vec![page.app.query()];
        page
    }

    /// With no warning to the app, as after a crash.
    pub fn reload(&mut self) {
        let visit = (!self.visit.is_empty()).then(|| Visit::read(self.visit.clone()).unwrap());
        let kept = Kept { history: self.history.clone(), progress: self.progress.clone(), visit };
        self.app = App::open(self.addresses.last().unwrap(), kept);
        self.lab.die();
        self.waiting.clear();
        self.settle(usize::MAX);
    }

    /// Returns the tasks that the lab was sent.
    pub fn carry_out_effects(&mut self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for effect in self.app.take_effects() {
            match effect {
                Effect::Send(request) => {
                    if let Request::Task(task) = &request {
                        tasks.push(Task::clone(task));
                    }
                    self.lab.take(request);
                }
                Effect::Address { query, replace } => {
                    self.addresses.truncate(self.addresses.len() - usize::from(replace));
                    self.addresses.push(query);
                }
                Effect::Store(Stored::History, text) => self.history = Some(text),
                Effect::Store(Stored::Progress, text) => self.progress = Some(text),
                Effect::Recognise(..) | Effect::ReadTraces(..) | Effect::Mark(..) | Effect::Fetch(_) => {
                    self.waiting.push_back(effect);
                }
                _ => {}
            }
        }
        if let Some(changes) = self.app.changes_to_store() {
            self.visit.extend(changes.written);
            self.visit.retain(|name, _| changes.names.contains(name));
            assert_eq!(self.visit.len(), changes.names.len());
        }
        tasks
    }

    /// Lets the workers that read files answer. Returns the tasks that the lab was sent.
    pub fn read_files(&mut self) -> Vec<Task> {
        let mut tasks = self.carry_out_effects();
        while let Some(effect) = self.waiting.pop_front() {
            match effect {
                Effect::Recognise(number, sample) => {
                    self.app.door_replied(number, block_on(sample.recognise()))
                }
                Effect::ReadTraces(number, request) => {
                    let opened = block_on(TraceReader::open(request, &|_, _| ()));
                    self.app.trace_replied(number, Ok(trace::Reply::Done(opened.map(Box::new))));
                }
                Effect::Mark(number, request) => self.app.marker_replied(number, Marker::mark(request)),
                Effect::Fetch(path) => {
                    self.app.lesson_fetched(&path, Err(Error::file("The site answers 404.")))
                }
                _ => unreachable!(),
            }
            tasks.extend(self.carry_out_effects());
        }
        tasks
    }

    /// Also lets the lab give this many replies.
    pub fn settle(&mut self, replies: usize) -> Vec<Task> {
        let mut tasks = self.read_files();
        for _ in 0..replies {
            let Some(reply) = self.lab.next() else { break };
            self.app.receive(Ok(reply));
            tasks.extend(self.read_files());
        }
        tasks
    }

    pub fn act(&mut self, action: Action) -> Vec<Task> {
        self.app.act(action);
        self.settle(usize::MAX)
    }

    pub fn choice(&mut self, asked: Option<Asked>, name: &str, bytes: &[u8]) -> Action {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        self.disk.push(folder);
        let entries = vec![Entry { path: name.into(), file: Some(File(path)) }];
        Action::Choose(Choice { asked, entries, location: None })
    }

    /// One of the [samples](super::samples).
    pub fn drop_file(&mut self, name: &str) -> Vec<Task> {
        let action = self.choice(None, name, &samples::bytes_of(name));
        self.act(action)
    }

    pub fn open_file(&mut self, wanted: FileKind, bytes: Vec<u8>) -> Vec<Task> {
        let action = self.choice(Some(Asked::File(wanted)), "mine", &bytes);
        self.act(action)
    }

    pub fn remedies(&self) -> Vec<String> {
        self.app.remedies().into_iter().map(|button| button.label).collect()
    }

    pub fn text(&mut self, tab: Tab) -> String {
        format!("{:?}", self.app.blocks(tab))
    }
}
