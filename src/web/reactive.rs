//! Leptos's memos and keyed lists, less a leak: both leave an entry behind in whatever outlives them, which
//! comes to a few kilobytes each time that a run's cards come and go.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::reactive::graph::{Subscriber, ToAnySubscriber};
use leptos::tachys::reactive_graph::OwnedView;
use leptos::tachys::view::keyed::keyed;

/// A memo that unsubscribes from its sources when its part of the page goes.
pub fn memo<T>(compute: impl Fn() -> T + Send + Sync + 'static) -> Memo<T>
where
    T: PartialEq + Send + Sync + 'static,
{
    // Boxed, so that the machinery is compiled once for each type rather than for each closure.
    fn boxed<T: PartialEq + Send + Sync + 'static>(compute: Box<dyn Fn() -> T + Send + Sync>) -> Memo<T> {
        let memo = ArcMemo::new(move |_| compute());
        let subscriber = memo.to_any_subscriber();
        on_cleanup(move || subscriber.clear_sources(&subscriber));
        memo.into()
    }
    boxed(Box::new(compute))
}

/// Draws each position in a list once, and lets what is there change.
pub fn each<T>(items: Memo<Vec<T>>, draw: fn(Memo<T>) -> AnyView) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
{
    let item = move |index: usize| {
        // A position that has gone may be asked once more before it is removed.
        let first = items.with_untracked(|items| items[index].clone());
        draw(memo(move || items.with(|items| items.get(index).unwrap_or(&first).clone())))
    };
    positions(Arc::new(move || items.with(Vec::len)), Arc::new(item))
}

fn positions(
    count: Arc<dyn Fn() -> usize + Send + Sync>,
    draw: Arc<dyn Fn(usize) -> AnyView + Send + Sync>,
) -> AnyView {
    let row = move |_, index| {
        // Its parent is dropped at once, so only the row's view holds it.
        let owner = Owner::new().child();
        (drop, OwnedView::new_with_owner(owner.with(|| draw(index)), owner))
    };
    (move || keyed(0..count(), |index| *index, row.clone())).into_any()
}
