//! The user's own job as cards: the way in, the ranks, the causes and their remedies, and what other settings would give.

use super::{timeline, wall_clock};
use crate::app::{Action, Anchor, App, Download, Field, OpenTrace, Traces};
use crate::config::{Config, Setting};
use crate::diagnosis::{IdleCause, Knobs, Predictor};
use crate::platform::IN_BROWSER;
use crate::trace::{self, JobRun, Request};
use crate::view::charts::{Bar, Bars, ink_of};
use crate::view::controls::widget;
use crate::view::{Block, Button, Card, Chart, Control, Stat, Table, Widget, answer, format};

const PROFILING: &str = "\
from torch.profiler import profile, schedule

with profile(schedule=schedule(wait=5, warmup=2, active=10, repeat=1),
             on_trace_ready=lambda p: p.export_chrome_trace(\"trace.json\")) as p:
    for batch in loader:
        train_step(batch)
        p.step()";
const RECORDING: &str = "python loaderlab_probe.py train.py --your-flags";
const KNOBS: [&str; 4] = ["num_workers", "prefetch_factor", "persistent_workers", "in_order"];

fn table(caption: String, rows: Vec<Vec<String>>) -> Block {
    Block::Table(Table::of(caption, rows))
}

/// Above the chart.
pub fn leading_cards(traces: &Traces) -> Vec<Card> {
    let Some(open) = &traces.open else {
        let sample = Button::new(t!(button_see_sample), Action::OpenTraces(Request::Sample));
        return vec![Card::new(
            t!(card_your_job),
            3,
            vec![Block::Text(t!(job_welcome)), Block::Buttons(vec![sample])],
        )];
    };
    let (runs, names) = (&open.opened.runs, open.run_names());
    if runs.len() == 1 {
        return Vec::new();
    }
    let mut blocks =
        Vec::from_iter(open.opened.straggler.as_ref().map(|it| Block::Text(it.sentence.clone())));
    blocks.push(table(t!(card_ranks), trace::overview(runs, &names)));
    let shown = names[open.shown()].clone();
    blocks.push(Block::Controls(vec![Control::new(
        Field::TracedRun,
        t!(label_in_detail),
        Widget::Menu(names),
        shown,
    )]));
    vec![Card::new(
        if open.opened.straggler.is_some() { t!(card_ranks) } else { t!(card_measured_runs) },
        3,
        blocks,
    )]
}

pub fn cards(app: &App) -> Vec<Card> {
    let Some(open) = &app.traces.open else { return ways_in() };
    [diagnosis_cards(app, open), vec![to_send(open)], ways_in()].concat()
}

pub fn diagnosis_cards(app: &App, open: &OpenTrace) -> Vec<Card> {
    let run = open.run();
    let mut cards = Vec::from_iter(comparison(&app.traces, open));
    cards.extend(run.summary.findings().iter().map(answer::finding_card));
    cards.extend(trials(run));
    cards.extend(wall_clock::cards(&run.summary));
    let mut advice = vec![Block::List(run.summary.remarks())];
    advice.extend(playground(open));
    match run.summary.idle_causes.len() {
        _ if run.steps.is_empty() && run.summary.remarks().is_empty() => {}
        _ if run.steps.is_empty() || (run.is_recorded() && run.summary.load_parts.is_empty()) => {
            cards.push(Card::new(t!(card_advice), 3, advice));
        }
        _ if run.is_recorded() => cards.extend([load_parts(run), Card::new(t!(card_advice), 2, advice)]),
        0 => cards.push(Card::new(t!(card_advice), 3, advice)),
        _ => cards.extend([causes(run, 2), Card::new(t!(card_advice), 1, advice)]),
    }
    if let Some((knobs, predictor)) = open.what_if() {
        cards.extend(what_if(run, knobs, predictor));
    }
    cards.extend((run.is_recorded() && run.summary.idle_causes.len() > 1).then(|| causes(run, 3)));
    cards.extend(wall_clock::flame_cards(&run.summary));
    if !run.steps.is_empty() {
        cards.extend(timeline::cards(app));
    }
    cards
}

fn trials(run: &JobRun) -> Option<Card> {
    let trials = &run.summary.trials;
    let blocks = || vec![table(t!(card_trials), trials.table()), Block::Note(t!(job_trials_note))];
    (trials.of_settings().count() > 1).then(|| Card::new(t!(card_trials), 3, blocks()))
}

fn ways_in() -> Vec<Card> {
    let probe = if IN_BROWSER {
        Block::Link { text: t!(job_get_probe), url: "loaderlab_probe.py".into() }
    } else {
        Block::Note(t!(job_probe_command))
    };
    let recording =
        vec![Block::Text(t!(job_with_probe)), Block::code(RECORDING), probe, Block::Note(t!(job_install))];
    vec![
        Card::new(t!(card_with_probe), 3, recording).anchored(Anchor::Recording),
        Card::new(
            t!(card_with_profiler),
            3,
            vec![Block::Text(t!(job_with_profiler)), Block::code(PROFILING)],
        ),
    ]
}

fn comparison(traces: &Traces, open: &OpenTrace) -> Option<Card> {
    let ((name, before), run) = (traces.baseline()?, open.run());
    if let Some(why) = trace::why_unlike((name, before), (open.name(), run))
        && !open.opened.choices.compares_anyway
    {
        let anyway = Button::new(t!(button_compare_anyway), Action::CompareTracesAnyway);
        return Some(Card::new(
            t!(card_before_and_after),
            3,
            vec![Block::Note(why), Block::Buttons(vec![anyway])],
        ));
    }
    let (sentence, rows) = trace::before_and_after(before, run);
    let mut blocks = vec![
        Block::Text(sentence),
        table(t!(card_before_and_after), rows),
        Block::Note(t!(job_before_is, name)),
    ];
    if traces.before.is_some() {
        blocks.push(Block::Buttons(vec![
            Button::new(t!(button_swap), Action::SwapTraces),
            Button::new(t!(button_forget_before), Action::ForgetEarlierTrace),
        ]));
    }
    Some(Card::new(t!(card_before_and_after), 3, blocks))
}

fn causes(run: &JobRun, columns: usize) -> Card {
    let causes = &run.summary.idle_causes;
    let bar = |idle: &IdleCause| Bar {
        label: idle.cause.label().to_string(),
        ink: ink_of(idle.cause),
        value: idle.ms,
        text: format!("{} · {}", format::ms(idle.ms), format::percent(idle.share)),
    };
    let chart = Bars {
        title: t!(card_causes),
        full: causes.iter().map(|idle| idle.ms).sum(),
        bars: causes.iter().map(bar).collect(),
    };
    Card::new(
        t!(card_causes),
        columns,
        vec![Block::Chart(Chart::Bars(chart)), Block::Note(t!(job_causes_note))],
    )
}

fn playground(open: &OpenTrace) -> Vec<Block> {
    let run = open.run();
    let known = |(name, value): &(String, String)| Some((Setting::named(name).ok()?.name, value.clone()));
    let mut settings = Vec::from_iter(run.summary.playground.iter().filter_map(known));
    if settings.is_empty() {
        return Vec::new();
    }
    if let Some(knobs) = open.opened.choices.what_if.or(run.knobs()) {
        let config = Config::default().with_knobs(knobs);
        if config.check().is_ok() {
            settings.extend(KNOBS.into_iter().filter_map(|name| Some((name, config.get(name).ok()?))));
        }
    }
    let buttons = vec![Button::new(t!(button_try_in_playground), Action::Try(settings))];
    let note =
        if run.loader.num_workers.is_some() { t!(job_playground) } else { t!(job_playground_one_worker) };
    vec![Block::Buttons(buttons), Block::Note(note)]
}

fn load_parts(run: &JobRun) -> Card {
    let mut blocks = answer::loading(&run.summary);
    if let (Some(bytes), Some(1..)) = (run.summary.worker_bytes, run.loader.num_workers) {
        blocks.push(Block::Note(t!(job_worker_memory, memory = format::bytes(bytes))));
    }
    Card::new(t!(card_loading), 1, blocks)
}

fn what_if(run: &JobRun, knobs: Knobs, predictor: &Predictor) -> [Card; 2] {
    let (recorded, config) = (predictor.loader(), Config::default().with_knobs(knobs));
    let control = |setting: &'static Setting| {
        let text = setting.text(&config);
        Control::new(Field::Knob(setting.name), setting.name, widget(setting, &text), text)
    };
    let controls = KNOBS.iter().filter_map(|name| Setting::named(name).ok()).map(control).collect();

    let (loader, line) = (recorded.with_knobs(knobs), run.loader.line(knobs));
    let (speed, rows) = (predictor.images_per_s(&loader), predictor.predictions(&loader).what_if);
    let gain = speed / predictor.images_per_s(&recorded);
    let is_measured = loader == recorded || run.summary.trials.with(knobs).is_some();
    let label = if is_measured { t!(job_measured_speed) } else { t!(job_predicted_speed) };
    let stats = vec![
        Stat { unit: t!(unit_samples_per_s), ..Stat::new(label, format::number(speed)) },
        Stat::new(t!(job_against_recorded), format!("{}×", format::fixed(gain, 2))),
        Stat::new(t!(job_predicted_cores), format::number(predictor.cores_used(&loader, speed))),
    ];
    let chart = answer::what_if(&rows, &run.summary, recorded.policy.workers);
    [
        Card::new(
            t!(card_what_if),
            1,
            vec![Block::Controls(controls), Block::Stats(stats), Block::Note(t!(job_what_if))],
        ),
        Card::new(
            t!(chart_what_if),
            2,
            vec![
                Block::Chart(Chart::Lines(chart)),
                Block::code(&line),
                Block::Buttons(vec![Button::copy(&line)]),
            ],
        ),
    ]
}

fn to_send(open: &OpenTrace) -> Card {
    let mut downloads = Vec::from([Download::Brief, Download::Csv, Download::Chart].map(Button::download));
    if !open.run().steps.is_empty() {
        downloads.push(Button::download(Download::Timeline));
    }
    Card::new(
        t!(card_send_on),
        3,
        vec![Block::Note(t!(job_send_on)), Block::code(open.brief()), Block::Buttons(downloads)],
    )
}
