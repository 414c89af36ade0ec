//! A lesson on screen: cards that go from its story, through the student's prediction, to what was measured.

use super::class;
use crate::app::{Action, Anchor, App, Field, Mode, Tab};
use crate::device::DeviceKind;
use crate::lab::FileKind;
use crate::study::lesson::{Attempt, Lesson, challenge};
use crate::study::{LessonRecord, Outcome};
use crate::text::sentences;
use crate::view::blocks::{Block, Button, Card, CodeLine};
use crate::view::controls::{Control, Widget};

impl App {
    /// They stand above the chart. There are none in the playground.
    pub fn lesson_cards(&self) -> Vec<Card> {
        let Some(attempt) = self.course.attempt() else { return Vec::new() };
        let title = self.lesson_title(attempt);
        let mut cards = match self.course.record(self.progress.hand_in()) {
            Some(record) => self.conclusion(attempt, title, record),
            None if attempt.results().is_empty() => {
                let hint = match (attempt.note(), self.queue.is_training()) {
                    (Some(note), _) => note,
                    (None, true) => t!(lesson_calibrating),
                    (None, false) => t!(lesson_press_start),
                };
                let blocks = [story(attempt), vec![Block::Note(hint)]].concat();
                if attempt.is_starting_over() {
                    // The button that was just pressed stays, and so does a keyboard's focus.
                    let change = Button::new(t!(button_try_change), Action::TryChange).enabled(false);
                    let waiting = vec![Block::Note(t!(lesson_calibrating)), Block::Buttons(vec![change])];
                    let story = Card::new(title, 2, blocks).anchored(Anchor::Lesson);
                    vec![story, Card::new(t!(card_predict), 1, waiting)]
                } else {
                    vec![Card::new(title, 3, blocks).anchored(Anchor::Lesson)]
                }
            }
            None => self.question(attempt, title),
        };
        if self.device_kind() == DeviceKind::Cpu {
            cards[0].blocks.insert(1, Block::Text(t!(lesson_on_the_cpu)));
        }
        cards
    }

    pub(super) fn lesson_title(&self, attempt: &Attempt) -> String {
        let lesson = &attempt.lesson;
        match self.course.built_in_index() {
            Some(index) if lesson.seed.is_none() => {
                t!(lesson_numbered, number = index + 1, title = lesson.title)
            }
            _ => lesson.whole_title(),
        }
    }

    pub(super) fn prediction_control(&self, attempt: &Attempt) -> Control {
        let chosen = attempt.prediction.map(|index| index.to_string()).unwrap_or_default();
        let choices =
            attempt.lesson.choices.iter().enumerate().map(|(index, text)| (index.to_string(), text.clone()));
        Control {
            enabled: attempt.can_predict() && !self.queue.is_training(),
            caveat: attempt.is_settled.then(|| t!(lesson_prediction_stands)),
            ..Control::new(Field::Prediction, attempt.question(), Widget::Choices(choices.collect()), chosen)
        }
    }

    fn question(&self, attempt: &Attempt, title: String) -> Vec<Card> {
        let prediction = self.prediction_control(attempt);
        let change = Button::new(change_label(attempt), Action::TryChange).enabled(!self.queue.is_training());
        let change = Button { primary: attempt.prediction.is_some(), ..change };
        let mut story = story(attempt);
        story.extend([Block::Text(attempt.observation()), Block::Note(attempt.note().unwrap_or_default())]);
        let predict = vec![Block::Controls(vec![prediction]), Block::Buttons(vec![change])];
        vec![Card::new(title, 2, story), Card::new(t!(card_predict), 1, predict).anchored(Anchor::Lesson)]
    }

    fn conclusion(&self, attempt: &Attempt, title: String, record: LessonRecord) -> Vec<Card> {
        let (verdict, answer, results) =
            (record.verdict(), Block::Text(record.answer_text()), class::runs(&record));
        let LessonRecord { outcome, workload: note, explanation, pytorch, .. } = record;
        let findings = match outcome {
            Outcome::Shown => {
                vec![answer, Block::Text(explanation), results, Block::Note(sentences(&[verdict, note]))]
            }
            Outcome::NotShown => vec![Block::Text(verdict), answer, results, Block::Note(note)],
            Outcome::Unavailable => {
                vec![Block::Text(verdict), Block::Text(attempt.lesson.story.clone()), answer]
            }
        };
        let line = |text: &str| CodeLine { text: text.into(), highlighted: text.starts_with('+') };
        let code: Vec<_> = pytorch.lines().map(line).collect();
        // The buttons stand where the one that was pressed last stood, and so a keyboard's focus stays.
        let mut onward = vec![Block::Code(code), Block::Buttons(self.onward_buttons(outcome))];
        if let Some(source) = &attempt.lesson.source {
            onward.push(Block::Note(source.says.clone()));
            onward.push(Block::Link { text: source.title.clone(), url: source.url.clone() });
        }
        onward.retain(|block| *block != Block::Code(Vec::new()));
        let cards = [
            Card::new(title, 2, findings).anchored(Anchor::Lesson),
            Card::new(t!(card_in_pytorch), 1, onward),
        ];
        // A frame has no tabs.
        cards.into_iter().chain(self.page().embed.then(|| class::hand_in(self, 3))).collect()
    }

    fn onward_buttons(&self, outcome: Outcome) -> Vec<Button> {
        let next = self.course.built_in_index().and_then(|index| self.course.syllabus().get(index + 1));
        let next = next
            .map(|(name, _)| Button::new(t!(button_next_lesson), Action::Fill(Field::Lesson, name.clone())));
        let seed = self.course.attempt().and_then(|attempt| attempt.lesson.seed);
        let another = seed.map(|seed| {
            Button::new(t!(button_another_case), Action::Fill(Field::Lesson, challenge::name_after(seed)))
        });
        let again = (outcome == Outcome::NotShown).then(|| Button::new(t!(button_run_again), Action::Start));
        let has_runs = self.course.attempt().is_some_and(|attempt| !attempt.results().is_empty());
        let explore = has_runs.then(|| Button::new(t!(button_explore), Action::Explore));
        let hand_in = (!self.page().embed).then(|| Button::new(t!(button_hand_in), Action::Show(Tab::Class)));
        let own_job = (self.course.name() == Some("read-a-diagnosis") && !self.page().embed)
            .then(|| Button::new(t!(button_diagnose_own_job), Action::Switch(Mode::Diagnose)));
        let mut buttons: Vec<_> =
            [again, next, another, own_job, explore, hand_in].into_iter().flatten().collect();
        if let Some(first) = buttons.first_mut() {
            first.primary = true;
        }
        buttons
    }

    pub fn lesson_file_button(&self) -> Option<Button> {
        self.course.attempt().map(|_| Button::browse(FileKind::Lesson))
    }
}

fn story(attempt: &Attempt) -> Vec<Block> {
    let Lesson { story, exhibit, .. } = &attempt.lesson;
    let mut blocks = vec![Block::Text(story.clone())];
    if !exhibit.is_empty() {
        blocks.push(Block::List(exhibit.clone()));
    }
    blocks
}

/// Names the change where it is a single short setting.
fn change_label(attempt: &Attempt) -> String {
    let [before, after] = attempt.trials() else { return t!(button_try_changes) };
    match after.config.describe(before.config.differences(&after.config)) {
        change if (1..=28).contains(&change.len()) && !change.contains(' ') => t!(button_try, change),
        _ => t!(button_try_change),
    }
}
