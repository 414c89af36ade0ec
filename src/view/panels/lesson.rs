//! A lesson on screen: the list to choose from, and cards that go from its story, through the
//! student's prediction, to what was measured.

use crate::config::{Config, SETTINGS};
use crate::profile::Ending;
use crate::study::lesson::{Outcome, Sitting};
use crate::view::readout::Headline;
use crate::view::{Action, Block, Button, Card, CodeLine, Control, Dashboard, Field, FileUse, Table, Widget};

impl Dashboard {
    /// They stand above the chart. There are none in the playground.
    pub fn lesson_cards(&self) -> Vec<Card> {
        let Some(sitting) = &self.course.sitting else { return Vec::new() };
        let title = self.lesson_title(sitting);
        match sitting.outcome() {
            Some((outcome, reason)) => self.conclusion(sitting, title, outcome, &reason),
            None if sitting.results().is_empty() => {
                let hint = match (sitting.note(), self.is_training()) {
                    (Some(note), _) => note,
                    (None, true) => "Measuring this machine, to scale the lesson to it…",
                    (None, false) => {
                        "Press Start. The lesson measures this machine, then trains a real CNN on it."
                    }
                };
                vec![Card::new(
                    title,
                    3,
                    vec![Block::Text(sitting.lesson.story.clone()), Block::Note(hint.into())],
                )]
            }
            None => self.question(sitting, title),
        }
    }

    /// Takes the place of the settings.
    pub(in crate::view) fn lesson_menu(&self) -> Control {
        let titles =
            self.course.syllabus.iter().enumerate().map(|(place, (_, title))| numbered(place, title));
        let current = self.course.sitting.as_ref().map(|sitting| self.lesson_title(sitting));
        Control::new(Field::Lesson, "Lesson", Widget::Choices(titles.collect()), current.unwrap_or_default())
    }

    /// The name of the lesson that the menu shows as `title`.
    pub(in crate::view) fn lesson_titled(&self, title: &str) -> Option<String> {
        let mut lessons = self.course.syllabus.iter().enumerate();
        lessons
            .find(|(place, lesson)| numbered(*place, &lesson.1) == title)
            .map(|(_, lesson)| lesson.0.clone())
    }

    /// The run's verdict without its advice, which would give the answer away.
    pub(in crate::view) fn lesson_headline(&self, sitting: &Sitting, of_the_run: Headline) -> Headline {
        if self.run.is_none() {
            Headline { detail: String::new(), ..of_the_run }
        } else if sitting.calibration.is_none() {
            Headline { sentence: "Measuring this machine…".into(), ..Headline::default() }
        } else {
            let place = self.trial_on_show(sitting);
            let (trial, runs) = (sitting.trials().get(place), sitting.trials().len());
            let detail = trial.map(|trial| format!("Run {} of {runs}: {}", place + 1, trial.label));
            Headline { detail: detail.unwrap_or_default(), suggestion: None, ..of_the_run }
        }
    }

    /// The form's settings, or in a lesson those of the run on show or else of its first.
    pub(in crate::view) fn config_on_show(&self) -> Config {
        let Some(sitting) = &self.course.sitting else { return self.form.config.clone() };
        match sitting.trials().get(self.trial_on_show(sitting)) {
            Some(trial) => trial.config.clone(),
            None => sitting.lesson.first_config(self.probe.as_ref().map_or(1, |probe| probe.machine.cores)),
        }
    }

    fn trial_on_show(&self, sitting: &Sitting) -> usize {
        let unfinished = self.run.as_ref().is_some_and(|run| run.report().ending != Some(Ending::Finished));
        sitting.results().len().saturating_sub(usize::from(!unfinished))
    }

    fn lesson_place(&self, sitting: &Sitting) -> Option<usize> {
        let lesson = &sitting.lesson;
        self.course.syllabus.iter().position(|(name, title)| *name == lesson.name && *title == lesson.title)
    }

    fn lesson_title(&self, sitting: &Sitting) -> String {
        let title = &sitting.lesson.title;
        self.lesson_place(sitting).map_or_else(|| title.clone(), |place| numbered(place, title))
    }

    fn question(&self, sitting: &Sitting, title: String) -> Vec<Card> {
        let chosen = self.course.prediction.clone().unwrap_or_default();
        let choices = Widget::Choices(sitting.lesson.choices.clone());
        let prediction = Control::new(Field::Prediction, sitting.question(), choices, chosen);
        let change = Button::new(change_label(sitting), Action::Start).primary().enabled(!self.is_training());
        let story = vec![
            Block::Text(sitting.lesson.story.clone()),
            Block::Text(sitting.observation()),
            Block::Note(sitting.note().unwrap_or_default().into()),
        ];
        let predict = vec![Block::Controls(vec![prediction]), Block::Buttons(vec![change])];
        vec![Card::new(title, 2, story), Card::new("Predict, then try it", 1, predict)]
    }

    fn conclusion(&self, sitting: &Sitting, title: String, outcome: Outcome, reason: &str) -> Vec<Card> {
        let verdict = format!("{}. {reason}", outcome.label());
        let answer = Block::Text(sitting.answer(self.course.prediction.as_deref()));
        let note = sitting.note().unwrap_or_default();
        let findings = match outcome {
            Outcome::Shown => {
                let small_print = Block::Note(format!("{verdict} {note}"));
                vec![answer, Block::Text(sitting.explanation()), results(sitting), small_print]
            }
            Outcome::NotShown => {
                vec![Block::Text(verdict), answer, results(sitting), Block::Note(note.into())]
            }
            Outcome::Unavailable => {
                let lesson = &sitting.lesson;
                vec![Block::Text(verdict), Block::Text(lesson.story.clone()), answer]
            }
        };
        let line = |text: &str| CodeLine { text: text.into(), highlighted: text.starts_with('+') };
        let code: Vec<_> = sitting.pytorch().lines().map(line).collect();
        // The buttons keep the place of the one that was pressed last, and so a keyboard keeps its focus.
        let mut onward = vec![Block::Code(code), Block::Buttons(self.ways_onward(sitting, outcome))];
        if let Some(source) = &sitting.lesson.source {
            onward.push(Block::Note(source.says.clone()));
            onward.push(Block::Link { text: source.title.clone(), url: source.url.clone() });
        }
        onward.retain(|block| *block != Block::Code(Vec::new()));
        vec![Card::new(title, 2, findings), Card::new("In PyTorch", 1, onward)]
    }

    fn ways_onward(&self, sitting: &Sitting, outcome: Outcome) -> Vec<Button> {
        let next = self.lesson_place(sitting).and_then(|place| {
            let title = numbered(place + 1, &self.course.syllabus.get(place + 1)?.1);
            Some(Button::new("Next lesson", Action::Fill(Field::Lesson, title)))
        });
        let again = (outcome == Outcome::NotShown).then(|| Button::new("Run it again", Action::Start));
        let explore =
            (outcome != Outcome::Unavailable).then(|| Button::new("Explore these settings", Action::Explore));
        let mut buttons: Vec<_> = [again, next, explore].into_iter().flatten().collect();
        if let Some(first) = buttons.first_mut() {
            first.primary = true;
        }
        buttons
    }

    pub fn lesson_file_button(&self) -> Option<Button> {
        self.course.sitting.as_ref().map(|_| Button::browse(FileUse::Lesson))
    }
}

fn numbered(place: usize, title: &str) -> String {
    format!("{}. {title}", place + 1)
}

/// Names the change where it is a single short setting.
fn change_label(sitting: &Sitting) -> String {
    let [before, after] = sitting.trials() else { return "Try the changes".into() };
    let differing = SETTINGS.iter().filter(|it| it.text(&before.config) != it.text(&after.config));
    let changes: Vec<_> = differing.map(|it| format!("{}={}", it.name, it.text(&after.config))).collect();
    match &changes[..] {
        [change] if change.len() <= 28 => format!("Try {change}"),
        _ => "Try the change".into(),
    }
}

fn results(sitting: &Sitting) -> Block {
    let metrics = sitting.metrics();
    let head: Vec<_> = ["Run"].into_iter().chain(metrics.iter().map(|metric| metric.label)).collect();
    let mut table = Table::new("The lesson's runs", &head);
    for (label, summary) in sitting.results() {
        table
            .rows
            .push([label.into()].into_iter().chain(metrics.iter().map(|it| it.text(summary))).collect());
    }
    Block::Table(table)
}
