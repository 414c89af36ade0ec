//! One event of a Chrome trace, borrowed from the text. Releases differ in whether ids and times are numbers or text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub ph: Text<'a>,
    pub cat: Text<'a>,
    pub name: Text<'a>,
    pub pid: Scalar,
    pub tid: Scalar,
    pub ts: Option<Scalar>,
    pub dur: Option<Scalar>,
    pub args: Args<'a>,
    #[serde(skip)]
    pub json: &'a [u8],
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Args<'a> {
    /// Shared by a launch and the kernels that it launched.
    pub correlation: Option<Scalar>,
    #[serde(rename = "Call stack")]
    pub call_stack: Text<'a>,
}

/// Bytes, since names of Python functions are not always valid UTF-8.
#[derive(Default)]
pub struct Text<'a>(pub Cow<'a, [u8]>);

/// A number. Text that spells none, such as "stream 7", stands as its checksum.
#[derive(Clone, Copy, Default)]
pub struct Scalar(pub f64);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("text")
            }

            fn visit_borrowed_bytes<E: Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Text(bytes.into()))
            }

            fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Text(bytes.to_vec().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl Visitor<'_> for Number {
            type Value = f64;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a number or text")
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
                Ok(number as f64)
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
                Ok(number as f64)
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
                Ok(number)
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<f64, E> {
                Ok(text.parse().unwrap_or_else(|_| -f64::from(crc32fast::hash(text.as_bytes()))))
            }
        }
        deserializer.deserialize_any(Number).map(Self)
    }
}
