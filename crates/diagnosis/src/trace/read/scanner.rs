//! Walks JSON that is too large to hold, a value at a time. serde_json parses each value. What is ours is the
//! window on the file, and finding the way on after a value that is not valid.

use memchr::{memchr_iter, memmem};
use serde::de::DeserializeOwned;
use serde_json::Deserializer;

use super::event::Event;
use super::input::Input;
use super::limits;
use crate::error::{Error, Result};
use crate::text::bytes;

const WINDOW_BYTES: usize = 1 << 20;
/// With less than this left, the window moves on before a value is tried.
const MARGIN_BYTES: usize = 1 << 16;

pub struct Scanner<'a> {
    pub input: Input<'a>,
    window: Vec<u8>,
    at: usize,
}

#[derive(PartialEq)]
pub enum Scanned {
    Whole,
    Damaged,
    /// Of the list of events.
    End,
    /// The file ends within the list.
    Cut,
}

impl<'a> Scanner<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, window: Vec::new(), at: 0 }
    }

    fn rest(&self) -> &[u8] {
        &self.window[self.at..]
    }

    /// Says whether there was any more.
    fn widen(&mut self) -> Result<bool> {
        check_nesting(self.rest())?;
        if self.rest().len() > limits::VALUE_BYTES {
            return Err(Error::file(t!(trace_value_too_large, limit = bytes(limits::VALUE_BYTES as u64))));
        }
        self.move_on()
    }

    fn move_on(&mut self) -> Result<bool> {
        self.window.drain(..std::mem::take(&mut self.at));
        let wanted = WINDOW_BYTES.max(self.window.len());
        self.input.append_to(&mut self.window, wanted)
    }

    /// The next byte that matters. Commas and colons do not, since some releases write too many or too few.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
            self.at += self.rest().iter().take_while(is_filler).count();
            let is_scarce = self.rest().len() < MARGIN_BYTES && self.window.len() >= WINDOW_BYTES;
            if !(is_scarce || self.rest().is_empty()) || !self.move_on()? {
                return Ok(self.rest().first().copied());
            }
        }
    }

    pub fn take_byte(&mut self) -> Result<Option<u8>> {
        Ok(self.peek()?.inspect(|_| self.at += 1))
    }

    /// `None` if it is not valid.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.peek()?;
        loop {
            let mut values = Deserializer::from_slice(self.rest()).into_iter();
            match (values.next(), values.byte_offset()) {
                (Some(Ok(value)), len) => return self.pass(len).map(|()| Some(value)),
                (Some(Err(error)), _) if error.is_eof() && self.widen()? => {}
                _ => return check_nesting(self.rest()).map(|()| None),
            }
        }
    }

    fn pass(&mut self, len: usize) -> Result<()> {
        let value = &self.rest()[..len];
        if value.iter().filter(|byte| matches!(byte, b'[' | b'{')).count() > limits::NESTING {
            check_nesting(value)?;
        }
        self.at += len;
        Ok(())
    }

    /// Looks no further than one value may be long.
    pub fn skip_to(&mut self, text: &[u8]) -> Result<bool> {
        loop {
            match memmem::find(self.rest(), text) {
                Some(found) => {
                    self.at += found;
                    return Ok(true);
                }
                None if self.rest().len() <= limits::VALUE_BYTES && self.move_on()? => {}
                None => return Ok(false),
            }
        }
    }

    /// Hands the list's next event to `take`.
    pub fn event(&mut self, mut take: impl FnMut(&Event)) -> Result<Scanned> {
        match self.peek()? {
            None => return Ok(Scanned::Cut),
            Some(b']') => return self.take_byte().map(|_| Scanned::End),
            Some(_) => {}
        }
        loop {
            match parse(self.rest(), &mut take) {
                Ok(len) => return self.pass(len).map(|()| Scanned::Whole),
                Err(error) if error.is_eof() && self.widen()? => {}
                Err(error) if error.is_eof() => return Ok(Scanned::Cut),
                Err(_) => return self.salvage(&mut take),
            }
        }
    }

    fn salvage(&mut self, take: &mut impl FnMut(&Event)) -> Result<Scanned> {
        let (len, is_last) = loop {
            match next_event(self.rest()) {
                Some(len) => break (len, false),
                None if self.widen()? => {}
                None => break (self.rest().len(), true),
            }
        };
        check_nesting(&self.rest()[..len])?;
        let plain = |&byte: &u8| if byte == b'\\' { b'/' } else { byte.max(b' ') };
        let text = Vec::from_iter(self.rest()[..len].iter().map(plain));
        self.at += len;
        let is_saved = parse(&text, take).is_ok() || parse(&without_arguments(&text), take).is_ok();
        let closes = |after: usize| text[after + 1..].trim_ascii_start().starts_with(b"]");
        Ok(match is_saved {
            _ if is_last && !memchr_iter(b'}', &text).any(closes) => Scanned::Cut,
            _ if is_last => Scanned::End,
            true => Scanned::Whole,
            false => Scanned::Damaged,
        })
    }
}

/// Gives the event's length.
fn parse(text: &[u8], take: &mut impl FnMut(&Event)) -> serde_json::Result<usize> {
    let mut events = Deserializer::from_slice(text).into_iter::<Event>();
    let event = events.next().unwrap_or_else(|| serde_json::from_slice(b""))?;
    take(&Event { json: &text[..events.byte_offset()], ..event });
    Ok(events.byte_offset())
}

/// Where the event after the first begins: at an object that follows no key, and opens with a key of an event's.
fn next_event(text: &[u8]) -> Option<usize> {
    const KEYS: [&[u8]; 4] = [br#""ph""#, br#""name""#, br#""cat""#, br#""args""#];
    memchr_iter(b'{', text).filter(|&at| at > 0).find(|&at| {
        let opening = text[at + 1..].trim_ascii_start();
        KEYS.iter().any(|key| opening.starts_with(key)) && !text[..at].trim_ascii_end().ends_with(b":")
    })
}

/// The arguments come last, and are where `inf`, `nan` and stray quotes turn up. Only the correlation is needed.
fn without_arguments(event: &[u8]) -> Vec<u8> {
    const CORRELATION: &[u8] = br#""correlation":"#;
    let Some(arguments) = memmem::find(event, br#""args""#) else { return Vec::new() };
    let correlation = memmem::find(event, CORRELATION).map(|at| {
        let digits =
            event[at + CORRELATION.len()..].iter().take_while(|it| it.is_ascii_digit() || **it == b' ');
        &event[at..at + CORRELATION.len() + digits.count()]
    });
    [&event[..arguments], br#""args":{"#, correlation.unwrap_or_default(), b"}}"].concat()
}

/// Of the first value in `text`.
fn check_nesting(text: &[u8]) -> Result<()> {
    let (mut depth, mut in_text, mut is_escaped) = (0, false, false);
    for byte in text {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' | b',' if !in_text && depth == 0 => break,
            b']' | b'}' if !in_text => depth -= 1,
            _ => {}
        }
        if depth > limits::NESTING {
            return Err(Error::file(t!(trace_nests_too_deep, limit = limits::NESTING)));
        }
    }
    Ok(())
}
