//! Numbers as text, in rows and columns.

/// The first column names the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub caption: String,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Its cells are words, which read from the left, rather than figures.
    pub is_prose: bool,
}

impl Table {
    pub fn new(caption: String, head: Vec<String>) -> Self {
        Self { caption, head, ..Self::default() }
    }

    /// The first row is the head.
    pub fn of(caption: String, mut rows: Vec<Vec<String>>) -> Self {
        let head = if rows.is_empty() { Vec::new() } else { rows.remove(0) };
        Self { rows, ..Self::new(caption, head) }
    }

    pub fn prose(self) -> Self {
        Self { is_prose: true, ..self }
    }
}
