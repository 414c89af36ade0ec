//! Cards and their blocks as HTML. What can hold the focus is made once and updated where it stands.

use std::mem::discriminant;

use leptos::prelude::*;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, ImageData};

use super::reactive::{each, memo};
use super::table::table;
use super::{browser, controls, files, plot, state};
use crate::model::IMAGE_SIDE;
use crate::view::{Block, Button, Card, Chart, Pick, Press, Stat, Thumbnail};

pub fn card(card: Memo<Card>) -> AnyView {
    view! {
        <section id=move || card.read().anchor.map(browser::anchor_id) class=move || format!("card columns-{}", card.read().columns)>
            <h2>{move || card.read().title.clone()}</h2>
            {each(memo(move || card.read().blocks.clone()), block)}
        </section>
    }
    .into_any()
}

fn block(block: Memo<Block>) -> AnyView {
    /// The contents of one kind of block. They stay as they were while it gives way to another kind.
    macro_rules! contents {
        ($kind:ident, $first:expr) => {
            memo(move || if let Block::$kind(now) = &*block.read() { now.clone() } else { $first.clone() })
        };
    }
    let kind = memo(move || discriminant(&*block.read()));
    let draw = move || {
        let _ = kind.get();
        match block.get_untracked() {
            Block::Text(first) => paragraph("", contents!(Text, first)),
            Block::Note(first) => paragraph("note", contents!(Note, first)),
            Block::List(first) => list("list", contents!(List, first)),
            Block::Link { .. } => {
                let block = memo(move || block.get());
                let link = move || match block.get() {
                    Block::Link { text, url } => {
                        let download = (!url.contains("://")).then_some("");
                        Some(
                            view! { <a href=url download=download target="_blank" rel="noreferrer">{text}</a> },
                        )
                    }
                    _ => None,
                };
                view! { <p class="link">{link}</p> }.into_any()
            }
            Block::Stats(first) => stats(contents!(Stats, first)),
            Block::Table(first) => table(contents!(Table, first)),
            Block::Chart(first) => plot::plot(contents!(Chart, first)),
            Block::Images(first) => {
                view! { <ul class="images">{each(contents!(Images, first), image)}</ul> }.into_any()
            }
            Block::Controls(first) => controls::controls(contents!(Controls, first)),
            Block::Buttons(first) => buttons(contents!(Buttons, first)),
            Block::Code(first) => {
                let lines = contents!(Code, first);
                let line = |line: crate::view::CodeLine| match line.highlighted {
                    true => view! { <mark>{line.text + "\n"}</mark> }.into_any(),
                    false => (line.text + "\n").into_any(),
                };
                let lines = move || lines.get().into_iter().map(line).collect_view();
                view! { <pre tabindex="0"><code>{lines}</code></pre> }.into_any()
            }
        }
    };
    draw.into_any()
}

fn paragraph(class: &'static str, text: Memo<String>) -> AnyView {
    view! { <p class=class>{move || text.get()}</p> }.into_any()
}

pub fn list(class: &'static str, items: Memo<Vec<String>>) -> AnyView {
    let items = move || items.get().into_iter().map(|item| view! { <li>{item}</li> }).collect_view();
    view! { <ul class=class>{items}</ul> }.into_any()
}

pub fn stats(stats: Memo<Vec<Stat>>) -> AnyView {
    let stat = |Stat { label, value, unit }| view! { <div><dt>{label}</dt><dd>{value}" "<small>{unit}</small></dd></div> };
    view! { <dl class="stats">{move || stats.get().into_iter().map(stat).collect_view()}</dl> }.into_any()
}

fn image(thumbnail: Memo<Thumbnail>) -> AnyView {
    let canvas = NodeRef::<leptos::html::Canvas>::new();
    Effect::new(move |_| {
        let pixels = thumbnail.read().pixels.clone();
        let rgba: Vec<_> = pixels.chunks_exact(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect();
        let image = ImageData::new_with_u8_clamped_array(Clamped(&rgba), IMAGE_SIDE as u32).ok()?;
        let context: CanvasRenderingContext2d = canvas.get()?.get_context("2d").ok()??.unchecked_into();
        context.put_image_data(&image, 0.0, 0.0).ok()
    });
    view! {
        <li>
            <canvas node_ref=canvas width=IMAGE_SIDE height=IMAGE_SIDE aria-hidden="true"></canvas>
            <span>{move || thumbnail.read().caption.clone()}</span>
        </li>
    }
    .into_any()
}

pub fn buttons(buttons: Memo<Vec<Button>>) -> AnyView {
    view! { <div class="buttons">{each(buttons, button)}</div> }.into_any()
}

/// One that cannot be pressed still takes the focus, so that pressing Start does not lose a keyboard's focus.
pub fn button(button: Memo<Button>) -> AnyView {
    let input = memo(move || {
        let has_input =
            |press: &Press| matches!(press, Press::Browse(_) | Press::Pick(Pick::Traces | Pick::HandIns));
        Some(button.get()).filter(|button| has_input(&button.press))
    });
    let press = move |_| match button.get_untracked() {
        Button { press: Press::Act(action), enabled: true, .. } => state::act(action),
        Button { press: Press::Pick(pick), enabled: true, .. } => files::pick(pick),
        Button { press: Press::MoveTimeline(gesture), .. } => plot::gesture(&Chart::Timeline, 0.0, gesture),
        _ => {}
    };
    let class = move || if button.read().primary { "button primary" } else { "button" };
    let disabled = move || (!button.read().enabled).then_some("true");
    let label = move || button.read().label.clone();
    let draw = move || match input.get().map(|button| button.press) {
        Some(Press::Browse(kind)) => files::button(kind),
        Some(Press::Pick(pick)) => files::files_button(pick, untrack(class)),
        _ => view! { <button class=class aria-disabled=disabled on:click=press>{label}</button> }.into_any(),
    };
    draw.into_any()
}
