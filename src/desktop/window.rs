//! The window's one [`App`], joined to the lab's thread and to the user's files.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use eframe::egui::{Context, Ui};
use futures::executor::block_on;

use super::files::{self, Ask, Dialogs, Update};
use super::look;
use super::screen::Screen;
use crate::app::{Action, Anchor, App, Effect, Stored};
use crate::classroom::Marker;
use crate::data::{self, Download};
use crate::error::{Error, Result};
use crate::lab::{Chosen, FileKind, LabService, NamedFile, Request};
use crate::platform::{self, Worker};
use crate::study::lesson::Lesson;
use crate::trace::TraceReader;
use crate::view::{Chart, DRAW_EVERY_MS, Press};

/// Typed text and the summary take effect within this long, so the window ticks on for it and then rests.
const SETTLING_MS: f64 = 1500.0;

const CLOSING_PATIENCE: Duration = Duration::from_secs(20);
const SNAPSHOT_FILE: &str = "snapshot.json";
const CHECKPOINT_FILE: &str = "snapshot.safetensors";

pub struct AppWindow {
    pub(super) app: App,
    lab: Option<Worker<LabService>>,
    trace_reader: Option<Worker<TraceReader>>,
    marker: Option<Worker<Marker>>,
    post: Post,
    updates: mpsc::Receiver<Update>,
    dialogs: Box<dyn Dialogs>,
    folder: Option<PathBuf>,
    reveal: Option<Anchor>,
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

impl AppWindow {
    pub fn new(context: &Context, query: &str, dialogs: Box<dyn Dialogs>, folder: Option<PathBuf>) -> Self {
        look::apply(context);
        let (sender, updates) = mpsc::channel();
        let mut app = App::new(query);
        let read = |name| std::fs::read(folder.as_ref()?.join(name)).ok();
        for what in Stored::ALL {
            read(file_name(what))
                .iter()
                .for_each(|stored| app.restore_stored(what, &String::from_utf8_lossy(stored)));
        }
        // Unlike a link, the command line may name a lesson's file anywhere.
        if let Some(path) = app.course.name().filter(|name| Lesson::is_path(name))
            && let Ok(bytes) = platform::read_whole(path.as_ref())
        {
            app.act(Action::Open(FileKind::Lesson, NamedFile::new(path, bytes)));
        }
        if let Some(snapshot) = read(SNAPSHOT_FILE) {
            app.restore(&String::from_utf8_lossy(&snapshot), read(CHECKPOINT_FILE));
            // A new window is a new start, with the last one's run at hand on the Files tab.
            app.set_run_aside();
        }
        let post = Post { updates: sender, context: context.clone() };
        Self {
            app,
            lab: None,
            trace_reader: None,
            marker: None,
            post,
            updates,
            dialogs,
            folder,
            reveal: None,
            ticks_until_ms: 0.0,
        }
    }

    /// Takes in the replies. This goes on while the window is minimised and nothing is drawn.
    pub fn catch_up(&mut self) {
        let now_ms = platform::now_ms();
        for update in Vec::from_iter(self.updates.try_iter()) {
            update(&mut self.app);
            self.ticks_until_ms = now_ms + SETTLING_MS;
        }
        self.app.tick(now_ms);
        self.carry_out_effects();
        if now_ms < self.ticks_until_ms {
            self.post.redraw_soon();
        }
    }

    pub fn draw(&mut self, ui: &mut Ui) {
        let mut screen = Screen { app: &self.app, presses: Vec::new(), reveal: self.reveal.take() };
        screen.shell(ui);
        for press in screen.presses {
            match press {
                Press::Act(action) => self.app.act(action),
                Press::Browse(purpose) => self.ask(Ask::Browse(purpose), move |paths| {
                    files::choose(Chosen::File(purpose), None, &paths)
                }),
                Press::MoveTimeline(gesture) => self
                    .app
                    .gesture(&Chart::Timeline, 0.0, gesture)
                    .into_iter()
                    .for_each(|it| self.app.act(it)),
                Press::Pick(pick) => {
                    self.ask(Ask::Pick(pick), move |paths| files::choose(pick.asks_for(), Some(pick), &paths))
                }
            }
            self.ticks_until_ms = platform::now_ms() + SETTLING_MS;
            ui.ctx().request_repaint();
        }
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.in_background(move || files::choose(Chosen::Data, None, &dropped));
        }
        self.carry_out_effects();
    }

    fn carry_out_effects(&mut self) {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Send(request) => self.send(request),
                Effect::CloseLab => self.lab = None,
                Effect::ReadTraces(number, request) => {
                    let post = self.post.clone();
                    let listen =
                        move |reply| post.send(Box::new(move |app| app.trace_replied(number, reply)));
                    let reader =
                        platform::spawn::<TraceReader>(listen.clone()).map_err(|error| listen(Err(error)));
                    self.trace_reader = reader.ok().inspect(|reader| reader.send(request));
                }
                Effect::CloseTraceReader => self.trace_reader = None,
                Effect::Mark(number, request) => {
                    let post = self.post.clone();
                    let listen = move |reply: Result<_>| {
                        post.send(Box::new(move |app| app.marker_replied(number, reply.flatten())))
                    };
                    let marker =
                        platform::spawn::<Marker>(listen.clone()).map_err(|error| listen(Err(error)));
                    self.marker = marker.ok().inspect(|marker| marker.send(request));
                }
                Effect::CloseMarker => self.marker = None,
                Effect::Copy(text) => self.post.context.copy_text(text),
                Effect::Save(file) => self.save(file),
                Effect::SavePicture(download) => self.save(self.app.picture(download)),
                Effect::CheckDownload { forget } => self.in_background(move || {
                    if forget {
                        block_on(data::clear_download(&Download::default()));
                    }
                    let bytes = block_on(data::cached_download_bytes(&Download::default()));
                    Ok(Box::new(move |app| app.download_found(bytes)))
                }),
                Effect::Fetch(path) => {
                    let file = platform::read_whole(path.as_ref());
                    self.app.lesson_fetched(&path, file);
                }
                Effect::Reveal(anchor) => self.reveal = Some(anchor),
                // A window has no address, and has time to store its checkpoint as it closes.
                Effect::Address { .. } | Effect::StoreCheckpoint(_) => {}
                Effect::Store(what, text) => {
                    let store = |folder: &PathBuf| files::store(folder, file_name(what), text.as_bytes());
                    if self.folder.as_ref().and_then(store).is_none() {
                        self.app.storing_failed(what);
                    }
                }
            }
        }
    }

    fn save(&self, NamedFile { name, bytes }: NamedFile) {
        self.ask(Ask::Save(name), move |paths| {
            platform::write_atomically(&paths[0], &bytes.0).map(|()| nothing())
        });
    }

    fn send(&mut self, request: Request) {
        let post = self.post.clone();
        let listen = move |reply| post.send(Box::new(|app| app.receive(reply)));
        match self.lab.take().map_or_else(|| platform::spawn(listen), Ok) {
            Ok(lab) => self.lab.insert(lab).send(request),
            Err(error) => self.post.send(Box::new(|app| app.receive(Err(error)))),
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
        let complaint = |error: Error| -> Update { Box::new(|app| app.complain(error)) };
        std::thread::spawn(move || post.send(work().unwrap_or_else(complaint)));
    }
}

/// Closing stops the run in good order, and stores it for the next window.
impl Drop for AppWindow {
    fn drop(&mut self) {
        self.app.act(Action::Stop);
        self.carry_out_effects();
        while self.app.queue.is_training()
            && let Ok(update) = self.updates.recv_timeout(CLOSING_PATIENCE)
        {
            update(&mut self.app);
            self.carry_out_effects();
        }
        let (snapshot, checkpoint) = self.app.snapshot();
        if let Some(folder) = &self.folder {
            checkpoint.and_then(|bytes| files::store(folder, CHECKPOINT_FILE, bytes));
            files::store(folder, SNAPSHOT_FILE, snapshot.as_bytes());
        }
    }
}

fn file_name(what: Stored) -> &'static str {
    match what {
        Stored::History => "runs.json",
        Stored::Progress => "lessons.json",
    }
}

fn nothing() -> Update {
    Box::new(|_| {})
}
