//! A table as HTML.

use leptos::prelude::*;

use crate::view::Table;

pub fn table(table: Memo<Table>) -> AnyView {
    let row = |cells: Vec<String>| {
        let mut cells = cells.into_iter();
        view! { <tr><th scope="row">{cells.next()}</th>{cells.map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    };
    let head =
        move || table.get().head.into_iter().map(|name| view! { <th scope="col">{name}</th> }).collect_view();
    view! {
        <div class=move || if table.read().is_prose { "table prose" } else { "table" } tabindex="0">
            <table>
                <caption class="unseen">{move || table.read().caption.clone()}</caption>
                <thead><tr>{head}</tr></thead>
                <tbody>{move || table.get().rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
