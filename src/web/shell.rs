//! The page's layout: a header, the run's buttons and settings at the side, the chart, and tabs under it.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;

use super::controls::controls;
use super::reactive::{each, memo};
use super::state::{self, act, watch};
use super::{blocks, browser, dropping, files, language, plot};
use crate::app::{Action, App, Mode, Tab};
use crate::view::{Chart, Fold, Pick};

thread_local! {
    /// As in `www/style.css`: there is one column.
    static IS_NARROW: ArcRwSignal<bool> = browser::media("(max-width: 820px)");
}

/// With one column, the playground's first controls go straight under the chart.
fn main_controls(is_under_chart: bool) -> AnyView {
    let here =
        move |app: &App| (IS_NARROW.with(Get::get) && app.mode() == Mode::Playground) == is_under_chart;
    controls(memo(move || state::read(|app| if here(app) { app.main_controls() } else { Vec::new() })))
}

pub fn shell() -> AnyView {
    let (embedded, has_stage) = (watch(|app| app.page().embed), watch(App::has_stage));
    // A job's findings are all that its view has, so a frame shows them too.
    let has_panels = watch(|app| !app.page().embed || app.mode() == Mode::Diagnose);
    view! {
        {move || (!embedded.get()).then(header)}
        <main class=move || if embedded.get() { "embedded" } else { "" }>
            {move || embedded.get().then(|| view! { <h1 class="unseen">"loaderlab"</h1> })}
            <div class="side">{transport()}{settings(embedded)}</div>
            <div class="stage">{alerts()}{question()}{lesson()}{move || has_stage.get().then(stage)}</div>
            {dropping::drop_target()}
            {move || has_panels.get().then(tabs)}
        </main>
    }
    .into_any()
}

fn header() -> AnyView {
    let current = watch(App::mode);
    let mode = move |(mode, name): (Mode, String)| {
        let pressed = move || (current.get() == mode).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| act(Action::Switch(mode))>{name}</button> }
    };
    view! {
        <header>
            <h1>"loaderlab " <span>{t!(label_tagline)}</span></h1>
            <nav class="modes" aria-label=t!(label_mode)>{App::modes().map(mode).collect_view()}</nav>
            {language::buttons()}
            <div class="buttons">{copy_link()}{blocks::button(watch(App::report_button))}</div>
        </header>
    }
    .into_any()
}

fn copy_link() -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let address = browser::address(&untrack(|| state::read(App::query)));
        wasm_bindgen_futures::spawn_local(async move {
            if browser::copy(&address).await.is_err() {
                return state::update(|it| it.complain(t!(page_no_clipboard, address)));
            }
            copied.try_set(true);
            TimeoutFuture::new(2000).await;
            copied.try_set(false);
        });
    };
    view! {
        <span class="note copied" aria-live="polite">{move || copied.get().then(|| t!(label_copied))}</span>
        <button class="button" on:click=copy>{t!(button_copy_link)}</button>
    }
    .into_any()
}

fn transport() -> AnyView {
    let progress = watch(App::progress);
    let width = move || progress.read().done.map(|done| format!("width: {:.1}%", 100.0 * done));
    view! {
        <div class="transport">
            {blocks::buttons(watch(App::transport))}
            <div class="progress"><div style=width></div></div>
            <p class="note">{move || progress.read().text.clone()}</p>
        </div>
    }
    .into_any()
}

fn settings(embedded: Memo<bool>) -> AnyView {
    fn group(group: Memo<Fold>) -> AnyView {
        let controls = controls(memo(move || group.read().controls.clone()));
        let is_open = memo(move || group.read().is_open);
        view! { <details open=is_open><summary>{move || group.read().title.clone()}</summary>{controls}</details> }.into_any()
    }
    let whole_page = || state::read(|app| browser::address(&app.query().replace("&embed=true", "")));
    let last = move || match embedded.get() {
        true => view! { <a href=whole_page target="_blank">{t!(label_open_whole_page)}</a> }.into_any(),
        false => opening_buttons(),
    };
    view! {
        <section class="settings" aria-label=t!(label_settings)>
            {main_controls(false)}
            {each(watch(App::folded_controls), group)}
            <div class="buttons">{last}</div>
        </section>
    }
    .into_any()
}

fn opening_buttons() -> AnyView {
    let (opening, trains) = (watch(App::opening_buttons), watch(App::has_tabs));
    let folder =
        || view! { <button on:click=|_| files::pick(Pick::Folder)>{t!(button_pick_folder)}</button> };
    view! {
        {move || trains.get().then(|| files::files_button(Pick::Files, "button"))}
        {each(memo(move || opening.get().0), blocks::button)}
        <p class="note data-line">{move || opening.get().1}" "{move || trains.get().then(folder)}</p>
    }
    .into_any()
}

fn question() -> AnyView {
    let question = watch(App::data_question);
    let draw = move || {
        question.get().map(|(text, answers)| {
            view! {
                <div class="alert question" role="alertdialog" aria-labelledby="question">
                    <p id="question">{text}</p>
                    {blocks::buttons(memo(move || answers.clone()))}
                </div>
            }
        })
    };
    draw.into_any()
}

fn lesson() -> AnyView {
    view! { <div class="lesson" aria-live="polite">{each(watch(App::leading_cards), blocks::card)}</div> }
        .into_any()
}

fn alerts() -> AnyView {
    let alerts = watch(App::problems);
    let any = memo(move || !alerts.read().is_empty());
    let frame = NodeRef::<leptos::html::Div>::new();
    // A button far down the page may be the cause, so the alert comes to the user. Someone who is typing sees the
    // reason beside the field.
    let is_afloat = RwSignal::new(false);
    Effect::new(move |_| {
        alerts.track();
        let is_typing = document().query_selector("[aria-invalid]:focus").is_ok_and(|field| field.is_some());
        let is_out_of_sight = frame.get().is_some_and(|frame| frame.get_bounding_client_rect().top() < 0.0);
        is_afloat.set(is_out_of_sight && !is_typing);
    });
    let draw = move || {
        let alerts = watch(App::problems);
        let texts = move || alerts.get().into_iter().map(|text| view! { <p>{text}</p> }).collect_view();
        view! {
            <div node_ref=frame>
                <div class=move || if is_afloat.get() { "alert afloat" } else { "alert" }>
                    <div role="alert">{texts}</div>
                    {blocks::buttons(watch(App::remedies))}
                </div>
            </div>
        }
    };
    (move || any.get().then(draw)).into_any()
}

fn stage() -> AnyView {
    let headline = watch(App::headline);
    let (equipment, caption) = (watch(App::equipment), watch(App::before_caption));
    let before = move || {
        let chart = |caption| view! { <div class="before"><p class="note">{caption}</p>{plot::plot(memo(|| Chart::Before))}</div> };
        caption.get().map(chart)
    };
    view! {
        <section class="card hero" aria-label=t!(label_the_run)>
            <div class="verdict">
                <h2>
                    {move || headline.read().sentence.clone()}" "
                    <span class="tag" data-verdict=move || headline.read().verdict.as_ref().map(|(verdict, _)| verdict.word())>
                        {move || headline.read().verdict.clone().map(|(_, label)| label)}
                    </span>
                </h2>
                <p>{move || headline.read().detail.clone()}</p>
                {blocks::buttons(memo(move || Vec::from_iter(headline.read().suggestion.clone())))}
            </div>
            {controls(watch(|app| Vec::from_iter(app.trainer_choice())))}
            <div class="pair">
                {before}
                <div><p class="note">{move || caption.read().is_some().then(|| t!(label_after))}</p>{plot::plot(watch(App::main_chart))}</div>
            </div>
            <div class="knobs">{main_controls(true)}</div>
            {blocks::stats(watch(App::stats))}
            <div class="caveats">
                <p>{move || equipment.get()}</p>
                {blocks::list("", watch(App::notices))}
            </div>
        </section>
    }
    .into_any()
}

fn tab_id(tab: Tab) -> String {
    format!("tab-{}", tab as usize)
}

fn tabs() -> AnyView {
    let current = watch(App::tab);
    let tab = move |tab: Tab| {
        let selected = move || (current.get() == tab).to_string();
        view! { <button role="tab" id=tab_id(tab) aria-selected=selected on:click=move |_| act(Action::Show(tab))>{tab.title()}</button> }
    };
    // Each tab gets fresh cards, so that an open table does not carry over.
    let (has_tabs, tabs) = (watch(App::has_tabs), watch(App::tabs));
    let panel = move || {
        let _ = (current.get(), has_tabs.get());
        each(watch(App::cards), blocks::card)
    };
    view! {
        <div class="panels">
            {move || has_tabs.get().then(|| view! { <div role="tablist">{move || tabs.get().into_iter().map(tab).collect_view()}</div> })}
            <div role=move || has_tabs.get().then_some("tabpanel") class="cards"
                aria-labelledby=move || has_tabs.get().then(|| tab_id(current.get()))>{panel}</div>
        </div>
    }
    .into_any()
}
