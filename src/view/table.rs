//! Numbers as text, in rows and columns.

/// The first column names the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub caption: String,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(caption: String, head: Vec<String>) -> Self {
        Self { caption, head, rows: Vec::new() }
    }
}
