//! Messages between workers. One is an array: the postcard bytes last, and before them the
//! JavaScript objects (large buffers, files) that the bytes refer to by their index.

use std::cell::RefCell;

use bytemuck::Pod;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wasm_bindgen::prelude::*;

use super::describe;
use crate::error::{Error, Result};
use crate::platform::Bulk;

thread_local! {
    /// The message that is being written or read, which serde has no other way to pass along.
    static PARTS: RefCell<Array> = RefCell::default();
}

/// `send` gets the parts, and those of them that are to be transferred.
pub(super) fn post(
    message: &impl Serialize,
    send: impl FnOnce(&Array, &Array) -> Result<(), JsValue>,
) -> Result<()> {
    let bytes = postcard::to_allocvec(message);
    let parts = PARTS.take();
    let bytes =
        bytes.map_err(|error| Error::worker(t!(platform_cannot_write_message, cause = error.to_string())))?;
    parts.push(&Uint8Array::from(&bytes[..]).buffer());
    send(&parts, &buffers(&parts))
        .map_err(|error| Error::worker(t!(platform_cannot_send_message, cause = describe(&error))))
}

pub(super) fn buffers(parts: &Array) -> Array {
    parts.iter().filter(JsCast::is_instance_of::<ArrayBuffer>).collect()
}

pub(super) fn read<T: DeserializeOwned>(data: JsValue) -> Result<T> {
    let parts: Array = data.unchecked_into();
    let bytes = Uint8Array::new(&parts.pop()).to_vec();
    PARTS.set(parts);
    let message = postcard::from_bytes(&bytes);
    PARTS.take();
    message.map_err(|error| Error::worker(t!(platform_cannot_read_message, cause = error.to_string())))
}

/// `#[serde(with = "attached")]` sends a JavaScript object, such as a `File`, beside the bytes.
pub mod attached {
    use super::*;

    pub fn serialize<S: Serializer>(object: &impl AsRef<JsValue>, serializer: S) -> Result<S::Ok, S::Error> {
        (PARTS.with_borrow(|parts| parts.push(object.as_ref())) - 1).serialize(serializer)
    }

    pub fn deserialize<'de, T: JsCast, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        let index = u32::deserialize(deserializer)?;
        Ok(PARTS.with_borrow(|parts| parts.get(index)).unchecked_into())
    }
}

impl<T: Pod> Serialize for Bulk<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        attached::serialize(&Uint8Array::from(bytemuck::cast_slice::<T, u8>(&self.0)).buffer(), serializer)
    }
}

impl<'de, T: Pod> Deserialize<'de> for Bulk<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Uint8Array::new(&attached::deserialize(deserializer)?);
        let mut values = bytemuck::zeroed_vec(bytes.length() as usize / size_of::<T>());
        bytes.copy_to(bytemuck::cast_slice_mut(&mut values));
        Ok(Self(values))
    }
}
