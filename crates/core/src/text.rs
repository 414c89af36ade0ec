//! Users' text and numbers, as they go into messages and labels. Either may come from a file, at any size.

use unicode_width::UnicodeWidthChar;

/// `text`, cut to at most `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// Whether it takes two columns of a terminal, and a whole em in type.
pub fn is_wide(letter: char) -> bool {
    letter.width() == Some(2)
}

/// `text` as lines that each `fits`, as far as Unicode's rules allow. Latin text breaks only at spaces, so that
/// `--flag` and `images/s` stay whole.
pub fn wrapped(text: &str, fits: impl Fn(&str) -> bool) -> Vec<&str> {
    let is_wanted = |&at: &usize| {
        at == text.len()
            || text[..at].ends_with(|it| it == ' ' || is_wide(it))
            || text[at..].starts_with(is_wide)
    };
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for at in unicode_linebreak::linebreaks(text).map(|(at, _)| at).filter(is_wanted) {
        if end > start && !fits(text[start..at].trim_end()) {
            lines.push(text[start..end].trim_end());
            start = end;
        }
        end = at;
    }
    lines.push(text[start..].trim_end());
    lines
}

/// One after another. A Chinese full stop brings its own space.
pub fn sentences(sentences: &[String]) -> String {
    let mut text = String::new();
    for sentence in sentences.iter().filter(|sentence| !sentence.is_empty()) {
        if text.ends_with(|last| !is_wide(last)) {
            text.push(' ');
        }
        text += sentence;
    }
    text
}

/// For a CSV file. A spreadsheet would take some texts for formulas.
pub fn spreadsheet_text(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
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

/// With this many decimals, or in short if it is huge.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e12 {
        return format!("{value:.2e}");
    }
    let text = format!("{value:.decimals$}");
    // An empty sum is minus zero, and so is a tiny negative once it is rounded.
    if text.trim_start_matches(['-', '0', '.']).is_empty() { text.replace('-', "") } else { text }
}

pub fn percent(share: f64) -> String {
    fixed(100.0 * share, 0) + "%"
}

/// With two or three digits.
pub fn duration(ms: f64) -> String {
    match ms {
        ..0.995 => fixed(ms, 2) + " ms",
        ..9.95 => fixed(ms, 1) + " ms",
        ..999.5 => fixed(ms, 0) + " ms",
        _ => fixed(ms / 1e3, 1) + " s",
    }
}

/// For times that may be days.
pub fn long_duration(seconds: f64) -> String {
    let (unit_seconds, unit) = unit_for(seconds);
    format!("{} {unit}", fixed(seconds / unit_seconds, usize::from(unit_seconds > 1.0)))
}

/// The unit that suits so many seconds, with its own length in them.
pub fn unit_for(seconds: f64) -> (f64, &'static str) {
    match seconds {
        ..180.0 => (1.0, "s"),
        ..10_800.0 => (60.0, "min"),
        _ => (3600.0, "h"),
    }
}

/// A sentence on how long a run will take, no finer than an estimate deserves.
pub fn estimate(seconds: f64) -> String {
    let (amount, unit) = match seconds {
        ..90.0 => (seconds.ceil(), "seconds"),
        ..5400.0 => ((seconds / 60.0).round(), "minutes"),
        _ => ((seconds / 3600.0).round(), "hours"),
    };
    t!(run_estimate, amount = amount as u64, unit)
}

/// Stands in for a figure that is not known yet.
pub const UNKNOWN: &str = "–";

/// Three significant digits, but never more than two decimals, and every whole digit.
pub fn number(value: f64) -> String {
    match value {
        _ if !value.is_finite() => UNKNOWN.into(),
        1e12.. => format!("{value:.2e}"),
        99.95.. => count(value.round() as u64),
        9.995.. => format!("{value:.1}"),
        _ => fixed(value, 2),
    }
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, "B")
}

pub fn scaled(value: f64, unit: &str) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match prefixes.iter().find(|(size, _)| value >= *size) {
        Some((size, prefix)) => format!("{} {prefix}{unit}", number(value / size)),
        None => format!("{value:.0} {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_only_if_it_is_too_long() {
        assert_eq!([3, 4].map(|most| shortened("猫と犬だ", most)), ["猫と…", "猫と犬だ"]);
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([duration(-0.0), fixed(-0.004, 2), fixed(-0.006, 2)], ["0.00 ms", "0.00", "-0.01"]);
    }

    #[test]
    fn sentences_have_a_space_between_them_except_in_chinese() {
        let joined = |parts: [&str; 3]| sentences(&parts.map(String::from));
        assert_eq!([joined(["One.", "", "Two."]), joined(["", "一。", "GPU。"])], ["One. Two.", "一。GPU。"]);
    }

    #[test]
    fn chinese_breaks_between_letters_but_not_before_a_full_stop_and_latin_only_at_spaces() {
        let lines = |text| wrapped(text, |line| line.chars().count() <= 6);
        assert_eq!(lines("显卡在等数据。再加进程"), ["显卡在等数", "据。再加进程"]);
        assert_eq!(lines("at 9 images/s or so"), ["at 9", "images/s", "or so"]);
        assert_eq!(lines(""), [""]);
    }
}
