//! Weights as a PyTorch `state_dict` in a safetensors file, both ways.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::{Network, Op, TensorSpec, Weights};
use crate::error::{Error, Result};

/// What `DataParallel` and `torch.compile` put before each name.
const WRAPPER_PREFIXES: [&str; 2] = ["module.", "_orig_mod."];

impl Weights {
    pub fn to_safetensors(&self, network: &Network) -> Vec<u8> {
        let view =
            |dtype, shape, bytes| TensorView::new(dtype, shape, bytes).expect("weights fit their network");
        let batches = self.batches_tracked.to_le_bytes();
        let tensors = network.tensors.iter().zip(&self.tensors).map(|(spec, values)| {
            (spec.name.clone(), view(Dtype::F32, spec.shape.clone(), bytemuck::cast_slice(values)))
        });
        let counters = counter_names(network).map(|name| (name, view(Dtype::I64, Vec::new(), &batches[..])));
        let metadata = HashMap::from([("format".to_owned(), "pt".to_owned())]);
        safetensors::serialize(tensors.chain(counters), Some(metadata)).expect("the header is plain JSON")
    }

    /// As strict as `load_state_dict`: the file must hold this network's tensors and no others.
    pub fn from_safetensors(network: &Network, bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).map_err(|cause| unreadable(bytes, cause))?;
        let mut found = BTreeMap::new();
        for (name, view) in file.iter() {
            if found.insert(unwrapped(name), view).is_some() {
                return Err(Error::file(t!(weights_duplicate, name = unwrapped(name))));
            }
        }
        let mut batches_tracked = 0;
        for counter in counter_names(network).filter_map(|name| found.remove(name.as_str())) {
            if let (Dtype::I64, Ok(bytes)) = (counter.dtype(), counter.data().try_into()) {
                batches_tracked = i64::from_le_bytes(bytes).max(0) as u64;
            }
        }
        let (mut views, mut missing) = (Vec::new(), Vec::new());
        for spec in &network.tensors {
            match found.remove(spec.name.as_str()) {
                Some(view) => views.push((spec, view)),
                None => missing.push(spec.name.as_str()),
            }
        }
        if !missing.is_empty() || !found.is_empty() {
            return Err(mismatch(&missing, &found.into_keys().collect::<Vec<_>>()));
        }
        let tensors = views.iter().map(|(spec, view)| values(spec, view)).collect::<Result<_>>()?;
        Ok(Self { tensors, batches_tracked })
    }
}

fn counter_names(network: &Network) -> impl Iterator<Item = String> {
    let batch_norms = network.walk().into_iter().filter(|(_, node)| matches!(node.op, Op::BatchNorm { .. }));
    batch_norms.map(|(_, node)| format!("{}.num_batches_tracked", node.name))
}

fn unwrapped(mut name: &str) -> &str {
    while let Some(rest) = WRAPPER_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        name = rest;
    }
    name
}

fn values(spec: &TensorSpec, view: &TensorView) -> Result<Vec<f32>> {
    let name = &spec.name;
    if view.shape() != spec.shape {
        return Err(Error::file(t!(
            weights_wrong_shape,
            name,
            found = format!("{:?}", view.shape()),
            needed = format!("{:?}", spec.shape)
        )));
    }
    let values = match view.dtype() {
        Dtype::F32 => convert(view.data(), f32::from_le_bytes),
        Dtype::F64 => convert(view.data(), |bytes| f64::from_le_bytes(bytes) as f32),
        Dtype::F16 => convert(view.data(), |bytes| widen_f16(u16::from_le_bytes(bytes))),
        Dtype::BF16 => convert(view.data(), |[low, high]| f32::from_le_bytes([0, 0, low, high])),
        other => {
            return Err(Error::file(t!(weights_wrong_type, name, dtype = format!("{other:?}"))));
        }
    };
    if !values.iter().all(|value| value.is_finite()) {
        return Err(Error::file(t!(weights_not_finite, name)));
    }
    if name.ends_with(".running_var") && values.iter().any(|&variance| variance < 0.0) {
        return Err(Error::file(t!(weights_negative_variance, name)));
    }
    Ok(values)
}

fn convert<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

fn widen_f16(bits: u16) -> f32 {
    let magnitude = match bits & 0x7fff {
        0x7c00.. => f32::INFINITY,
        // The exponent's bias is 15 in f16 and 127 in f32. Scaling by 2¹¹² makes up for it, subnormals included.
        finite => f32::from_bits(u32::from(finite) << 13) * 2_f32.powi(112),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

fn unreadable(bytes: &[u8], cause: safetensors::SafeTensorError) -> Error {
    // `torch.save` writes a zip archive, and wrote a bare pickle before PyTorch 1.6.
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x80\x02\x8a\x0a") {
        return Error::file(t!(weights_from_torch_save));
    }
    Error::file(t!(weights_unreadable, cause = cause.to_string()))
}

fn mismatch(missing: &[&str], extra: &[&str]) -> Error {
    // Up to four names are given in full, and more as three and a count.
    let summary = |names: &[&str]| {
        let shown = if names.len() > 4 { 3 } else { names.len() };
        (names[..shown].join(", "), names.len() - shown)
    };
    let mut sentences = vec![t!(weights_of_another_model)];
    if !missing.is_empty() {
        let (names, more) = summary(missing);
        sentences.push(t!(weights_missing, names, more));
    }
    if !extra.is_empty() {
        let (names, more) = summary(extra);
        sentences.push(t!(weights_unexpected, names, more));
    }
    sentences.push(t!(weights_set_model));
    Error::file(crate::text::sentences(&sentences))
}
