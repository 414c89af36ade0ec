//! From a trace's contents to a run. Each source gives its steps and what else it knows, and the rules do the rest.

use super::kineto::{LoaderSpans, Marks, Profile};
use super::own_export::OwnExport;
use super::probe::history::Watched;
use super::probe::{self, Recorded};
use super::read::{Contents, without_paths};
use super::run::{JobRun, Loader};
use super::{playground, whole_run};
use crate::analysis::{DeviceFacts, DeviceKind, Facts, Knobs, Predictor, Step, Verdict, ratio};
use crate::error::{Error, Result};
use crate::evidence::{Advised, Evidence, Source};
use crate::finding::GainIs;
use crate::idle::{Cause, IdleCause, Site};
use crate::rules::{OF_A_JOB, OF_OUR_TRAINER};
use crate::summary::Summary;
use crate::trials::Gain;

const MOST_HELD_STEPS: usize = 20_000;
const MOST_SITES: usize = 3;
/// Waiting is one stall if one of at least so many steps has this share of it.
const STALL_STEPS: usize = 4;
const STALL_SHARE: f64 = 0.6;
/// Settings that were not tried are advised only if they are predicted to beat those that were by this factor.
const WORTH_A_GUESS: f64 = 1.2;

pub fn diagnose(contents: &Contents) -> Result<JobRun> {
    let mut run = match OwnExport::of(contents) {
        Some(export) => of_own_export(export)?,
        None if ["loaderlab", "loaderlabHistory"].iter().all(|key| contents.headers.contains_key(*key)) => {
            of_history(contents)?
        }
        None if contents.headers.contains_key("loaderlab") => of_recording(contents)?,
        None => of_profile(contents)?,
    };
    let unknown = &mut run.summary.unknown;
    unknown.speed = run.summary.images_per_s <= 0.0;
    unknown.loader_wait = !run.facts.knows_loader_wait;
    unknown.cpu |= !run.steps.is_empty() && run.steps.iter().all(|step| step.process_cpu_ms.is_none());
    let distributed = |key: &str| contents.headers.get("distributedInfo")?[key].as_u64()?.try_into().ok();
    run.rank = distributed("rank");
    run.world_size = distributed("world_size");
    run.began_s = run.began_s.or(contents.began_s());
    if contents.damaged_events > 0 {
        run.notices.insert(0, sentence!(notice_damaged_events, events = contents.damaged_events));
    }
    if contents.is_cut {
        run.notices.insert(0, sentence!(notice_cut_off, steps = run.steps.len()));
    }
    run.keep_latest(MOST_HELD_STEPS);
    Ok(run)
}

/// The run has no summary yet.
fn measured(
    source: Source,
    facts: Facts,
    steps: Vec<Step>,
    name: Option<String>,
) -> Result<(JobRun, Evidence)> {
    log::info!("The trace has {} steps, from the source {source:?}.", steps.len());
    let run = JobRun { steps, ..JobRun::on(facts, name) };
    run.check()?;
    let mut evidence = Evidence::of(&run.recording()).ok_or_else(|| Error::file(t!(trace_has_no_steps)))?;
    let starved_ms = || run.steps.iter().map(|step| step.gpu_starved_ms);
    evidence.source = source;
    evidence.job.is_one_stall = run.steps.len() >= STALL_STEPS
        && starved_ms().fold(0.0, f64::max) > STALL_SHARE * starved_ms().sum::<f64>();
    Ok((run, evidence))
}

fn of_own_export(OwnExport { facts, steps, about }: OwnExport) -> Result<JobRun> {
    let (mut run, evidence) =
        measured(Source::Trainer, facts, steps, Some(without_paths(&about.device.name)))?;
    let knobs = facts.loader.map(|loader| loader.knobs());
    run.loader = Loader {
        num_workers: Some(knobs.map_or(about.config.num_workers, |it| it.num_workers)),
        batch_size: Some(facts.loader.map_or(about.config.batch_size, |it| it.batch_size)),
        prefetch_factor: Some(knobs.map_or(about.config.prefetch_factor, |it| it.prefetch_factor)),
        persistent_workers: Some(knobs.map_or(about.config.persistent_workers, |it| it.persistent_workers)),
        ..Loader::default()
    };
    run.summary = Summary::of(&evidence, &OF_OUR_TRAINER);
    run.notices.push(sentence!(notice_own_export));
    run.notices.extend(about.notices);
    if about.omitted_steps > 0 {
        run.notices.push(sentence!(notice_export_abridged, steps = about.omitted_steps));
    }
    Ok(run)
}

fn of_profile(contents: &Contents) -> Result<JobRun> {
    let mut profile = Profile::of(contents)?;
    let kind = if profile.gpu.is_some() { DeviceKind::Gpu } else { DeviceKind::Cpu };
    let facts = Facts {
        device: DeviceFacts { kind, trains: true, threads: 0, submits_per_step: 1 },
        trainers: 1,
        cores: None,
        loader: None,
        is_warm: true,
        knows_loader_wait: matches!(profile.loader, LoaderSpans::WithWorkers | LoaderSpans::WithoutWorkers),
    };
    let name = profile.gpu.as_ref().and_then(|gpu| gpu.name.clone());
    let (mut run, mut evidence) =
        measured(Source::Profiler, facts, std::mem::take(&mut profile.steps), name)?;
    log::info!("Its steps are told by the marks {:?}.", profile.marks);
    if profile.loader == LoaderSpans::WithoutWorkers {
        run.loader.num_workers = Some(0);
    }
    if profile.gpu.is_none() && !facts.knows_loader_wait {
        evidence.figures.verdict = Verdict::Unknown;
    }
    evidence.figures.warmup_steps = profile.warmup_steps;
    let (job, steps) = (&mut evidence.job, run.steps.len() as f64);
    job.num_workers = run.loader.num_workers;
    job.has_launches = profile.has_launches;
    job.communication_ms = profile.communication_ms.map(|ms| ms / steps);
    job.idle_causes = idle_causes(&profile, steps, 1.0, evidence.figures.step_ms);
    job.idle_causes.sort_by(|a, b| b.ms.total_cmp(&a.ms));

    run.summary = Summary::of(&evidence, &OF_A_JOB);
    run.notices = profile.notices(run.summary.gpu_idle_share);
    if profile.marks != Marks::None {
        run.summary.playground = playground::settings(&run, &evidence, playground::loading(&run, &evidence));
    }
    run.timeline = profile.timeline;
    Ok(run)
}

fn of_recording(contents: &Contents) -> Result<JobRun> {
    let profile = Profile::of(contents).ok().filter(|it| it.gpu.is_some() && it.marks == Marks::Profiler);
    let about = probe::about(contents)?;
    let recorded = Recorded::of(contents, &about, profile.as_ref())?;
    let mut name = profile.as_ref().and_then(|profile| profile.gpu.as_ref()?.name.clone());
    if recorded.facts.device.kind == DeviceKind::Gpu {
        name = name.or(about.device_name.as_deref().map(without_paths));
    }
    let (mut run, mut evidence) = measured(Source::Probe, recorded.facts, recorded.steps, name)?;
    run.loader = recorded.loader;
    run.notices = recorded.notices;
    evidence.load_parts = recorded.parts;
    let figures = &evidence.figures;
    let trials = match (about.alone_step, &run.facts.loader) {
        (Some(seconds), Some(loader)) => {
            probe::trials::of_one_stretch(loader, figures.images_per_s, 1e3 * seconds)
        }
        (_, Some(_)) => about.trials.trials(figures.images_per_s * figures.step_ms / 1e3),
        // A trial's steps are the loader's batches, which this loop's are not.
        (_, None) => about.trials.trials(1.0).at_the_speed_of(figures.images_per_s),
    };
    let predicted = evidence.predictor.as_ref().map(Predictor::advised);
    evidence.take_in_trials(trials);
    evidence.job.advised = advised(&evidence, &run.loader, predicted);
    evidence.job.origin = run.loader.settings_and_origin();
    evidence.job.lacks_main_guard = about.lacks_main_guard == Some(true);
    evidence.job.is_profiled = profile.is_some();
    evidence.job.hung = recorded.hung;
    let loading = playground::loading(&run, &evidence);
    let mut wall_clock = None;
    if let Some((sampled, shown)) = recorded.sampled {
        wall_clock = Some(whole_run::take_in(&mut evidence, sampled, shown));
    }
    let step_ms = evidence.whole_step_ms();
    let (job, figures) = (&mut evidence.job, &evidence.figures);
    job.num_workers = run.loader.num_workers;
    job.epoch_pause_ms = recorded.epoch_pause_ms;
    if let Some(mut profile) = profile {
        // The profiler stretches idle time, so it tells only how the time that was measured without it divides.
        profile.idle.remove(&Cause::Loader);
        let profiled_ms: f64 = profile.idle.values().flatten().map(|site| site.ms).sum();
        let in_pauses = job
            .sampled
            .as_ref()
            .map_or(0.0, |it| it.lost.validation - it.busy_validating.unwrap_or(0.0) + it.lost.checkpoint);
        let idle_ms = (figures.idle_share - in_pauses).max(0.0) * step_ms;
        job.idle_causes = idle_causes(&profile, profiled_ms, idle_ms, step_ms);
        job.has_launches = profile.has_launches;
        let busy_ms: f64 = profile.steps.iter().map(|step| step.gpu_busy_ms).sum();
        job.communication_ms = profile.communication_ms.map(|ms| figures.busy_ms * ratio(ms, busy_ms));
    }
    job.idle_causes.push(IdleCause::new(Cause::Loader, figures.starved_share * step_ms, step_ms));
    job.idle_causes.retain(|idle| idle.ms > 0.0);
    job.idle_causes.sort_by(|a, b| b.ms.total_cmp(&a.ms));

    run.summary = Summary::of(&evidence, &OF_A_JOB);
    run.summary.worker_bytes = recorded.worker_bytes;
    run.summary.wall_clock = wall_clock;
    run.summary.playground = playground::settings(&run, &evidence, loading);
    Ok(run)
}

fn of_history(contents: &Contents) -> Result<JobRun> {
    let about = probe::about(contents)?;
    let Watched { mut evidence, sampled, wall_clock, loader, notices, began_s, knows_cpu } =
        Watched::of(contents, &about)?;
    let wall_clock = whole_run::take_in(&mut evidence, sampled, wall_clock);
    let (step_ms, figures) = (evidence.whole_step_ms(), &mut evidence.figures);
    figures.busy_ms = (figures.utilization * step_ms).min(figures.step_ms);
    if figures.starved_share * step_ms > 0.0 {
        evidence.job.idle_causes =
            vec![IdleCause::new(Cause::Loader, figures.starved_share * step_ms, step_ms)];
    }
    evidence.job.num_workers = loader.num_workers;
    evidence.job.origin = loader.settings_and_origin();

    let mut summary = Summary::of(&evidence, &OF_A_JOB);
    summary.wall_clock = Some(wall_clock);
    summary.unknown.cpu = !knows_cpu;
    summary.unknown.steps = summary.steps == 0;
    let name = about.device_name.as_deref().map(without_paths);
    let run = JobRun { summary, loader, notices, began_s: Some(began_s), ..JobRun::on(evidence.facts, name) };
    run.check()?;
    Ok(run)
}

/// `predicted` is what the model advised before any trial.
fn advised(evidence: &Evidence, loader: &Loader, predicted: Option<Knobs>) -> Option<Advised> {
    let trials = &evidence.job.trials;
    let measured = trials.best().map(|(knobs, trial)| Advised {
        knobs,
        line: loader.line(knobs),
        images_per_s: trial.images_per_s,
        gain: trial.gain,
        is_as_it_is: trials.0[0].settings == Some(knobs),
        gain_is: GainIs::Measured,
    });
    let has_tried_others = trials.of_settings().count() > 1;
    let (Some(predictor), Some(knobs)) = (&evidence.predictor, predicted) else {
        let is_fed = evidence.job.ceiling.is_some_and(|gain| !gain.is_clear());
        return if has_tried_others || is_fed { measured } else { None };
    };
    let present = predictor.loader();
    let images_per_s = predictor.images_per_s(&present.with_knobs(knobs));
    let is_beaten =
        |measured: &Advised| has_tried_others && images_per_s < WORTH_A_GUESS * measured.images_per_s;
    if trials.with(knobs).is_some() || measured.as_ref().is_some_and(is_beaten) {
        return measured;
    }
    Some(Advised {
        knobs,
        line: loader.line(knobs),
        images_per_s,
        gain: Gain::of(images_per_s / predictor.images_per_s(&present)),
        is_as_it_is: knobs == present.knobs(),
        gain_is: GainIs::Predicted,
    })
}

/// The profile's times are scaled, so that `of_ms` there is `to_ms` in a step.
fn idle_causes(profile: &Profile, of_ms: f64, to_ms: f64, step_ms: f64) -> Vec<IdleCause> {
    let scaled = |ms: f64| ratio(ms * to_ms, of_ms);
    let mut causes = Vec::new();
    for (&cause, sites) in &profile.idle {
        let mut idle = IdleCause::new(cause, scaled(sites.iter().map(|site| site.ms).sum()), step_ms);
        if !matches!(cause, Cause::Loader | Cause::Unexplained | Cause::OtherRanks) {
            let largest = sites.iter().take(MOST_SITES);
            idle.places = largest.map(|site| Site { ms: scaled(site.ms), ..site.clone() }).collect();
        }
        causes.push(idle);
    }
    causes
}
