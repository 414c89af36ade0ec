//! A chart on the page: its SVG at the width there is, its gestures, and its table.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent, ResizeObserver, WheelEvent};

use super::later::{MeaningOf, TableOf, with_views};
use super::reactive::memo;
use super::{browser, controls, state, table};
use crate::app::App;
use crate::view::{Chart, Gesture, KEYBOARD, Point, Theme};

/// A press that moves less than this is a click.
const DRAG_PIXELS: f64 = 4.0;

thread_local! {
    static IS_DARK: ArcRwSignal<bool> = browser::media("screen and (prefers-color-scheme: dark)");
}

pub fn gesture(chart: &Chart, width: f64, gesture: Gesture) {
    let chart = chart.clone();
    with_views(move || {
        let meaning = |app: &App| MeaningOf::get().ok()?(app, &chart, width, gesture);
        if let Some(action) = untrack(|| state::read(meaning)) {
            state::act(action);
        }
    });
}

pub fn plot(chart: Memo<Chart>) -> AnyView {
    let area = NodeRef::<leptos::html::Div>::new();
    let width = width_of(area);
    let pointer = RwSignal::new(None::<Point>);
    let drawn = memo(move || {
        let figure = state::read(|app| app.figure(&chart.read(), width.get(), pointer.get()));
        (figure.svg(if IS_DARK.with(Get::get) { Theme::Dark } else { Theme::Light }), figure.spoken)
    });

    let gesture = move |gesture| self::gesture(&chart.get_untracked(), width.get_untracked(), gesture);
    let at = |event: &web_sys::MouseEvent| [event.offset_x(), event.offset_y()].map(f64::from);
    // The x at which the pointer is held down, and whether it has dragged.
    let held = StoredValue::new(None::<(f64, bool)>);
    let on_move = move |event: PointerEvent| match held.get_value().filter(|_| event.buttons() == 1) {
        Some((x, dragged)) if dragged || (at(&event)[0] - x).abs() > DRAG_PIXELS => {
            held.set_value(Some((at(&event)[0], true)));
            gesture(Gesture::Drag(at(&event)[0] - x));
        }
        _ => pointer.set(Some(at(&event))),
    };
    let on_click = move |event: web_sys::MouseEvent| {
        if !matches!(held.get_value(), Some((_, true))) {
            gesture(Gesture::Click(at(&event)));
        }
    };
    let on_wheel = move |event: WheelEvent| {
        // A plain wheel scrolls the page. A pinch on a touchpad arrives with Ctrl.
        if chart.get_untracked().keys().is_some() && (event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            gesture(Gesture::Zoom((-event.delta_y() / 100.0).clamp(-0.5, 0.5).exp(), Some(at(&event)[0])));
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        if let Some(meant) = Gesture::of_key(&event.key()).filter(|_| plain) {
            event.prevent_default();
            gesture(meant);
        }
    };
    let on_focus = move |_| {
        let by_keyboard = area.get_untracked().is_some_and(|area| area.matches(":focus-visible") == Ok(true));
        pointer.set(by_keyboard.then_some(KEYBOARD));
    };

    let keys = move || chart.read().keys();
    let keys_id = controls::unique_id();
    let table_is_open = RwSignal::new(false);
    let table = move || {
        let table_of = table_is_open.get().then(TableOf::get)?.ok()?;
        Some(table::table(memo(move || state::read(|app| table_of(app, &chart.read())))))
    };
    view! {
        <div class="chart">
            <div class="plot" node_ref=area inner_html=move || drawn.read().0.clone()
                role=move || if keys().is_some() { "application" } else { "img" }
                tabindex=move || keys().map(|_| "0")
                aria-label=move || chart.read().title() aria-describedby=keys_id.clone()
                on:pointerdown=move |event| held.set_value(Some((at(&event)[0], false)))
                on:pointermove=on_move on:pointerleave=move |_| pointer.set(None)
                on:click=on_click on:wheel=on_wheel on:keydown=on_key on:focus=on_focus
                on:blur=move |_| pointer.set(None)></div>
            <p id=keys_id hidden>{keys}</p>
            <p class="unseen" aria-live="polite">{move || drawn.read().1.clone()}</p>
            <details on:toggle=move |_| with_views(move || _ = table_is_open.try_update(|open| *open = !*open))>
                <summary>{t!(button_table)}</summary>
                {table}
            </details>
        </div>
    }
    .into_any()
}

fn width_of(area: NodeRef<leptos::html::Div>) -> RwSignal<f64> {
    struct Watch(ResizeObserver, #[expect(dead_code, reason = "the observer calls it")] Closure<dyn Fn()>);
    impl Drop for Watch {
        fn drop(&mut self) {
            self.0.disconnect();
        }
    }
    let width = RwSignal::new(0.0);
    // An effect holds what it returns until it runs again or its chart goes.
    Effect::new(move |_| {
        let area = area.get()?;
        let measured = area.clone();
        let measure = move || width.try_set(measured.client_width().into());
        measure();
        // Drawing may change the height, which an observer must not do from inside its own call.
        let later = Closure::<dyn Fn()>::new(move || {
            let measure = measure.clone();
            request_animation_frame(move || _ = measure());
        });
        let observer = ResizeObserver::new(later.as_ref().unchecked_ref()).ok()?;
        observer.observe(&area);
        Some(Watch(observer, later))
    });
    width
}
