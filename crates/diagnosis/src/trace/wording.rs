//! What is said of a run: the remedy for each cause of idle time, the advice, and what its trace does not hold.

use super::kineto::{LoaderSpans, Marks, Profile};
use super::run::{Cause, IdleCause, JobRun, JobSummary, Remedy};
use crate::analysis::{
    Cache, Change, DeviceKind, Diagnosis, Doubt, Finding, Knobs, LoaderFacts, Predictor, Reason, Stage,
    Verdict,
};
use crate::text::{duration, fixed, percent, sentences};

/// A cause with less of the time than this is listed, but is not worth a change.
const WORTH_A_CHANGE: f64 = 0.03;
/// A prediction of less gain than this is within its own error.
const WORTH_A_WORD: f64 = 1.05;
const MUCH_COMMUNICATION: f64 = 0.1;

const ADD_WORKERS: &str =
    "DataLoader(dataset, batch_size, num_workers=4,\n           pin_memory=True, persistent_workers=True)";
const MORE_WORKERS: &str =
    "DataLoader(dataset, batch_size, num_workers=2 * workers,\n           persistent_workers=True)";
const RIDE_OUT: &str = "DataLoader(dataset, batch_size, num_workers=workers,\n           persistent_workers=True, prefetch_factor=8)";
const DEFER: &str = "total += loss.detach()  # not loss.item()\nif step % 100 == 0:\n    print(total.item())";
const COPY_BESIDE: &str =
    "DataLoader(dataset, batch_size, pin_memory=True)\nimages = images.to(device, non_blocking=True)";
const FUSE: &str = "model = torch.compile(model, mode=\"reduce-overhead\")\noptimizer = torch.optim.AdamW(params, fused=True)";
const MARK: &str =
    "with torch.profiler.record_function(\"my code\"):\n    ...  # to narrow it down in the next trace";
const SKIP_SYNC: &str = "with model.no_sync():  # when accumulating gradients\n    loss.backward()";

pub fn headline_without_gpu(summary: &JobSummary) -> String {
    match summary.gpu_starved_share {
        None => t!(headline_no_gpu_no_loader, time = duration(summary.step_ms)),
        Some(share) if summary.verdict == Verdict::GpuBound => {
            t!(headline_no_gpu_fed, share = percent(share))
        }
        Some(share) => t!(headline_no_gpu_starved, share = percent(share)),
    }
}

pub fn advise_on_profile(run: &mut JobRun, has_launches: bool) {
    add_remedies(run, has_launches, |_| true);
    let summary = &mut run.summary;
    let of_loader = match summary.gpu_starved_share {
        None => Some(t!(advice_loader_unknown)),
        Some(_) if matches!(summary.verdict, Verdict::LoaderBound | Verdict::Mixed) => {
            Some(t!(advice_record))
        }
        Some(_) => Some(t!(advice_not_the_loader)),
    };
    summary.advice.extend(of_loader);
}

fn add_remedies(run: &mut JobRun, has_launches: bool, is_wanted: impl Fn(Cause) -> bool) {
    let mut causes = std::mem::take(&mut run.summary.idle_causes);
    for idle in causes.iter_mut().filter(|idle| idle.share >= WORTH_A_CHANGE && is_wanted(idle.cause)) {
        let remedy = idle.remedy.insert(remedy(run, idle, has_launches)).text.clone();
        let (time, share, gain) = (duration(idle.ms), percent(idle.share), fixed(idle.best_case_gain, 2));
        let place = idle.places.first().map(|place| t!(advice_place, place = place.label()));
        let parts = [
            Some(t!(advice_cause, cause = idle.cause.label(), time, share)),
            place,
            Some(remedy),
            Some(t!(advice_best_case, gain)),
        ];
        run.summary.advice.push(sentences(&Vec::from_iter(parts.into_iter().flatten())));
    }
    let summary = &mut run.summary;
    summary.idle_causes = causes;
    if let Some(ms) = summary.communication_ms.filter(|ms| *ms >= MUCH_COMMUNICATION * summary.step_ms) {
        summary.advice.push(t!(advice_communication, time = duration(ms)));
    }
}

fn remedy(run: &JobRun, idle: &IdleCause, has_launches: bool) -> Remedy {
    let starved = || run.steps.iter().map(|step| step.gpu_starved_ms);
    let is_one_stall = run.steps.len() >= 4 && starved().fold(0.0, f64::max) > 0.6 * starved().sum::<f64>();
    let (text, pytorch, lesson) = match idle.cause {
        Cause::Loader if run.loader.num_workers == Some(0) => {
            (t!(remedy_add_workers), ADD_WORKERS, "starved-gpu")
        }
        Cause::Loader if is_one_stall => (t!(remedy_one_stall), RIDE_OUT, "epoch-pause"),
        Cause::Loader => (t!(remedy_workers_too_slow), MORE_WORKERS, "storage-or-decoding"),
        Cause::Synchronisation => (t!(remedy_synchronisation), DEFER, "loss-item"),
        Cause::BlockingCopy => (t!(remedy_blocking_copy), COPY_BESIDE, "loss-item"),
        Cause::Launching => (t!(remedy_launching), FUSE, "small-batches"),
        Cause::HostCode if !run.facts.knows_loader_wait => {
            (t!(remedy_host_code_or_loader), MARK, "starved-gpu")
        }
        Cause::HostCode => (t!(remedy_host_code), MARK, "work-on-gpu"),
        Cause::OtherRanks => (t!(remedy_other_ranks), SKIP_SYNC, "slow-batch"),
        Cause::Unexplained if has_launches => (t!(remedy_queued_work_waits), "", ""),
        Cause::Unexplained => (t!(remedy_unexplained), "", ""),
    };
    Remedy { text, pytorch: pytorch.into(), lesson: (!lesson.is_empty()).then(|| lesson.into()) }
}

pub fn notices_of_profile(profile: &Profile, summary: &JobSummary, is_slowed: bool) -> Vec<String> {
    let of_steps = match profile.marks {
        Marks::Profiler => None,
        Marks::Batches { evaluated: 0 } => Some(t!(notice_steps_by_batches)),
        Marks::Batches { evaluated } => Some(t!(notice_steps_less_validation, batches = evaluated)),
        Marks::Optimizer => Some(t!(notice_steps_by_optimizer)),
        Marks::None => Some(t!(notice_no_steps)),
    };
    let of_loader = match profile.loader {
        LoaderSpans::None => Some(t!(notice_no_loader_spans)),
        LoaderSpans::OnAnotherThread => Some(t!(notice_loader_on_another_thread)),
        LoaderSpans::WithWorkers | LoaderSpans::WithoutWorkers => None,
    };
    let of_gpu = match &profile.gpu {
        None => match profile.unread_device {
            Some(device) => Some(t!(notice_unread_device, device)),
            None => Some(t!(notice_no_gpu_traced)),
        },
        Some(gpu) => (gpu.count > 1).then(|| t!(notice_several_gpus, gpus = gpu.count)),
    };
    let is_idle = summary.gpu_idle_share >= 0.1;
    let of_overhead =
        is_idle.then(|| if is_slowed { t!(notice_profiler_slows_much) } else { t!(notice_profiler_slows) });
    let of_stacks = (is_idle && !profile.has_stacks).then(|| t!(notice_no_stacks));
    let of_warmup = (profile.warmup_steps > 0)
        .then(|| t!(notice_warmup, steps = profile.warmup_steps, time = duration(profile.warmup_ms)));
    [of_steps, of_warmup, of_gpu, of_loader, of_overhead, of_stacks].into_iter().flatten().collect()
}

/// The speed that was measured with no workers, if it beats the recorded ones.
fn faster_alone(run: &JobRun) -> Option<f64> {
    let alone = run.facts.loader.filter(|it| it.policy.workers > 0)?.alone_images_per_s();
    alone.filter(|&speed| Some(speed) > run.summary.images_per_s)
}

/// It rests on a measurement, so it holds even where the model is not trusted.
fn advise_no_workers(run: &mut JobRun) {
    let Some((loader, speed)) = run.facts.loader.zip(faster_alone(run)) else { return };
    let knobs = loader.with_workers(0).knobs().effective();
    let (text, line) = (t!(advice_no_workers_measured, speed = fixed(speed, 0)), run.data_loader(knobs));
    run.summary.advice.insert(0, format!("{text} {line}"));
    (run.summary.advised, run.summary.advised_images_per_s) = (Some(knobs), Some(speed));
    for idle in run.summary.idle_causes.iter_mut().filter(|idle| idle.cause == Cause::Loader) {
        idle.remedy = Some(Remedy { text: text.clone(), pytorch: line.clone(), lesson: None });
    }
}

pub fn advise_on_recording(
    run: &mut JobRun,
    diagnosis: &Diagnosis,
    predictor: Option<&Predictor>,
    pause_ms: Option<f64>,
) {
    let advice = &mut run.summary.advice;
    for &finding in &diagnosis.findings {
        advice.extend(match finding {
            Finding::Doubt(Doubt::TooShort { steps, ms }) => {
                Some(t!(advice_record_longer, steps, time = duration(ms)))
            }
            Finding::MoreWorkersWillNotHelp(Reason::NotStarved) => Some(t!(advice_not_the_loader)),
            Finding::Doubt(_) | Finding::MoreWorkersWillNotHelp(_) => Some(diagnosis.message(finding)),
            Finding::SlowLoading { .. } => {
                let parts = &run.summary.load_parts;
                let load_ms: f64 = parts.iter().map(|part| part.ms).sum();
                parts.iter().max_by(|a, b| a.ms.total_cmp(&b.ms)).map(|part| {
                    let (load, train) = (duration(load_ms), duration(diagnosis.figures.busy_ms));
                    t!(
                        finding_slow_loading,
                        load,
                        train,
                        stage = part.name,
                        share = percent(part.ms / load_ms)
                    )
                })
            }
            Finding::Remedy(remedy) if remedy.change == Change::OutOfOrder => {
                Some(t!(advice_out_of_order, speed = fixed(remedy.images_per_s, 0)))
            }
            // The line to paste has those.
            Finding::Remedy(_) | Finding::SpareWorkers(_) | Finding::LaunchOverhead { .. } => None,
        });
    }
    let has_own_remedy = predictor.is_some() || faster_alone(run).is_some();
    add_remedies(run, true, |cause| cause != Cause::Loader || !has_own_remedy);
    match predictor.zip(run.summary.advised) {
        Some((predictor, knobs)) => advise_knobs(run, predictor, knobs, diagnosis),
        None => advise_no_workers(run),
    }
    explain_the_advised(run, pause_ms);
}

/// The line to paste comes first if it gains something, and otherwise last.
fn advise_knobs(run: &mut JobRun, predictor: &Predictor, knobs: Knobs, diagnosis: &Diagnosis) {
    let (present, line) = (predictor.loader(), run.data_loader(knobs));
    let gain_of = |loader: &LoaderFacts| predictor.images_per_s(loader) / predictor.images_per_s(&present);
    if run.is_starved() && diagnosis.figures.load_ms.contains_key(&Stage::Decoding) {
        let gain = gain_of(&LoaderFacts { cache: Cache::Memory, ..present });
        if gain >= WORTH_A_WORD {
            run.summary.advice.push(t!(advice_caching, gain = fixed(gain, 2)));
        }
    }
    let advised = present.with_knobs(knobs);
    let (speed, gain) = (predictor.images_per_s(&advised), gain_of(&advised));
    run.summary.advised_images_per_s = Some(speed);
    if knobs == present.knobs() {
        run.summary.advice.push(format!("{} {line}", t!(advice_keep_loader)));
        return;
    }
    if gain < WORTH_A_WORD {
        run.summary.advice.push(format!("{} {line}", t!(advice_cheaper_loader, speed = fixed(speed, 0))));
        return;
    }
    let cores = fixed(predictor.cores_used(&advised, speed), 1);
    let text = t!(advice_change_loader, speed = fixed(speed, 0), gain = fixed(gain, 2), cores);
    run.summary.advice.insert(0, format!("{text} {line}"));
    if let Some(idle) = run.summary.idle_causes.iter_mut().find(|idle| idle.cause == Cause::Loader) {
        idle.remedy = Some(Remedy { text, pytorch: line, lesson: Some("starved-gpu".into()) });
    }
}

/// What workers cost is told only where it is the reason for what is advised.
fn explain_the_advised(run: &mut JobRun, pause_ms: Option<f64>) {
    if !run.is_starved() {
        return;
    }
    let Some(loader) = run.facts.loader else { return };
    let advised = run.summary.advised;
    if let Some(costs) = loader.processes
        && loader.policy.workers == 0
        && advised.is_none_or(|it| it.num_workers == 0)
    {
        let ms = costs.send_ms + costs.receive_ms + costs.receive_wait_ms;
        if ms > 0.0 {
            run.summary.advice.push(t!(advice_handing_over, time = duration(ms)));
        }
    }
    if let Some(ms) = pause_ms
        && advised.is_none_or(|it| it.persistent_workers)
    {
        run.summary.advice.push(t!(advice_epoch_pause, time = duration(ms)));
    }
}

/// A few lines for a bug report.
pub fn brief(run: &JobRun, of_ranks: Option<&(String, usize)>) -> String {
    let JobSummary { steps, step_ms, .. } = run.summary;
    let unknown = || t!(word_unknown);
    let device = run.device.name.clone().unwrap_or_else(|| run.device.kind.name().into());
    let busy =
        if run.device.kind == DeviceKind::Gpu { percent(run.summary.gpu_utilization) } else { unknown() };
    let wait = run.summary.loader_wait_ms.map_or_else(unknown, duration);
    let mut lines = vec![t!(brief_title, verdict = run.verdict_label(), headline = run.summary.headline)];
    if let Some(((straggler, _), rank)) = of_ranks.zip(run.rank) {
        lines.extend([straggler.clone(), t!(brief_of_rank, rank)]);
    }
    lines.push(t!(brief_figures, device, steps, step = duration(step_ms), busy, wait));
    lines.extend(run.knobs().filter(|_| run.is_recorded()).map(|knobs| run.data_loader(knobs)));
    for idle in run.summary.idle_causes.iter().filter(|idle| idle.share >= 0.005) {
        let cause = t!(
            advice_cause,
            cause = idle.cause.label(),
            time = duration(idle.ms),
            share = percent(idle.share)
        );
        let place = idle.places.first().map(|place| t!(advice_place, place = place.label()));
        lines.push(format!("- {cause} {}", place.unwrap_or_default()).trim_end().into());
    }
    lines.extend(run.notices.iter().map(|text| t!(cli_note, text)));
    lines.join("\n") + "\n"
}
