//! A finished lesson's record: what it says of the prediction, and one made from a file that has none.

use super::definition::Lesson;
use super::{challenge, metric};
use crate::messages::in_english;
use crate::report::Summary;
use crate::study::format::{Claim, LessonRecord, Outcome};
use crate::text::sentences;

impl LessonRecord {
    /// By its number. The record may be from an edited file.
    pub fn choice(&self, number: Option<usize>) -> Option<&str> {
        self.choices.get(number?.checked_sub(1)?).map(String::as_str)
    }

    pub fn is_of(&self, lesson: &Lesson) -> bool {
        // A built-in lesson's choices are in whichever language was read.
        (&self.lesson, self.built_in, self.seed) == (&lesson.name, lesson.is_built_in(), lesson.seed)
            && (self.built_in || self.choices == lesson.choices)
    }

    /// Each case of the challenge is a lesson of its own.
    pub fn is_of_the_same_lesson(&self, other: &Self) -> bool {
        (&self.lesson, self.built_in, self.seed) == (&other.lesson, other.built_in, other.seed)
    }

    pub fn whole_title(&self) -> String {
        challenge::whole_title(&self.title, self.seed)
    }

    /// The same for all of one student's tries.
    pub fn origin(&self) -> u32 {
        self.first_fingerprint.unwrap_or(self.fingerprint)
    }

    pub fn verdict(&self) -> String {
        t!(outcome_with_reason, outcome = self.outcome.label(), reason = self.reason)
    }

    /// The right choice, set against the student's. It is called right only if the runs bore it out.
    pub fn answer_text(&self) -> String {
        let chosen = self.choice(self.prediction);
        let predicted = chosen.map(|prediction| t!(answer_chosen, prediction));
        let Some(right) = self.choice(self.answer) else { return predicted.unwrap_or_default() };
        let expected = match (self.outcome, chosen) {
            (Outcome::Shown, Some(chosen)) if chosen == right => return t!(answer_predicted, right),
            (Outcome::Shown, Some(chosen)) => return t!(answer_other, chosen, right),
            (Outcome::Shown, None) => t!(answer_unpredicted, right),
            (Outcome::NotShown, _) => t!(answer_not_shown, right),
            (Outcome::Unavailable, _) => t!(answer_unavailable, right),
        };
        sentences(&[predicted.unwrap_or_default(), expected])
    }
}

/// What the first release wrote of a lesson.
pub struct OldResult {
    pub lesson: String,
    pub outcome: Outcome,
    pub reason: String,
    pub claim: Claim,
    pub workload: Option<String>,
    pub prediction: Option<String>,
    pub summaries: Vec<Summary>,
}

impl OldResult {
    /// `None` if the lesson was not finished. `built_in` is in English, as such files are.
    pub fn into_record(self, built_in: &[Lesson], fingerprint: u32) -> Option<LessonRecord> {
        if self.reason == in_english(|| t!(lesson_unfinished)) {
            return None;
        }
        let known = built_in.iter().find(|it| it.name == self.lesson && it.claim.metric == self.claim.metric);
        let mut choices = known.map(|lesson| lesson.choices.clone()).unwrap_or_default();
        let prediction = self.prediction.map(|text| {
            // Some wrong choices have since been made longer.
            let grown = || choices.iter().position(|it| it.starts_with(text.trim_end_matches('.')));
            let index = choices.iter().position(|it| *it == text).or_else(grown).unwrap_or(choices.len());
            choices.splice(index..choices.len().min(index + 1), [text]);
            index + 1
        });
        let labels = known.map(|lesson| &lesson.runs).filter(|runs| runs.len() == self.summaries.len());
        let label =
            |index: usize| labels.map_or_else(|| (index + 1).to_string(), |runs| runs[index].label.clone());
        let runs = self.summaries.iter().enumerate().map(|(index, summary)| (label(index), summary));
        Some(LessonRecord {
            built_in: known.is_some(),
            title: known.map_or(&self.lesson, |lesson| &lesson.title).clone(),
            question: known.and_then(Lesson::general_question).unwrap_or_default(),
            choices,
            answer: known.map(|lesson| lesson.answer),
            prediction,
            outcome: self.outcome,
            reason: self.reason,
            workload: self.workload.unwrap_or_default(),
            table: metric::table(&self.claim.metric, runs),
            explanation: String::new(),
            pytorch: String::new(),
            tries: 1,
            fingerprint,
            first_fingerprint: None,
            was_told: false,
            seed: None,
            reached: None,
            lesson: self.lesson,
        })
    }
}
