//! What NVIDIA's own library says of the machine's GPUs. It is loaded at run time, and most machines have none.

use std::collections::BTreeMap;

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::{Device, Nvml};
use serde_json::{Value, json};

/// A busy GPU is often at its power cap, and that is no fault.
const HARMFUL: ThrottleReasons = ThrottleReasons::HW_SLOWDOWN
    .union(ThrottleReasons::SW_THERMAL_SLOWDOWN)
    .union(ThrottleReasons::HW_THERMAL_SLOWDOWN)
    .union(ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN);

pub struct Gpus(Nvml);

impl Gpus {
    pub fn find() -> Option<Self> {
        Nvml::init().inspect_err(|cause| log::info!("NVML is not read: {cause}")).ok().map(Self)
    }

    /// As `historian/gpus.py` takes it. What a GPU does not tell is null.
    pub fn read(&self) -> Value {
        let devices =
            (0..self.0.device_count().unwrap_or(0)).filter_map(|it| self.0.device_by_index(it).ok());
        json!({"gpus": Vec::from_iter(devices.map(|device| reading_of(&device)))})
    }
}

fn reading_of(device: &Device) -> Value {
    let mut processes = BTreeMap::new();
    for process in device.running_compute_processes().unwrap_or_default() {
        let bytes = if let UsedGpuMemory::Used(bytes) = process.used_gpu_memory { bytes } else { 0 };
        processes.insert(process.pid, bytes);
    }
    json!({
        "uuid": device.uuid().unwrap_or_default(),
        "name": device.name().ok(),
        "utilization": device.utilization_rates().ok().map(|percent| f64::from(percent.gpu) / 100.0),
        "memory_bytes": device.memory_info().ok().map(|memory| memory.used),
        "is_throttled": device.current_throttle_reasons().ok().map(|reasons| reasons.intersects(HARMFUL)),
        "processes": processes,
    })
}
