//! The exported code as text. `benches/exported_script.py` runs it under PyTorch.

use super::*;
use crate::config::Setting;
use crate::loader::{batches_per_epoch, slowdown};
use crate::scheduler::simulate::{Cost, Scenario, simulate};

/// For each setting that PyTorch has a counterpart of, a value unlike that in `BASE`.
const CHANGES: &str = "data=/photos train_limit=100 balanced=true encoding=jpeg stored_size=64 augment=crop,cutout augment_on=gpu \
    cache=memory cache=gpu batch_size=32 shuffle=false drop_last=true num_workers=0 num_workers=2 prefetch_factor=8 \
    persistent_workers=false in_order=false timeout=5 read_latency_ms=2 cpu_work_ms=1 slow_every=8 slow_factor=3 \
    worker_start_ms=300 model=tiny device=cpu optimizer=adam lr=0.1 momentum=0.5 weight_decay=0.01 \
    schedule=one-cycle epochs=2 steps=9 seconds=3 seed=4 evaluate=false steps_in_flight=1 steps_in_flight=5 \
    fuse=false precision=f16 trainers=2 threads=3 dry_run=true gpu_step_ms=2 augment=translate \
    augment=alternate-flip nesterov=true bias_lr_scale=8 label_smoothing=0.1 lookahead=true dirac_init=true tta=true \
    schedule=triangle host_work_ms=3 pause_every=5 pause_ms=20";
const BASE: &str =
    "train_limit=50 encoding=png optimizer=sgd read_latency_ms=1 slow_every=7 pause_every=9 pause_ms=10";

fn script_on(config: &Config, format: Format, classes: &[&str]) -> String {
    let classes: Vec<String> = classes.iter().map(|&class| class.into()).collect();
    script(config, Some(Data { format, classes: &classes })).unwrap()
}

#[test]
fn every_setting_with_a_counterpart_changes_the_script_and_a_line_tagged_with_it() {
    let base = Config::with(BASE);
    let mut untried: Vec<&str> = SETTINGS.iter().map(|setting| setting.name).collect();
    for change in CHANGES.split_whitespace() {
        let name = Setting::named(change.split_once('=').unwrap().0).unwrap().name;
        untried.retain(|other| *other != name);
        let changed = Config::with(&format!("{BASE} {change}"));
        let script = |config| script_on(config, Format::Parquet, &["a", "b"]);
        assert_ne!(script(&changed), script(&base), "{change}");

        let (before, after) = (snippet(&base), snippet(&changed));
        assert_ne!(before, after, "{change}");
        for line in after.iter().filter(|line| before.iter().all(|old| old.text != line.text)) {
            assert!(line.settings.contains(&name), "{change} is not among the tags of {line:?}");
        }
    }
    assert_eq!(untried, ["recipe", "labels", "adapter", "min_seconds", "kernels", "timing"]);
}

#[test]
fn the_loaders_values_are_written_in_its_call() {
    let script = script(&Config::with("num_workers=2 shuffle=false timeout=1.5"), None).unwrap();
    let call = "dataset, batch_size=64, shuffle=False, drop_last=False, num_workers=2, prefetch_factor=2, \
                persistent_workers=True, in_order=True, timeout=1.5,";
    assert!(script.split_whitespace().collect::<Vec<_>>().join(" ").contains(call), "{script}");
}

#[test]
fn arguments_that_pytorch_refuses_without_workers_are_left_out() {
    for settings in ["num_workers=0 timeout=1", "cache=gpu timeout=1"] {
        let script = script(&Config::with(settings), None).unwrap();
        assert!(script.contains("num_workers=0,"));
        assert!(
            ["prefetch_factor", "persistent_workers", "timeout"].iter().all(|name| !script.contains(name))
        );
    }
}

#[test]
fn only_the_reader_that_is_needed_is_there() {
    let readers = [
        (Format::Sample, "CIFAR10("),
        (Format::CifarBinary, "RECORD_BYTES"),
        (Format::CifarPython, "pickle"),
        (Format::Parquet, "pyarrow"),
        (Format::Images, "CLASSES"),
    ];
    for (format, _) in readers {
        let script = script_on(&Config::with("data=/somewhere"), format, &["a", "b"]);
        for (other, mark) in readers {
            assert_eq!(script.contains(mark), other == format, "{mark} in {format:?}");
        }
    }
}

#[test]
fn the_model_is_spelt_out_for_the_datas_classes() {
    let config =
        Config::with("data=/a model=residual(conv:3:5,batchnorm),maxpool:4,flatten,batchnorm,linear");
    let script = script_on(&config, Format::Images, &["a", "b", "c"]);
    let expected = "
        self.conv1 = nn.Conv2d(3, 3, kernel_size=5, stride=1, padding=2)
        self.bn1 = nn.BatchNorm2d(3)
        self.bn2 = nn.BatchNorm1d(192)
        self.fc1 = nn.Linear(192, 3)

    def forward(self, x):
        residual1 = x
        x = self.conv1(x)
        x = self.bn1(x)
        x = x + residual1
        x = nn.functional.max_pool2d(x, 4)  # 3 x 8 x 8
        x = x.flatten(1)  # 192
";
    assert!(script.contains(expected), "{script}");
}

#[test]
fn a_users_text_stays_inside_one_string() {
    let text = "a\\\"\"\"\n#end\r{{lr}}\u{202e}é🐈";
    let literal = r#""a\\\"\"\"\u000a#end\u000d{{lr}}\u202e\u00e9\U0001f408""#;
    let with = |text: &str| {
        let config = Config { data: Some(text.into()), ..Config::default() };
        let snippet: String = snippet(&config).into_iter().map(|line| line.text).collect();
        script_on(&config, Format::Images, &[text]) + &snippet
    };
    assert_eq!(with(text), with("plain").replace("\"plain\"", literal));
}

/// What exported scripts printed under PyTorch, as `benches/exported_script.py` recorded it.
#[derive(serde::Deserialize)]
struct Recorded {
    settings: String,
    loader_wait_ms: f64,
    step_ms: f64,
}

#[test]
fn the_simulator_predicts_the_loader_wait_that_exported_scripts_measured() {
    let runs: [Recorded; 3] =
        serde_json::from_str(include_str!("../../../tests/goldens/exported-waits.json")).unwrap();
    for Recorded { settings, loader_wait_ms, step_ms } in runs {
        let config = Config::with(&settings);
        let scenario = Scenario {
            policy: config.policy(),
            persistent_workers: config.persistent_workers,
            steps_in_flight: 1,
            batches_per_epoch: batches_per_epoch(&config, 50_000),
            first_batch: 0,
            first_step: 0,
            interludes: Default::default(),
            steps: config.steps.unwrap() as usize,
            worker_start_ms: 0.0,
            host_ms: 0.0,
            cores: 1.0,
            device_threads: 0.0,
        };
        let latency_ms = config.read_latency_ms * config.batch_size as f64;
        let cost = |_, batch| Cost {
            wait_ms: latency_ms * slowdown(&config, batch),
            work_ms: 0.0,
            device_ms: step_ms,
        };
        let steps = &simulate(&scenario, cost)[8..];
        let simulated_ms =
            steps.iter().map(|step| step.delivered_ms - step.asked_ms).sum::<f64>() / steps.len() as f64;
        println!("{settings}: PyTorch waited {loader_wait_ms} ms, and the simulator {simulated_ms:.2} ms");
        assert!((loader_wait_ms - simulated_ms).abs() <= 0.2 * simulated_ms + 2.0);
    }
}
