//! The page's layout: a header, the run's buttons and settings at the side, the chart, and tabs under it.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;

use super::controls::controls;
use super::reactive::{each, memo};
use super::state::{self, act, watch};
use super::{blocks, browser, data, lesson, plot};
use crate::view::{Action, Chart, Control, Dashboard, Mode, Tab};

pub fn shell() -> AnyView {
    let embedded = watch(Dashboard::is_embedded);
    view! {
        {move || (!embedded.get()).then(header)}
        <main class=move || if embedded.get() { "embedded" } else { "" }>
            {move || embedded.get().then(|| view! { <h1 class="unseen">"loaderlab"</h1> })}
            <div class="side">{transport()}{settings(embedded)}</div>
            <div class="stage">{alerts()}{data::question()}{lesson::cards()}{stage()}</div>
            {data::drop_target()}
            {move || (!embedded.get()).then(tabs)}
        </main>
    }
    .into_any()
}

fn header() -> AnyView {
    let current = watch(Dashboard::mode);
    let mode = move |mode, name: &'static str| {
        let pressed = move || (current.get() == mode).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| act(Action::Switch(mode))>{name}</button> }
    };
    view! {
        <header>
            <h1>"loaderlab " <span>"Why is my GPU idle?"</span></h1>
            <nav class="modes" aria-label="Mode">{mode(Mode::Lessons, "Lessons")}{mode(Mode::Playground, "Playground")}</nav>
            <div class="buttons">{copy_link()}{blocks::button(watch(Dashboard::report_button))}</div>
        </header>
    }
    .into_any()
}

fn copy_link() -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let address = browser::address(&untrack(|| state::read(Dashboard::query)));
        wasm_bindgen_futures::spawn_local(async move {
            if browser::copy(&address).await.is_err() {
                return state::update(|it| {
                    it.complain(format!("The clipboard is closed to this page. The link is {address}"))
                });
            }
            copied.try_set(true);
            TimeoutFuture::new(2000).await;
            copied.try_set(false);
        });
    };
    view! {
        <span class="note copied" aria-live="polite">{move || copied.get().then_some("Copied")}</span>
        <button class="button" on:click=copy>"Copy link"</button>
    }
    .into_any()
}

fn transport() -> AnyView {
    let progress = watch(Dashboard::progress);
    let width = move || progress.read().done.map(|done| format!("width: {:.1}%", 100.0 * done));
    view! {
        <div class="transport">
            {blocks::buttons(watch(Dashboard::transport))}
            <div class="progress"><div style=width></div></div>
            <p class="note">{move || progress.read().text.clone()}</p>
        </div>
    }
    .into_any()
}

fn settings(embedded: Memo<bool>) -> AnyView {
    fn group(group: Memo<(&'static str, Vec<Control>)>) -> AnyView {
        let controls = controls(memo(move || group.read().1.clone()));
        view! { <details><summary>{move || group.read().0}</summary>{controls}</details> }.into_any()
    }
    let whole_page =
        || state::read(|dashboard| browser::address(&dashboard.query().replace("&embed=true", "")));
    let last = move || match embedded.get() {
        true => view! { <a href=whole_page target="_blank">"Open in loaderlab"</a> }.into_any(),
        false => (data::picker(), lesson::file_button()).into_any(),
    };
    view! {
        <section class="settings" aria-label="Settings">
            {controls(watch(Dashboard::main_controls))}
            {each(watch(Dashboard::folded_controls), group)}
            <div class="buttons">{last}</div>
        </section>
    }
    .into_any()
}

fn alerts() -> AnyView {
    let alerts = watch(Dashboard::alerts);
    let any = memo(move || !alerts.read().is_empty());
    let frame = NodeRef::<leptos::html::Div>::new();
    // A button far down the page may be the cause. Someone who is typing sees the reason beside the field.
    Effect::new(move |_| {
        let typing = document().query_selector("[aria-invalid]:focus").is_ok_and(|field| field.is_some());
        let frame = frame.get().filter(|_| !alerts.read().is_empty() && !typing);
        frame
            .filter(|frame| frame.get_bounding_client_rect().top() < 0.0)
            .inspect(|frame| frame.scroll_into_view());
    });
    let draw = move || {
        let alerts = watch(Dashboard::alerts);
        let texts = move || alerts.get().into_iter().map(|text| view! { <p>{text}</p> }).collect_view();
        view! { <div class="alert" node_ref=frame><div role="alert">{texts}</div>{blocks::buttons(watch(Dashboard::ways_on))}</div> }
    };
    (move || any.get().then(draw)).into_any()
}

fn stage() -> AnyView {
    let headline = watch(Dashboard::headline);
    let equipment = watch(Dashboard::equipment);
    view! {
        <section class="card hero" aria-label="The run">
            <div class="verdict">
                <h2>
                    {move || headline.read().sentence.clone()}" "
                    <span class="tag" data-verdict=move || headline.read().verdict>{move || headline.read().verdict}</span>
                </h2>
                <p>{move || headline.read().detail.clone()}</p>
                {blocks::buttons(memo(move || Vec::from_iter(headline.read().suggestion.clone())))}
            </div>
            {controls(watch(|dashboard| Vec::from_iter(dashboard.trainer_choice())))}
            {plot::plot(memo(|| Chart::Steps))}
            {blocks::stats(watch(Dashboard::stats))}
            <div class="caveats">
                <p>{move || equipment.get()}</p>
                {blocks::list("", watch(Dashboard::notices))}
            </div>
        </section>
    }
    .into_any()
}

fn tabs() -> AnyView {
    let current = watch(Dashboard::tab);
    let tab = move |tab: Tab| {
        let selected = move || (current.get() == tab).to_string();
        view! { <button role="tab" id=tab.title() aria-selected=selected on:click=move |_| act(Action::Show(tab))>{tab.title()}</button> }
    };
    // Each tab gets fresh cards, so that an open table does not carry over.
    let panel = move || {
        let _ = current.get();
        each(watch(Dashboard::cards), blocks::card)
    };
    view! {
        <div class="panels">
            <div role="tablist">{Tab::ALL.map(tab).collect_view()}</div>
            <div role="tabpanel" class="cards" aria-labelledby=move || current.get().title()>{panel}</div>
        </div>
    }
    .into_any()
}
