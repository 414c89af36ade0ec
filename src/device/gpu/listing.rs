//! A plan's dispatches under names that a command line can take, such as `conv1.weight-gradient`.

use std::collections::HashMap;

use super::kernel::Kernel;
use super::plan::{Dispatch, Plan};

pub struct NamedKernel {
    pub name: String,
    pub workgroups: u64,
    pub flops: f64,
    kernel: Kernel,
}

impl NamedKernel {
    /// Its source in `shaders/`.
    pub fn file(&self) -> String {
        format!("{}.wgsl", self.kernel.shader.path())
    }

    /// The very text that wgpu is given.
    pub fn wgsl(&self) -> String {
        self.kernel.wgsl()
    }
}

/// Every dispatch of a training step in order, then those kernels that only evaluation uses.
pub fn list(plan: &Plan) -> Vec<NamedKernel> {
    let in_training = |dispatch: &Dispatch| plan.training.iter().any(|other| other.kernel == dispatch.kernel);
    let training = plan.training.iter().map(|dispatch| ("", dispatch));
    let evaluation = plan.evaluation.iter().filter(|each| !in_training(each)).map(|each| ("eval.", each));
    let mut counts = HashMap::new();
    let named = |(prefix, dispatch): (&str, &Dispatch)| {
        let name = format!("{prefix}{}.{}", dispatch.layer, dispatch.stage).to_lowercase().replace(' ', "-");
        let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        NamedKernel {
            name: if count == 1 { name } else { format!("{name}.{count}") },
            workgroups: dispatch.workgroups,
            flops: dispatch.flops,
            kernel: dispatch.kernel.clone(),
        }
    };
    training.chain(evaluation).map(named).collect()
}
