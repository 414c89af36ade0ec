//! What names and text files say, as people write them.

use chardetng::EncodingDetector;
use encoding_rs::Encoding;

use super::kind::Kind;
use crate::messages::Language;

/// Between a table's cells.
pub const SEPARATORS: [u8; 5] = *b",\t;| ";

/// In lower case. They end at anything but a letter, and where a capital follows a small letter.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        match words.last_mut() {
            _ if !letter.is_alphabetic() => {}
            Some(word) if previous.is_alphabetic() && !(previous.is_lowercase() && letter.is_uppercase()) => {
                word.extend(letter.to_lowercase());
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

/// `list` has spaces between its words.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Without an archive's extension.
pub fn unpacked(name: &str) -> &str {
    (0..2).fold(name, |name, _| {
        name.rsplit_once('.').filter(|_| Kind::by_name(name).is_archive()).map_or(name, |it| it.0)
    })
}

/// Without what a browser or a file manager adds to a second copy: `pets (1)`, `pets - Copy`, `pets copy 2`.
pub fn original(stem: &str) -> &str {
    let numbered = stem
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
        .filter(|(_, it)| it.parse::<u8>().is_ok());
    let stem = numbered.map_or(stem, |(before, _)| before.trim_end());
    let unnumbered = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == ' ');
    [" - Copy", " copy", " - 副本"].iter().find_map(|suffix| unnumbered.strip_suffix(suffix)).unwrap_or(stem)
}

/// A few words fit several encodings, so the country of the reader's language is a hint.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let country = Language::current().and_then(|it| it.tag.rsplit('-').next()).map(str::to_ascii_lowercase);
    let mut detector = EncodingDetector::new();
    detector.feed(&bytes[..bytes.len().min(1 << 20)], false);
    detector.guess(country.as_deref().map(str::as_bytes), true)
}

/// A byte order mark decides, if there is one.
pub fn text(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into()
}

#[test]
fn the_readers_language_decides_an_encoding_that_two_words_leave_open() {
    let chinese = Box::leak(Box::new(Language::new("zh-CN", String::new())));
    let bytes = encoding_rs::GBK.encode("猫\n狗\n").0;
    assert_eq!(crate::messages::in_language(Some(chinese), || text(&bytes)), "猫\n狗\n");
}
