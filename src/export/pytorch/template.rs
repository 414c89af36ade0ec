//! Fills in the Python templates, and notes which settings each line depends on.
//!
//! `{{name}}` is a variable's Python text. `#if`, `#else` and `#end` stand on lines of their own.
//! A condition joins `name`, `not name`, `name == text` and `name != text` with `and` and `or`.

use super::Line;

pub struct Variable {
    pub name: &'static str,
    /// The settings that its value comes from.
    pub settings: Vec<&'static str>,
    pub python: String,
}

pub fn render(template: &str, variables: &[Variable]) -> Vec<Line> {
    let mut lines = Vec::new();
    // For each open `#if`: whether its lines are included, and the settings that decided.
    let mut branches: Vec<(bool, Vec<&'static str>)> = Vec::new();
    for text in template.lines() {
        let mut reader = Reader { variables, settings: Vec::new() };
        if let Some(condition) = text.strip_prefix("#if ") {
            branches.push((reader.holds(condition), reader.settings));
        } else if text == "#else" {
            branches.last_mut().expect("#else follows #if").0 ^= true;
        } else if text == "#end" {
            branches.pop().expect("#end follows #if");
        } else if branches.iter().all(|(included, _)| *included) {
            let filled = reader.fill(text);
            let mut settings = reader.settings;
            settings.extend(branches.iter().flat_map(|(_, settings)| settings));
            lines.extend(
                filled.split('\n').map(|text| Line { text: text.into(), settings: settings.clone() }),
            );
        }
    }
    assert!(branches.is_empty(), "an #if has no #end");
    lines
}

struct Reader<'a> {
    variables: &'a [Variable],
    settings: Vec<&'static str>,
}

impl Reader<'_> {
    fn value(&mut self, name: &str) -> &str {
        let variable = self.variables.iter().find(|variable| variable.name == name);
        let variable = variable.unwrap_or_else(|| panic!("the template's `{name}` is not a variable"));
        self.settings.extend(&variable.settings);
        &variable.python
    }

    /// Reads every term, even once the answer is known, so that all their settings are noted.
    fn holds(&mut self, condition: &str) -> bool {
        if let Some((left, right)) = condition.split_once(" or ") {
            self.holds(left) | self.holds(right)
        } else if let Some((left, right)) = condition.split_once(" and ") {
            self.holds(left) & self.holds(right)
        } else if let Some(negated) = condition.strip_prefix("not ") {
            !self.holds(negated)
        } else if let Some((name, text)) = condition.split_once(" == ") {
            self.value(name) == text
        } else if let Some((name, text)) = condition.split_once(" != ") {
            self.value(name) != text
        } else {
            !matches!(self.value(condition), "False" | "None" | "0")
        }
    }

    /// One pass over the template's own text, so that braces in a value stay as they are.
    fn fill(&mut self, mut text: &str) -> String {
        let next_line = format!("\n{}", &text[..text.len() - text.trim_start().len()]);
        let mut filled = String::new();
        while let Some((before, rest)) = text.split_once("{{") {
            let (name, after) = rest.split_once("}}").expect("{{ is closed");
            filled += before;
            filled += &self.value(name).replace('\n', &next_line);
            text = after;
        }
        filled + text
    }
}
