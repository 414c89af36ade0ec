//! `loaderlab kernels`: the kernels that a step runs on this GPU, and the WGSL of any one of them.

use clap::{Arg, ArgMatches, Command};

use super::{args, print};
use crate::config::{Cache, Config, DeviceChoice};
use crate::data::{self, Source};
use crate::device::gpu::{Gpu, NamedKernel};
use crate::device::{Feed, Spec};
use crate::error::{Error, Result};
use crate::model::{IMAGE_LEN, Network};
use crate::platform;
use crate::text::shortened;
use crate::train::Halt;

pub fn command() -> Command {
    let name = Arg::new("name").value_name("NAME").help(t!(kernels_name_help));
    let about = t!(kernels_about);
    args::with_settings(Command::new("kernels").about(about).arg(name))
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let config = args::config(matches)?;
    if config.device == DeviceChoice::Cpu || config.dry_run {
        return Err(Error::settings(t!(kernels_need_gpu)).into());
    }
    let gpu = Gpu::open(config.timing, config.adapter.as_deref()).await?;
    let resolved = Config { kernels: config.kernels, ..config.resolved_for(&gpu.info(), platform::cores()) };
    let kernels = gpu.kernels(&spec(&resolved).await?)?;
    let Some(name) = matches.get_one::<String>("name") else {
        list(&kernels);
        return Ok(());
    };
    let kernel = kernels.iter().find(|kernel| kernel.name == *name).ok_or_else(|| {
        let name = shortened(name, 80);
        Error::settings(t!(kernels_unknown, name))
    })?;
    print::script(kernel.wgsl().as_bytes())
}

/// The data is opened only if the kernels depend on something about it that is not known already.
async fn spec(config: &Config) -> Result<Spec> {
    let source = Source::from_setting(config.data.as_deref());
    let (classes, images) = match source.known_classes() {
        Some(classes) if config.cache != Cache::Gpu => (classes, 0),
        _ => {
            let dataset = data::open(&source, &config.labels, |_| {}).await?;
            (dataset.classes.len(), dataset.train.labels.len().min(config.train_limit.unwrap_or(usize::MAX)))
        }
    };
    let feed = match config.cache {
        // Planning reads only the length.
        Cache::Gpu => Feed::Resident(vec![0; images * IMAGE_LEN].into()),
        _ => config.batch_feed(),
    };
    Ok(config.spec(&Network::new(&config.model, classes)?, feed))
}

fn list(kernels: &[NamedKernel]) {
    let mut rows = vec![vec![
        t!(kernels_column_name),
        t!(kernels_column_shader),
        t!(kernels_column_workgroups),
        t!(kernels_column_mflop),
    ]];
    rows.extend(kernels.iter().map(|kernel| {
        let mflop = format!("{:.1}", kernel.flops / 1e6);
        vec![kernel.name.clone(), kernel.file(), kernel.workgroups.to_string(), mflop]
    }));
    print::table(&rows);
}
