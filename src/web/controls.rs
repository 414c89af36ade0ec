//! Form controls as HTML. Each input's label is the setting's name, and nothing more.

use std::mem::discriminant;
use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::reactive::{each, memo};
use super::state::act;
use crate::app::Action;
use crate::view::{Control, Widget};

pub fn unique_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

pub fn controls(controls: Memo<Vec<Control>>) -> AnyView {
    view! { <div class="controls">{each(controls, control)}</div> }.into_any()
}

fn control(control: Memo<Control>) -> AnyView {
    let (id, kind) =
        (unique_id(), memo(move || (control.read().field, discriminant(&control.read().widget))));
    let (help_id, label_for) = (format!("{id}-help"), id.clone());
    view! {
        <fieldset class="control" disabled=move || !control.read().enabled>
            <span class="name">
                <label for=label_for>{move || control.read().label.clone()}</label>
                <span class="tag">{move || control.read().simulated.then(|| t!(label_simulated))}</span>
            </span>
            {move || {
                let _ = kind.get();
                widget(memo(move || control.get()), id.clone())
            }}
            <p id=help_id class="help">
                {move || control.read().help.clone()}" "<em>{move || control.read().caveat.clone()}</em>
            </p>
        </fieldset>
    }
    .into_any()
}

fn widget(control: Memo<Control>, id: String) -> AnyView {
    let Control { field, widget, .. } = control.get_untracked();
    let help_id = format!("{id}-help");
    let text = move || control.read().text.clone();
    let invalid = move || control.read().refused.then_some("true");
    let fill = move |event| act(Action::Fill(field, event_target_value(&event)));
    let type_in = move |event| act(Action::Type(field, event_target_value(&event)));
    let neighbour = move |larger: bool| match &control.read().widget {
        Widget::Stepper(below, above) => if larger { above } else { below }.clone(),
        _ => None,
    };
    let step = move |larger| untrack(|| neighbour(larger)).map(|text| act(Action::Fill(field, text)));
    let on_key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "ArrowUp" | "ArrowDown") && step(event.key() == "ArrowUp").is_some()
        {
            event.prevent_default();
        }
    };
    let input = |class: &'static str, mode: &'static str| {
        view! {
            <input id=id.clone() class=class inputmode=mode aria-describedby=help_id.clone() aria-invalid=invalid
                autocomplete="off" autocapitalize="off" spellcheck="false"
                prop:value=text on:input=type_in on:change=fill on:keydown=on_key />
        }
        .into_any()
    };
    match widget {
        Widget::Value => input("value", "text"),
        Widget::Text => input("wide", "text"),
        Widget::Stepper(..) => {
            // The arrow keys do the same, so these are left out of the tab order.
            let button = |larger, sign: &'static str, name: String| {
                view! {
                    <button tabindex="-1" aria-label=name disabled=move || neighbour(larger).is_none()
                        on:click=move |_| step(larger).unwrap_or_default()>{sign}</button>
                }
            };
            let (smaller, larger) = (button(false, "−", t!(button_smaller)), button(true, "+", t!(button_larger)));
            view! { <span class="stepper">{smaller}{input("", "decimal")}{larger}</span> }.into_any()
        }
        Widget::Words(words) => {
            let chip = |(index, (word, ..)): (usize, (&'static str, bool, String))| {
                let now = move || if let Widget::Words(words) = &control.read().widget { words.get(index).cloned() } else { None };
                let toggle = move |_| untrack(now).into_iter().for_each(|(.., text)| act(Action::Fill(field, text)));
                let pressed = move || now().map(|(_, chosen, _)| chosen.to_string());
                view! { <button aria-pressed=pressed on:click=toggle>{word}</button> }
            };
            let chips = words.into_iter().enumerate().map(chip).collect_view();
            view! { {input("value", "text")} <span class="chips">{chips}</span> }.into_any()
        }
        Widget::Switch => view! {
            <input id=id type="checkbox" aria-describedby=help_id prop:checked=move || text() == "true"
                on:change=move |event| act(Action::Fill(field, event_target_checked(&event).to_string())) />
        }
        .into_any(),
        Widget::Lines => view! {
            <textarea id=id class="wide" rows="12" aria-describedby=help_id aria-invalid=invalid
                autocapitalize="off" spellcheck="false" prop:value=text on:input=type_in on:change=fill></textarea>
        }
        .into_any(),
        Widget::Choices(_) => choices(control, id),
        Widget::Menu(_) => {
            let words = memo(move || if let Widget::Menu(words) = &control.read().widget { words.clone() } else { Vec::new() });
            let option = move |word: String| {
                let own = word.clone();
                view! { <option value=word.clone() prop:selected=move || text() == own>{word.clone()}</option> }
            };
            let options = move || words.get().into_iter().map(option).collect_view();
            view! { <select id=id aria-describedby=help_id on:change=fill>{options}</select> }.into_any()
        }
    }
}

/// Radio buttons, named by the control's label.
fn choices(control: Memo<Control>, id: String) -> AnyView {
    let field = control.read_untracked().field;
    let words = memo(move || match &control.read().widget {
        Widget::Choices(words) => words.clone(),
        _ => Vec::new(),
    });
    let group = id.clone();
    let choice = move |(value, label): (String, String)| {
        let (own, chosen) = (value.clone(), value);
        view! {
            <label>
                <input type="radio" name=group.clone() prop:checked=move || control.read().text == own
                    on:change=move |_| act(Action::Fill(field, chosen.clone())) />
                {label}
            </label>
        }
    };
    view! {
        <div id=id class="choices wide" role="radiogroup" aria-label=move || control.read().label.clone()>
            {move || words.get().into_iter().map(choice.clone()).collect_view()}
        </div>
    }
    .into_any()
}
