//! The window's one [`Dashboard`], joined to the lab's thread and to the user's files.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use eframe::egui::{Context, Ui};
use futures::executor::block_on;

use super::files::{self, Ask, Dialogs};
use super::{Screen, look};
use crate::data::{self, Download};
use crate::error::{Error, Result};
use crate::lab::{LabService, Request};
use crate::platform::{self, Worker};
use crate::view::{DRAW_EVERY_MS, Dashboard, Effect, Press};

/// Typed text and the summary take effect within this long, so the window ticks on for it and then rests.
const SETTLING_MS: f64 = 1500.0;

/// What another thread has to tell the dashboard.
pub type Update = Box<dyn FnOnce(&mut Dashboard) + Send>;

pub struct App {
    pub(super) dashboard: Dashboard,
    lab: Option<Worker<LabService>>,
    post: Post,
    updates: mpsc::Receiver<Update>,
    dialogs: Box<dyn Dialogs>,
    runs_file: Option<PathBuf>,
    reveal: Option<&'static str>,
    ticks_until_ms: f64,
}

#[derive(Clone)]
struct Post {
    updates: mpsc::Sender<Update>,
    context: Context,
}

impl Post {
    fn send(&self, update: Update) {
        // Nobody listens once the window has closed.
        _ = self.updates.send(update);
        self.redraw_soon();
    }

    fn redraw_soon(&self) {
        self.context.request_repaint_after(Duration::from_millis(DRAW_EVERY_MS.into()));
    }
}

impl App {
    pub fn new(
        context: &Context,
        query: &str,
        dialogs: Box<dyn Dialogs>,
        runs_file: Option<PathBuf>,
    ) -> Self {
        look::apply(context);
        let (sender, updates) = mpsc::channel();
        let mut dashboard = Dashboard::new(query);
        if let Some(stored) = runs_file.as_ref().and_then(|path| std::fs::read(path).ok()) {
            dashboard.restore(&String::from_utf8_lossy(&stored));
        }
        let post = Post { updates: sender, context: context.clone() };
        Self { dashboard, lab: None, post, updates, dialogs, runs_file, reveal: None, ticks_until_ms: 0.0 }
    }

    /// Takes in the news. This goes on while the window is minimised and nothing is drawn.
    pub fn catch_up(&mut self) {
        let now_ms = platform::now_ms();
        for update in Vec::from_iter(self.updates.try_iter()) {
            update(&mut self.dashboard);
            self.ticks_until_ms = now_ms + SETTLING_MS;
        }
        self.dashboard.tick(now_ms);
        self.carry_out_effects();
        if now_ms < self.ticks_until_ms {
            self.post.redraw_soon();
        }
    }

    pub fn draw(&mut self, ui: &mut Ui) {
        let mut screen =
            Screen { dashboard: &self.dashboard, presses: Vec::new(), reveal: self.reveal.take() };
        screen.shell(ui);
        for press in screen.presses {
            match press {
                Press::Act(action) => self.dashboard.act(action),
                Press::Browse(purpose) => {
                    self.ask(Ask::Browse(purpose), move |paths| files::open(purpose, &paths[0]))
                }
                Press::Pick(pick) => {
                    self.ask(Ask::Pick(pick), move |paths| files::choose(Some(pick), &paths))
                }
            }
            self.ticks_until_ms = platform::now_ms() + SETTLING_MS;
            ui.ctx().request_repaint();
        }
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.in_background(move || files::choose(None, &dropped));
        }
        self.carry_out_effects();
    }

    fn carry_out_effects(&mut self) {
        for effect in self.dashboard.take_effects() {
            match effect {
                Effect::Send(request) => self.send(request),
                Effect::CloseLab => self.lab = None,
                Effect::Save { name, bytes } => self.ask(Ask::Save(name), move |paths| {
                    platform::write_atomically(&paths[0], &bytes).map(|()| nothing())
                }),
                Effect::Download { forget } => self.in_background(move || {
                    if forget {
                        block_on(data::clear_download(&Download::default()));
                    }
                    let bytes = block_on(data::cached_download_bytes(&Download::default()));
                    Ok(Box::new(move |dashboard| dashboard.download_kept(bytes)))
                }),
                Effect::Fetch(path) => {
                    let file = platform::read_whole(path.as_ref());
                    self.dashboard.lesson_fetched(&path, file);
                }
                Effect::Reveal(title) => self.reveal = Some(title),
                Effect::Address(_) => {}
                Effect::Store(runs) => {
                    if self.runs_file.as_ref().and_then(|path| files::store(path, &runs)).is_none() {
                        self.dashboard.storing_failed();
                    }
                }
            }
        }
    }

    fn send(&mut self, request: Request) {
        let post = self.post.clone();
        let listen = move |news| post.send(Box::new(|dashboard| dashboard.hear(news)));
        match self.lab.take().map_or_else(|| platform::spawn(listen), Ok) {
            Ok(lab) => self.lab.insert(lab).send(request),
            Err(error) => self.post.send(Box::new(|dashboard| dashboard.hear(Err(error)))),
        }
    }

    /// Shows a file dialog. Unless it is cancelled, `then` gets at least one path.
    fn ask(&self, ask: Ask, then: impl FnOnce(Vec<PathBuf>) -> Result<Update> + Send + 'static) {
        let answer = self.dialogs.show(ask);
        self.in_background(|| {
            let paths = block_on(answer)?;
            if paths.is_empty() { Ok(nothing()) } else { then(paths) }
        });
    }

    /// A dialog or a slow disk then holds up neither the drawing nor the run.
    fn in_background(&self, work: impl FnOnce() -> Result<Update> + Send + 'static) {
        let post = self.post.clone();
        let complaint = |error: Error| -> Update { Box::new(|dashboard| dashboard.complain(error)) };
        std::thread::spawn(move || post.send(work().unwrap_or_else(complaint)));
    }
}

fn nothing() -> Update {
    Box::new(|_| {})
}
