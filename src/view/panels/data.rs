//! The open data set.

use crate::view::{Block, Card, Dashboard, Stat, format};

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let Some(data) = &dashboard.data else {
        return vec![Card::new("Data", 3, vec![Block::Note("The data is opened when a run starts.".into())])];
    };
    let counts =
        [("Training images", data.train), ("Test images", data.test), ("Classes", data.classes.len())];
    let stats = counts.map(|(label, count)| Stat::new(label, format::count(count as u64)));
    vec![Card::new(&data.name, 3, vec![Block::Stats(stats.into()), Block::List(data.notes.clone())])]
}
