//! From a trace's contents to a run: the steps of whichever source wrote it, through the analysis of our own runs.

use super::kineto::{LoaderSpans, Marks, Profile};
use super::own_export::OwnExport;
use super::probe::Recorded;
use super::read::{Contents, without_paths};
use super::run::{Cause, Device, IdleCause, JobRun, JobSummary, Loader};
use super::wording;
use crate::analysis::{DeviceFacts, DeviceKind, Diagnosis, Facts, Predictor, Stage, Step, Verdict};
use crate::error::{Error, Result};
use crate::messages::{Translation, in_english};

const MOST_HELD_STEPS: usize = 20_000;
const MOST_PLACES: usize = 3;

pub fn diagnose(contents: &Contents) -> Result<JobRun> {
    let mut run = of_any_source(contents)?;
    if let Some(mut translation) = Translation::begin() {
        let mut english = in_english(|| of_any_source(contents))?;
        let pairs = english.sentences().into_iter().zip(run.sentences());
        pairs.for_each(|(english, translated)| translation.add(english.clone(), translated.clone()));
        run.translation = Some(translation);
    }
    Ok(run)
}

fn of_any_source(contents: &Contents) -> Result<JobRun> {
    let mut run = match OwnExport::of(contents) {
        Some(export) => of_own_export(export)?,
        None if contents.headers.contains_key("loaderlab") => of_recording(contents)?,
        None => of_profile(contents)?,
    };
    let distributed = |key: &str| contents.headers.get("distributedInfo")?[key].as_u64()?.try_into().ok();
    (run.rank, run.world_size, run.began_s) =
        (distributed("rank"), distributed("world_size"), contents.began_s());
    if contents.damaged_events > 0 {
        run.notices.insert(0, t!(notice_damaged_events, events = contents.damaged_events));
    }
    if contents.is_cut {
        run.notices.insert(0, t!(notice_cut_off, steps = run.steps.len()));
    }
    run.omitted_steps = run.steps.drain(..run.steps.len().saturating_sub(MOST_HELD_STEPS)).len();
    Ok(run)
}

/// With the figures and the verdict, and as yet no advice.
fn analysed(
    facts: Facts,
    steps: Vec<Step>,
    name: Option<String>,
) -> Result<(JobRun, Diagnosis, Option<Predictor>)> {
    let mut run = JobRun {
        rank: None,
        world_size: None,
        began_s: None,
        device: Device { kind: facts.device.kind, name },
        loader: Loader::default(),
        summary: JobSummary::default(),
        notices: Vec::new(),
        translation: None,
        facts,
        steps,
        omitted_steps: 0,
        timeline: Vec::new(),
    };
    run.check()?;
    let (diagnosis, predictor) =
        Diagnosis::with_predictor(&run.recording()).ok_or_else(|| Error::file(t!(trace_has_no_steps)))?;
    let figures = &diagnosis.figures;
    let knows_cpu = run.steps.iter().any(|step| step.process_cpu_ms.is_some());
    run.summary = JobSummary {
        warmup_steps: figures.warmup_steps,
        steps: figures.steps,
        step_ms: figures.step_ms,
        images_per_s: Some(figures.images_per_s).filter(|&speed| speed > 0.0),
        gpu_busy_ms: figures.busy_ms,
        gpu_utilization: figures.utilization,
        loader_wait_ms: facts.knows_loader_wait.then_some(figures.loader_wait_ms),
        gpu_starved_share: facts.knows_loader_wait.then_some(figures.starved_share),
        gpu_idle_share: figures.idle_share,
        cpu_cores_used: knows_cpu.then_some(figures.cores_used),
        verdict: figures.verdict,
        headline: diagnosis.headline(),
        what_if: diagnosis.predictions.as_ref().map(|it| it.what_if.clone()),
        ..JobSummary::default()
    };
    Ok((run, diagnosis, predictor))
}

fn of_own_export(OwnExport { facts, steps, about }: OwnExport) -> Result<JobRun> {
    let (mut run, diagnosis, _) = analysed(facts, steps, Some(without_paths(&about.device.name)))?;
    let knobs = facts.loader.map(|loader| loader.knobs());
    run.loader = Loader {
        num_workers: Some(knobs.map_or(about.config.num_workers, |it| it.num_workers)),
        batch_size: Some(facts.loader.map_or(about.config.batch_size, |it| it.batch_size)),
        prefetch_factor: Some(knobs.map_or(about.config.prefetch_factor, |it| it.prefetch_factor)),
        persistent_workers: Some(knobs.map_or(about.config.persistent_workers, |it| it.persistent_workers)),
        ..Loader::default()
    };
    run.summary.advice = diagnosis.advice();
    run.notices =
        [t!(notice_own_export)].into_iter().chain(about.notices.into_iter().map(|it| it.text)).collect();
    run.notices
        .extend((about.omitted_steps > 0).then(|| t!(notice_export_abridged, steps = about.omitted_steps)));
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
    let (mut run, ..) = analysed(facts, std::mem::take(&mut profile.steps), name)?;
    run.loader.num_workers = (profile.loader == LoaderSpans::WithoutWorkers).then_some(0);
    run.summary.warmup_steps = profile.warmup_steps;
    let steps = run.steps.len() as f64;
    run.summary.communication_ms = profile.communication_ms.map(|ms| ms / steps);
    run.summary.idle_causes = idle_causes(&profile, steps, 1.0, run.summary.step_ms);
    if profile.gpu.is_none() {
        run.summary.headline = wording::headline_without_gpu(&run.summary);
        if !facts.knows_loader_wait {
            run.summary.verdict = Verdict::Unknown;
        }
    }
    wording::advise_on_profile(&mut run, profile.has_launches);
    let is_set = |option: &str| contents.headers.get(option).is_some_and(|value| *value == 1);
    let is_slowed = is_set("with_stack") || is_set("record_shapes") || profile.has_stacks;
    run.notices = wording::notices_of_profile(&profile, &run.summary, is_slowed);
    if profile.marks != Marks::None {
        run.summary.playground = playground(&run, None);
    }
    run.timeline = profile.timeline;
    Ok(run)
}

fn of_recording(contents: &Contents) -> Result<JobRun> {
    let profile = Profile::of(contents).ok().filter(|it| it.gpu.is_some() && it.marks == Marks::Profiler);
    let recorded = Recorded::of(contents, profile.as_ref())?;
    let name = profile.as_ref().and_then(|profile| profile.gpu.as_ref()?.name.clone());
    let (mut run, diagnosis, predictor) = analysed(recorded.facts, recorded.steps, name)?;
    (run.loader, run.notices) = (recorded.loader, recorded.notices);
    let summary = &mut run.summary;
    (summary.load_parts, summary.worker_bytes) = (recorded.parts, recorded.worker_bytes);
    summary.advised = predictor.as_ref().map(Predictor::advised);
    if let Some(mut profile) = profile {
        // The profiler stretches idle time, so it tells only how the time that was measured without it divides.
        profile.idle.remove(&Cause::Loader);
        let profiled_ms: f64 = profile.idle.values().flatten().map(|place| place.ms).sum();
        summary.idle_causes =
            idle_causes(&profile, profiled_ms, summary.gpu_idle_share * summary.step_ms, summary.step_ms);
        let busy_ms: f64 = profile.steps.iter().map(|step| step.gpu_busy_ms).sum();
        summary.communication_ms =
            profile.communication_ms.filter(|_| busy_ms > 0.0).map(|ms| summary.gpu_busy_ms * ms / busy_ms);
    }
    if run.device.kind == DeviceKind::Cpu && summary.verdict != Verdict::Unknown {
        summary.headline = wording::headline_without_gpu(summary);
    }
    let starved_ms = summary.gpu_starved_share.unwrap_or(0.0) * summary.step_ms;
    summary.idle_causes.push(idle_cause(Cause::Loader, starved_ms, summary.step_ms));
    summary.idle_causes.retain(|it| it.ms > 0.0);
    summary.idle_causes.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    wording::advise_on_recording(&mut run, &diagnosis, predictor.as_ref(), recorded.epoch_pause_ms);
    run.summary.playground = playground(&run, Some(&diagnosis));
    Ok(run)
}

/// The profile's times are scaled, so that `of_ms` there is `to_ms` in a step.
fn idle_causes(profile: &Profile, of_ms: f64, to_ms: f64, step_ms: f64) -> Vec<IdleCause> {
    let mut causes = Vec::new();
    for (&cause, places) in profile.idle.iter().filter(|_| of_ms > 0.0) {
        let ms = places.iter().map(|place| place.ms).sum::<f64>() * to_ms / of_ms;
        let is_placed = !matches!(cause, Cause::Loader | Cause::Unexplained | Cause::OtherRanks);
        let mut places = Vec::from_iter(places.iter().take(MOST_PLACES).filter(|_| is_placed).cloned());
        places.iter_mut().for_each(|place| place.ms *= to_ms / of_ms);
        causes.push(IdleCause { places, ..idle_cause(cause, ms, step_ms) });
    }
    causes.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    causes
}

fn idle_cause(cause: Cause, ms: f64, step_ms: f64) -> IdleCause {
    let share = if step_ms > 0.0 { ms / step_ms } else { 0.0 };
    IdleCause {
        cause,
        ms,
        share,
        best_case_gain: 1.0 / (1.0 - share).max(1e-3),
        places: Vec::new(),
        remedy: None,
    }
}

/// The simulated GPU takes all of a step that is not starvation. Of a bare trace, only the pace of the workers
/// together is known, so one worker stands for them.
fn playground(run: &JobRun, recorded: Option<&Diagnosis>) -> Vec<(String, String)> {
    const BATCH_SIZE: f64 = 16.0;
    let JobSummary { step_ms, loader_wait_ms: Some(wait_ms), gpu_starved_share: Some(starved), .. } =
        run.summary
    else {
        return Vec::new();
    };
    let stages_ms = |counts: fn(Stage) -> bool| {
        recorded.map(|it| {
            it.figures.load_ms.iter().filter(|(stage, _)| counts(**stage)).fold(0.0, |sum, (_, ms)| sum + ms)
        })
    };
    let workers = run.loader.num_workers.unwrap_or(1).min(64);
    let bare_ms = if workers == 0 || starved < 0.05 { wait_ms } else { step_ms };
    let computing_ms = run.steps.iter().filter_map(|step| step.load.cpu_ms).fold(0.0, |sum, ms| sum + ms)
        / run.steps.len() as f64;
    let each_image = |ms: f64| format!("{:.3}", (ms / BATCH_SIZE).min(1e4));
    let settings = [
        ("dry_run", "true".into()),
        ("gpu_step_ms", format!("{:.2}", (step_ms * (1.0 - starved)).clamp(0.05, 6e5))),
        ("batch_size", BATCH_SIZE.to_string()),
        ("num_workers", workers.to_string()),
        ("read_latency_ms", each_image(stages_ms(|stage| stage.waits()).unwrap_or(bare_ms))),
        ("cpu_work_ms", each_image(computing_ms)),
        ("steps_in_flight", if workers == 0 { "1" } else { "3" }.into()),
        ("slow_every", "0".into()),
        ("cache", "none".into()),
    ];
    settings.map(|(name, value)| (name.into(), value)).into()
}
