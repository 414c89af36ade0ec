//! The page. It only draws: what to show and what an action means are decided in `app` and `view`, and the
//! training happens in workers.

mod blocks;
mod browser;
mod controls;
mod dropping;
mod fetch;
mod files;
mod language;
mod later;
mod plot;
mod reactive;
mod shell;
mod state;
mod storage;
mod table;
mod visits;

pub use later::provide;

pub fn main() {
    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(async {
        let language = language::choose().await;
        if state::start().await.is_err() {
            return browser::show_crash(&t!(page_code_missing));
        }
        language.unwrap_or_else(|error| state::update(|app| app.complain(error)));
        leptos::mount::mount_to_body(shell::shell);
        browser::remove_placeholder();
        browser::work_offline(crate::platform::build());
        visits::clear_old_ones().await;
    });
}
