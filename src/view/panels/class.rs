//! The student's hand-in, and the marks of a class's.

use crate::app::{Action, Anchor, App, Download, Field};
use crate::classroom::Marks;
use crate::study::{LessonRecord, Outcome};
use crate::text::sentences;
use crate::view::blocks::{Block, Button, Card, Pick};
use crate::view::controls::{Control, Widget};
use crate::view::format::{UNKNOWN, shortened};
use crate::view::table::Table;

pub fn cards(app: &App) -> Vec<Card> {
    let mut buttons = Vec::from([Pick::HandIns, Pick::HandInFolder].map(Button::pick));
    let Some(marks) = &app.marking.marks else {
        let about = if app.marking.is_reading { t!(marking_reading) } else { t!(marking_about) };
        let marking = Card::new(t!(card_marking), 1, vec![Block::Note(about), Block::Buttons(buttons)]);
        return vec![hand_in(app, 2), marking];
    };
    buttons.insert(0, Button::download(Download::Marks).primary());
    buttons.push(Button::new(t!(button_close_marks), Action::CloseMarks));
    let table = Block::Table(Table::of(t!(card_marking), marks.table()).prose());
    let blocks =
        vec![Block::Text(marks.headline()), Block::Buttons(buttons), table, Block::Note(t!(marking_rule))];
    let mut cards = vec![Card::new(t!(card_marking), 3, blocks).anchored(Anchor::Marks)];
    if !marks.left_out.is_empty() {
        let rows = marks
            .left_out
            .iter()
            .map(|(file, why)| [file, why].map(|it| shortened(it, 200)).into())
            .collect();
        let table = Table { rows, ..Table::new(t!(card_left_out), vec![t!(column_hand_in), t!(column_why)]) };
        cards.push(Card::new(t!(card_left_out), 3, vec![Block::Table(table.prose())]));
    }
    if marks.students().len() > 1 {
        cards.push(answers(marks));
    }
    cards.push(one_student(marks, app.marking.student.as_ref()));
    cards.push(hand_in(app, 3));
    cards
}

pub fn hand_in(app: &App, columns: usize) -> Card {
    let (progress, hand_in) = (&app.progress, app.progress.hand_in());
    let name = Control::new(Field::Student, t!(label_your_name), Widget::Text, &hand_in.student);
    let mut buttons = vec![Button::download(Download::HandIn).primary().enabled(!hand_in.lessons.is_empty())];
    if progress.can_forget() && !progress.is_asking_to_forget {
        buttons.push(Button::new(t!(button_forget_progress), Action::AskToForgetProgress(true)));
    }
    buttons.extend(
        progress
            .can_undo_forget()
            .then(|| Button::new(t!(button_undo_forget_progress), Action::UndoForgetProgress)),
    );
    let lessons = hand_in.lessons.len();
    let about =
        if progress.is_stored() { t!(hand_in_about, lessons) } else { t!(hand_in_not_stored, lessons) };
    let mut blocks = vec![Block::Controls(vec![name]), Block::Buttons(buttons), Block::Note(about)];
    if progress.is_asking_to_forget {
        blocks.push(Block::Text(t!(question_forget_progress, lessons)));
        blocks.push(Block::Buttons(vec![
            Button::new(t!(button_keep_progress), Action::AskToForgetProgress(false)).primary(),
            Button::new(t!(button_really_forget), Action::ForgetProgress),
        ]));
    }
    if lessons > 0 && !app.page().embed {
        let row = |record: &LessonRecord| {
            let prediction = record.choice(record.prediction).unwrap_or(UNKNOWN);
            vec![record.whole_title(), record.outcome.label(), prediction.into()]
        };
        let head = vec![t!(label_lesson), t!(column_outcome), t!(column_prediction)];
        let table =
            Table { rows: hand_in.lessons.iter().map(row).collect(), ..Table::new(t!(card_hand_in), head) };
        blocks.push(Block::Table(table.prose()));
    }
    Card::new(t!(card_hand_in), columns, blocks).anchored(Anchor::HandIn)
}

fn answers(marks: &Marks) -> Card {
    let blocks = marks.questions.iter().flat_map(|question| {
        let asked = t!(error_within, subject = question.title, error = question.text);
        [Block::Text(asked), Block::Table(Table::of(question.title.clone(), question.table()))]
    });
    Card::new(t!(card_answers), 3, blocks.collect())
}

fn one_student(marks: &Marks, chosen: Option<&String>) -> Card {
    let students = marks.students();
    let student = chosen.filter(|chosen| students.contains(chosen)).unwrap_or(&students[0]);
    let menu = Widget::Menu(students.clone());
    let mut blocks =
        vec![Block::Controls(vec![Control::new(Field::MarkedStudent, t!(column_student), menu, student)])];
    for record in marks.rows.iter().filter(|row| row.label() == *student).map(|row| &row.record) {
        blocks.push(Block::Text(t!(error_within, subject = record.whole_title(), error = record.question)));
        blocks.push(Block::Text(record.answer_text()));
        blocks.extend((record.outcome != Outcome::Unavailable).then(|| runs(record)));
        blocks.push(Block::Note(sentences(&[record.verdict(), record.workload.clone()])));
    }
    Card::new(t!(card_as_seen), 3, blocks)
}

pub fn runs(record: &LessonRecord) -> Block {
    Block::Table(Table::of(t!(table_lesson_runs), record.table.clone()))
}
