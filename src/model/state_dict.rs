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
                return Err(Error::file(format!("the weights hold `{}` twice", unwrapped(name))));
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
        return Err(Error::file(format!(
            "`{name}` has shape {:?}, but this model needs {:?}. \
             Use the model and the number of classes that these weights were trained with",
            view.shape(),
            spec.shape
        )));
    }
    let values = match view.dtype() {
        Dtype::F32 => convert(view.data(), f32::from_le_bytes),
        Dtype::F64 => convert(view.data(), |bytes| f64::from_le_bytes(bytes) as f32),
        Dtype::F16 => convert(view.data(), |bytes| widen_f16(u16::from_le_bytes(bytes))),
        Dtype::BF16 => convert(view.data(), |[low, high]| f32::from_le_bytes([0, 0, low, high])),
        other => {
            return Err(Error::file(format!(
                "`{name}` holds {other:?}; weights must be F32, F16, BF16 or F64"
            )));
        }
    };
    if !values.iter().all(|value| value.is_finite()) {
        return Err(Error::file(format!("`{name}` holds NaN or infinity, as after a run that diverged")));
    }
    if name.ends_with(".running_var") && values.iter().any(|&variance| variance < 0.0) {
        return Err(Error::file(format!("`{name}` holds a negative variance")));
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
        return Error::file(
            "this looks like a file from torch.save, but weights must be safetensors. \
             Write them with safetensors.torch.save_file(model.state_dict(), \"model.safetensors\")",
        );
    }
    Error::file(format!("this is not a safetensors file, or it is cut off ({cause})"))
}

fn mismatch(missing: &[&str], extra: &[&str]) -> Error {
    let list = |label: &str, names: &[&str]| match names.len() {
        0 => String::new(),
        1..=4 => format!(" {label}: {}.", names.join(", ")),
        count => format!(" {label}: {} and {} more.", names[..3].join(", "), count - 3),
    };
    Error::file(format!(
        "the weights belong to another model.{}{} Set `model` to the one that they were trained with; \
         layers are named conv1, bn1, fc1 and so on, in order",
        list("Missing", missing),
        list("Not in this model", extra)
    ))
}
