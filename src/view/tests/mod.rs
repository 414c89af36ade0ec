//! The app, driven as a front end drives it, with the simulator standing in for the lab.

mod challenge;
mod charts;
mod doors;
mod fake_lab;
#[path = "../../../crates/diagnosis/src/trace/tests/imagined.rs"]
mod imagined;
mod job;
mod lessons;
mod links;
mod ownership;
mod page;
mod panels;
mod random_use;
mod runs;
mod samples;
mod visits;

use super::figure::{Figure, Ink, Rect, Shape};
use super::*;
use crate::app::{Action, App, Download, Effect, Field, Mode, Phase, Stored, Tab};
use crate::config::Config;
use crate::data::Overview;
use crate::diagnosis::{Step, Verdict};
use crate::error::Error;
use crate::lab::{FileKind, Hardware, NamedFile, Reply, Request, StartFrom, Task};
use crate::report::{Ending, Imagined, Setup, simulated_run};
use crate::train::{Command, Event, Halt};

const MACHINE: Imagined =
    Imagined { cores: 8, software: false, train_images: 2000, device_ms: 20.0, decode_ms: 1.0, host_ms: 0.5 };
/// Loading a batch takes 65 ms, and training on it 20.
const STARVED: &str = "num_workers=0&read_latency_ms=1&steps_in_flight=1&steps=60";
const WIDTH: f64 = 900.0;

fn probed(config: &Config) -> Reply {
    let Setup { device, machine, .. } = simulated_run(config, &MACHINE).0;
    Reply::Hardware(Hardware { device, no_gpu: None, machine, adapters: Vec::new() })
}

impl App {
    /// With the device found and the sample open. Effects that follow from that are left to be taken.
    fn loaded(query: &str) -> Self {
        let mut app = Self::new(query);
        app.receive(Ok(probed(app.form.config())));
        app.done();
        app.take_effects();
        app.receive(Ok(Reply::Opened(Overview {
            classes: vec![Default::default(); 10],
            ..Overview::default()
        })));
        app.done();
        app
    }

    fn running(query: &str) -> Self {
        let mut app = Self::loaded(query);
        app.act(Action::Start);
        app.play(&app.form.config().clone());
        app.take_effects();
        app
    }

    fn finished(query: &str) -> Self {
        let mut app = Self::running(query);
        app.end(Ending::Finished);
        app
    }

    /// The events of a run, all but its end.
    fn play(&mut self, config: &Config) {
        let (setup, steps) = simulated_run(config, &MACHINE);
        self.event(Event::Began(Box::new(setup)));
        steps.into_iter().for_each(|step| self.event(Event::Steps(vec![step])));
        self.tick(f64::MAX);
    }

    fn end(&mut self, ending: Ending) {
        self.event(Event::Ended(ending.clone()));
        self.receive(Ok(Reply::Done(if let Ending::Failed(error) = ending {
            Err(error.into())
        } else {
            Ok(())
        })));
    }

    fn event(&mut self, event: Event) {
        self.receive(Ok(Reply::Run(event)));
    }

    fn done(&mut self) {
        self.receive(Ok(Reply::Done(Ok(()))));
    }

    fn set(&mut self, name: &'static str, text: &str) {
        self.act(Action::Fill(Field::Setting(name), text.into()));
    }

    fn press(&mut self, button: &Button) {
        let Button { press: Press::Act(action), enabled: true, .. } = button else { panic!("{button:?}") };
        self.act(action.clone());
    }

    fn requests(&mut self) -> Vec<Request> {
        let request = |effect| if let Effect::Send(request) = effect { Some(request) } else { None };
        self.take_effects().into_iter().filter_map(request).collect()
    }

    /// The one task that has been sent.
    fn task(&mut self) -> Task {
        match <[_; 1]>::try_from(self.requests()) {
            Ok([Request::Task(task)]) => *task,
            other => panic!("{other:?}"),
        }
    }

    fn saved(&mut self, download: Download) -> String {
        self.act(Action::Download(download));
        let file = match self.take_effects().pop() {
            Some(Effect::Save(file)) => file,
            Some(Effect::SavePicture(download)) => self.picture(download),
            _ => panic!("{:?}", self.problems()),
        };
        String::from_utf8(file.bytes.0).unwrap()
    }

    fn blocks(&mut self, tab: Tab) -> Vec<Block> {
        self.act(Action::Show(tab));
        self.cards().into_iter().flat_map(|card| card.blocks).collect()
    }

    fn first_table(&mut self, tab: Tab) -> Table {
        let table = |block| if let Block::Table(table) = block { Some(table) } else { None };
        self.blocks(tab).into_iter().find_map(table).unwrap()
    }

    fn steps(&self) -> &std::collections::VecDeque<Step> {
        &self.run().unwrap().report().steps
    }
}

impl Figure {
    fn rects(&self, wanted: Ink) -> Vec<Rect> {
        let rects = self.shapes.iter().filter_map(|shape| match shape {
            Shape::Rects { ink, rects } if *ink == wanted => Some(rects),
            _ => None,
        });
        rects.flatten().copied().collect()
    }

    fn texts(&self) -> Vec<&str> {
        self.shapes
            .iter()
            .filter_map(|shape| if let Shape::Text { text, .. } = shape { Some(&**text) } else { None })
            .collect()
    }
}
