//! Calibration: a few short runs find a workload whose step suits this machine, and the lesson's
//! costs are then set as multiples of that step.

use super::definition::{Lesson, LoadBy, Run};
use super::pilot::{PILOT_SIDE, Pilot};
use super::workload::Workload;
use crate::config::{Config, Encoding, Part, Precision, SETTINGS};
use crate::device::DeviceKind;
use crate::error::Result;
use crate::study::series::{Calibration, Runner, Series, StudyEvent, Trial};
use crate::text::{duration, sentences};
use crate::train::Halt;

/// Shorter steps drown in the noise of timers, and longer ones make a lesson drag.
const LEAST_STEP_MS: f64 = 5.0;
const MOST_STEP_MS: f64 = 24.0;
const MOST_PILOTS: usize = 5;
const PILOT_STEPS: u64 = 8;
/// A GPU needs this long to raise its clocks, and a viewer that long to see a run.
const PILOT_SECONDS: f64 = 0.2;
/// For a run that turns out too short to tell.
const MOST_RUN_SECONDS: f64 = 10.0;

/// Images are stored no wider than this.
const LARGEST_SIDE: f64 = 512.0;
/// Real decoding will do if it comes to this share of the load that the lesson asks for.
const NEAR_ENOUGH: f64 = 0.75;

pub(in crate::study) async fn calibrate(
    series: &mut Series<'_, impl Runner>,
    lesson: &Lesson,
    base: &Config,
) -> Result<(), Halt> {
    let mut tried = vec![Workload::first_try()];
    // Decoding is timed only on a machine that has the cores for it, so no other waits for the codecs to load.
    let mut decodes = false;
    let calibration = loop {
        let config = lesson.pilot_config(base, &tried[tried.len() - 1], decodes)?;
        series.measure(&Trial { label: t!(calibrating), config, most_seconds: 0.0 }).await?;
        let pilot = Pilot::of(series.study.runs.last().expect("a run was just measured"));
        if let Some(reason) = lesson.obstacle(base, &pilot)? {
            break Calibration::Unavailable { reason };
        }
        if !decodes && lesson.may_decode(&pilot) {
            decodes = true;
            continue;
        }
        match lesson.better_workload(&pilot) {
            Some(better) if !pilot.is_simulated && tried.len() < MOST_PILOTS && !tried.contains(&better) => {
                tried.push(better)
            }
            _ => break lesson.scaled(base, &pilot)?,
        }
    };
    (series.emit)(StudyEvent::Calibrated(calibration));
    Ok(())
}

impl Lesson {
    /// With the network and the batch size that calibration begins with.
    pub fn first_workload(base: &Config) -> Config {
        with_workload(base, &Workload::first_try())
    }

    /// The first run's step with nothing beside it: no workers, no overlap and no simulated costs.
    fn pilot_config(&self, base: &Config, workload: &Workload, decodes: bool) -> Result<Config> {
        let first = self.config(&self.runs[0], &with_workload(base, workload), 1)?;
        let Config { model, batch_size, device, optimizer, fuse, dry_run, gpu_step_ms, .. } = first;
        let mut config = Config {
            model,
            batch_size,
            device,
            optimizer,
            fuse,
            dry_run,
            gpu_step_ms,
            min_seconds: PILOT_SECONDS,
            ..base.clone()
        };
        (config.num_workers, config.steps_in_flight, config.evaluate) = (0, 1, false);
        (config.steps, config.train_limit) = (Some(PILOT_STEPS), Some(batch_size));
        if decodes {
            (config.encoding, config.stored_size) = (Encoding::Jpeg, PILOT_SIDE as usize);
        }
        Ok(config)
    }

    fn may_decode(&self, pilot: &Pilot) -> bool {
        let has_cores = pilot.spare_cores() >= self.scale.spare_cores;
        let may = |ways: &[LoadBy]| ways.contains(&LoadBy::Decoding) && (has_cores || ways.len() == 1);
        self.load_steps(1) > 0.0 && self.runs.iter().any(|run| may(self.load_by(run)))
    }

    /// Why this machine cannot show the lesson.
    fn obstacle(&self, base: &Config, pilot: &Pilot) -> Result<Option<String>> {
        let (needs, device, cores) = (&self.needs, &pilot.device, pilot.machine.cores);
        let configs =
            self.runs.iter().map(|run| self.config(run, base, cores)).collect::<Result<Vec<_>>>()?;
        let step = |it: &Config| (it.model.clone(), it.batch_size, it.fuse, it.precision, it.optimizer);
        let changes_the_step =
            configs.iter().any(|config| step(config) != step(&configs[0]) || config.trainers > 1);
        Ok(Some(
            if pilot.is_simulated && (needs.hardware_gpu || changes_the_step || self.is_about_accuracy()) {
                t!(lesson_needs_real_steps)
            } else if (needs.gpu || needs.hardware_gpu) && device.kind == DeviceKind::Cpu {
                t!(lesson_needs_gpu)
            } else if needs.hardware_gpu && device.software {
                t!(lesson_needs_hardware, adapter = device.name)
            } else if cores < needs.least_cores {
                t!(lesson_needs_more_cores, least = needs.least_cores, cores)
            } else if let Some(most) = needs.most_cores.filter(|&most| cores > most) {
                t!(lesson_needs_fewer_cores, most, cores)
            } else if !device.f16 && configs.iter().any(|config| config.precision == Precision::F16) {
                t!(lesson_needs_f16)
            } else {
                return Ok(None);
            },
        ))
    }

    fn load_steps(&self, cores: usize) -> f64 {
        self.scale.load + self.scale.load_per_core * cores as f64
    }

    /// The heaviest workload whose step should be short enough, unless the piloted one will do.
    fn better_workload(&self, pilot: &Pilot) -> Option<Workload> {
        let (first, now) = (&self.runs[0], &pilot.workload);
        let allowed = |Workload { model, batch_size }| Workload {
            model: if self.fixes(first, "model") { now.model.clone() } else { model },
            batch_size: if self.fixes(first, "batch_size") { now.batch_size } else { batch_size },
        };
        let ladder: Vec<_> = Workload::ladder().into_iter().map(allowed).collect();
        let step_ms = |workload: &Workload| pilot.step_ms * workload.flops() / now.flops();
        // Where decoding is to be the load, a step must be short enough for decoding to outlast it.
        let load = self.load_steps(pilot.machine.cores);
        let decodes = load > 0.0
            && self.load_by(first)[0] == LoadBy::Decoding
            && pilot.spare_cores() >= self.scale.spare_cores
            && !pilot.shares_cores();
        let fits = |workload: &&Workload| {
            let decodable_ms = pilot.batch_decode_ms(LARGEST_SIDE, workload.batch_size) / load;
            step_ms(workload)
                <= if decodes { decodable_ms.clamp(LEAST_STEP_MS, MOST_STEP_MS) } else { MOST_STEP_MS }
        };
        let best = ladder.iter().rfind(fits).unwrap_or(&ladder[0]);
        let will_do = best == now || (fits(&now) && pilot.step_ms >= LEAST_STEP_MS);
        (!will_do).then(|| best.clone())
    }

    fn scaled(&self, base: &Config, pilot: &Pilot) -> Result<Calibration> {
        let evaluate = self.is_about_accuracy();
        let base = Config { evaluate, ..with_workload(base, &pilot.workload) };
        let cores = pilot.machine.cores;
        let configs =
            self.runs.iter().map(|run| self.config(run, &base, cores)).collect::<Result<Vec<_>>>()?;
        // Each worker must deliver several times, or the run would show only their start.
        let most_workers = configs.iter().map(Config::workers).max().unwrap_or(0);
        let steps = self.scale.steps.max(5 * most_workers as u64);

        let (step, batch_size) = (duration(pilot.step_ms), pilot.workload.batch_size);
        let mut notes = vec![t!(calibration_step, batch_size, step)];
        notes.extend(pilot.is_simulated.then(|| t!(calibration_simulated_gpu)));
        if let Some(case) = self.case() {
            let config = Config { min_seconds: self.scale.seconds, ..case.config(&base, pilot) };
            config.check()?;
            notes.push(t!(mystery_note));
            let first = Trial { label: self.runs[0].label.clone(), config, most_seconds: MOST_RUN_SECONDS };
            return Ok(Calibration::Scaled { trials: vec![first], note: sentences(&notes) });
        }
        let mut trials: Vec<Trial> = Vec::new();
        for (run, mut config) in self.runs.iter().zip(configs) {
            if !SETTINGS.iter().any(|setting| setting.builds(Part::Length) && self.fixes(run, setting.name)) {
                (config.steps, config.min_seconds) =
                    (Some(steps), if config.can_run_on() && !evaluate { self.scale.seconds } else { 0.0 });
            }
            for note in self.add_costs(run, &mut config, pilot, steps) {
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
            config.check()?;
            let most_seconds = if evaluate { 0.0 } else { MOST_RUN_SECONDS };
            trials.push(Trial { label: run.label.clone(), config, most_seconds });
        }
        if notes.len() == 1 && trials.iter().all(|trial| trial.config.simulated().is_empty()) {
            notes.push(t!(calibration_all_real));
        }
        // A run in between may be no different here, as with `threads` in a browser.
        let resolved = |trial: &Trial| trial.config.resolved_for(&pilot.device, cores);
        for index in (1..trials.len() - 1).rev() {
            if [index - 1, index + 1]
                .iter()
                .any(|&other| resolved(&trials[other]) == resolved(&trials[index]))
            {
                trials.remove(index);
            }
        }
        Ok(Calibration::Scaled { trials, note: sentences(&notes) })
    }

    /// Gives a sentence for each cost, which says whether it is real.
    fn add_costs(&self, run: &Run, config: &mut Config, pilot: &Pilot, steps: u64) -> Vec<String> {
        let mut notes = Vec::new();
        let batch_size = pilot.workload.batch_size;
        let mut batches = self.scale.batches_per_epoch;
        let load_steps = self.load_steps(pilot.machine.cores);
        let load_ms = load_steps * pilot.step_ms;
        if load_ms > 0.0 {
            let (way, why_not_real) = self.way_to_load(run, pilot, load_ms);
            let (each_ms, load) = (pilot.ms_per_image(load_steps), duration(load_ms));
            let is_left_out = |name| run.leaves_out(config, name);
            notes.extend(match way {
                LoadBy::Waiting if is_left_out("read_latency_ms") => None,
                LoadBy::Computing if is_left_out("cpu_work_ms") => None,
                LoadBy::Decoding => {
                    let side = PILOT_SIDE * (load_ms / pilot.batch_decode_ms(PILOT_SIDE, batch_size)).sqrt();
                    let side = ((side / 16.0).round() * 16.0).clamp(32.0, LARGEST_SIDE) as usize;
                    (config.encoding, config.stored_size) = (Encoding::Jpeg, side);
                    // Re-encoding is slow, so only the images that the run will read are stored.
                    batches = batches.or(Some(steps as usize));
                    Some(t!(calibration_real_load, side))
                }
                LoadBy::Waiting => {
                    config.read_latency_ms = each_ms;
                    Some(t!(calibration_simulated_wait, load, why = why_not_real))
                }
                LoadBy::Computing => {
                    config.cpu_work_ms = each_ms;
                    Some(t!(calibration_simulated_work, load, why = why_not_real))
                }
            });
        }
        if let Some(batches) = batches.filter(|_| !self.fixes(run, "train_limit")) {
            config.train_limit = Some((batches * batch_size).min(pilot.train_images));
        }
        if self.scale.worker_start > 0.0 && !run.leaves_out(config, "worker_start_ms") {
            config.worker_start_ms = pilot.ms_of(self.scale.worker_start);
            notes.push(t!(calibration_slow_start, start = duration(config.worker_start_ms)));
        }
        if self.scale.host_work > 0.0 && !run.leaves_out(config, "host_work_ms") {
            config.host_work_ms = pilot.ms_of(self.scale.host_work);
            notes.push(t!(calibration_host_work, time = duration(config.host_work_ms)));
        }
        if self.scale.pause > 0.0 && !run.leaves_out(config, "pause_ms") {
            config.pause_ms = pilot.ms_of(self.scale.pause);
            notes.push(t!(calibration_pause, time = duration(config.pause_ms)));
        }
        notes
    }

    /// With the word that selects the reason, if real decoding was passed over.
    fn way_to_load(&self, run: &Run, pilot: &Pilot, load_ms: f64) -> (LoadBy, &'static str) {
        let (way, fallback) = match *self.load_by(run) {
            [LoadBy::Decoding, fallback, ..] => (LoadBy::Decoding, fallback),
            [way, ..] => return (way, "chosen"),
            [] => unreachable!("a lesson's file is checked for an empty load_by"),
        };
        if pilot.spare_cores() < self.scale.spare_cores {
            (fallback, "cores")
        } else if pilot.batch_decode_ms(LARGEST_SIDE, pilot.workload.batch_size) < NEAR_ENOUGH * load_ms {
            (fallback, "quick")
        } else {
            (way, "chosen")
        }
    }
}

fn with_workload(base: &Config, workload: &Workload) -> Config {
    Config { model: workload.model.clone(), batch_size: workload.batch_size, ..base.clone() }
}
