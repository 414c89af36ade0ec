//! Users' text in messages and labels, where there is only so much room for it.

/// `text`, cut to at most `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 80))
}

/// With a comma between thousands.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_only_if_it_is_too_long() {
        assert_eq!([3, 4].map(|most| shortened("猫と犬だ", most)), ["猫と…", "猫と犬だ"]);
    }
}
