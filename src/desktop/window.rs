//! The window's one [`App`], joined to the lab's thread and to the user's files.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use eframe::egui::{Context, Ui};
use futures::executor::block_on;

use super::files::{self, Ask, Dialogs, Update};
use super::look;
use super::screen::Screen;
use super::visits::Store;
use crate::app::{Action, Anchor, App, Effect, Kept, Stored, Visit};
use crate::classroom::Marker;
use crate::data::{self, Download};
use crate::error::{Error, Result};
use crate::lab::{Asked, Door, FileKind, LabService, NamedFile, Request};
use crate::platform::{self, Service, Worker};
use crate::study::lesson::Lesson;
use crate::trace::TraceReader;
use crate::view::{Chart, DRAW_EVERY_MS, Press};

/// Typed text and the summary take effect within this long, so the window ticks on for it and then rests.
const SETTLING_MS: f64 = 1500.0;

const CLOSING_PATIENCE: Duration = Duration::from_secs(20);

pub struct AppWindow {
    pub(super) app: App,
    lab: Option<Worker<LabService>>,
    trace_reader: Option<Worker<TraceReader>>,
    marker: Option<Worker<Marker>>,
    door: Option<Worker<Door>>,
    store: Store,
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

    /// Starts a worker for one request.
    fn ask<S: Service>(
        &self,
        request: S::Request,
        take: impl Fn(&mut App, Result<S::Reply>) + Copy + Send + Sync + 'static,
    ) -> Option<Worker<S>> {
        let post = self.clone();
        let listen = move |reply| post.send(Box::new(move |app| take(app, reply)));
        let worker = platform::spawn::<S>(listen.clone()).map_err(|error| listen(Err(error))).ok()?;
        worker.send(request);
        Some(worker)
    }

    fn redraw_soon(&self) {
        self.context.request_repaint_after(Duration::from_millis(DRAW_EVERY_MS.into()));
    }
}

impl AppWindow {
    pub fn new(context: &Context, query: &str, dialogs: Box<dyn Dialogs>, folder: Option<PathBuf>) -> Self {
        look::apply(context);
        let (sender, updates) = mpsc::channel();
        let post = Post { updates: sender, context: context.clone() };
        let on_failure = post.clone();
        let (store, visit) =
            Store::open(folder.clone(), move || on_failure.send(Box::new(App::storing_the_visit_failed)));
        let unreadable =
            visit.as_ref().and_then(|visit| visit.as_ref().err()).map(|cause| t!(visit_unreadable, cause));
        let [history, progress] = [Stored::History, Stored::Progress].map(|what| {
            let bytes = std::fs::read(folder.as_ref()?.join(file_name(what))).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        });
        let visit = visit.and_then(Result::ok).map(Visit::for_a_new_start);
        let mut app = App::open(query, Kept { history, progress, visit });
        // Unlike a link, the command line may name a lesson's file anywhere.
        if let Some(path) = app.course.name().filter(|name| Lesson::is_path(name))
            && let Ok(bytes) = platform::read_whole(path.as_ref())
            && let Err(refusal) = app.open_file(FileKind::Lesson, NamedFile::new(path, bytes))
        {
            app.complain(refusal);
        }
        if let Some(problem) = unreadable {
            app.complain(problem);
        }
        Self {
            app,
            lab: None,
            trace_reader: None,
            marker: None,
            door: None,
            store,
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
                    files::choose(Some(Asked::File(purpose)), &paths)
                }),
                Press::MoveTimeline(gesture) => self
                    .app
                    .gesture(&Chart::Timeline, 0.0, gesture)
                    .into_iter()
                    .for_each(|it| self.app.act(it)),
                Press::Pick(pick) => {
                    self.ask(Ask::Pick(pick), move |paths| files::choose(Some(pick.asks_for()), &paths))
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
        for effect in self.app.take_effects() {
            match effect {
                Effect::Send(request) => self.send(request),
                Effect::CloseLab => self.lab = None,
                Effect::ReadTraces(number, request) => {
                    self.trace_reader =
                        self.post.ask(request, move |app, reply| app.trace_replied(number, reply));
                }
                Effect::CloseTraceReader => self.trace_reader = None,
                Effect::Mark(number, request) => {
                    self.marker = self.post.ask::<Marker>(request, move |app, reply| {
                        app.marker_replied(number, reply.flatten())
                    });
                }
                Effect::CloseMarker => self.marker = None,
                Effect::Recognise(number, sample) => {
                    self.door = self
                        .post
                        .ask::<Door>(sample, move |app, reply| app.door_replied(number, reply.flatten()));
                }
                Effect::CloseDoor => self.door = None,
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
                // A window has no address.
                Effect::Address { .. } => {}
                Effect::Store(what, text) => {
                    let store = |folder: &PathBuf| files::store(folder, file_name(what), text.as_bytes());
                    if self.folder.as_ref().and_then(store).is_none() {
                        self.app.storing_failed(what);
                    }
                }
            }
        }
        if let Some(changes) = self.app.changes_to_store() {
            self.store.store(changes);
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
        self.app.keep_the_live_run();
        self.carry_out_effects();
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
