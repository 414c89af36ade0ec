//! How a job uses the machine's cores and memory. A fact is a finding only with its cost, or with the harm in sight.

use super::lines::WORTH_A_FINDING;
use crate::evidence::Evidence;
use crate::finding::{Finding, GainIs, best_case_gain};
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::text::{bytes, fixed, percent};
use crate::wall_clock::Part;

/// Batches that may take this share of shared memory leave too little for a second loader, or a larger batch.
const NEARLY_FULL: f64 = 0.75;

const FREE_THE_WORKERS: &str =
    "def worker_init_fn(worker):\n    os.sched_setaffinity(0, range(os.cpu_count()))";

pub fn too_many_threads(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref()?;
    let (pool, cores) = (sampled.oversized_pool()?, sampled.machine.cores);
    let share: f64 = sampled.lines.iter().map(|line| line.crowded_share).sum();
    if share < WORTH_A_FINDING {
        return None;
    }
    let enough = (cores as usize / pool.processes.max(1)).max(1);
    let code = match pool.library.as_str() {
        "OpenMP" => format!("torch.set_num_threads({enough})"),
        "OpenCV" => format!("cv2.setNumThreads({enough})  # before the workers start, or in worker_init_fn"),
        "tokenizers" => "os.environ[\"TOKENIZERS_PARALLELISM\"] = \"false\"".into(),
        _ => format!("os.environ[\"OMP_NUM_THREADS\"] = \"{enough}\"  # before NumPy is imported"),
    };
    let (library, threads, processes) = (&pool.library, pool.threads, pool.processes);
    let remedy = sentence!(remedy_too_many_threads, library, threads, processes, cores = fixed(cores, 0));
    let finding =
        Finding::new("too_many_threads", sentence!(cause_too_many_threads), share, sampled.step_ms, remedy);
    let in_input: f64 =
        sampled.lines.iter().filter(|it| it.part == Part::Input).map(|it| it.crowded_share).sum();
    let cause = if 2.0 * in_input > share { Some(Cause::Loader) } else { None };
    Some(Finding { cause, ..finding }.with_code(&code))
}

/// More cores would shorten all of the loading, so all of the waiting is put down to this.
pub fn affinity(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref().filter(|it| it.lost.input >= WORTH_A_FINDING)?;
    let (machine, workers) = (&sampled.machine, sampled.loader.as_ref()?.num_workers);
    let (cpus, usable) = (machine.worker_cpus?, workers.min(machine.cores as usize));
    if cpus >= usable || machine.workers_queued_share < WORTH_A_FINDING {
        return None;
    }
    let (cores, queued) = (fixed(machine.cores, 0), percent(machine.workers_queued_share));
    let remedy = sentence!(remedy_affinity, workers, cpus, cores, queued);
    let finding =
        Finding::new("affinity", sentence!(cause_affinity), sampled.lost.input, sampled.step_ms, remedy);
    Some(sped_up(finding, usable as f64 / cpus as f64).with_code(FREE_THE_WORKERS))
}

pub fn idle_workers(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref().filter(|it| it.lost.input >= WORTH_A_FINDING)?;
    let loader = sampled.loader.as_ref()?;
    let (workers, giving) = (loader.num_workers, loader.giving_workers.or(loader.shards)?.max(1));
    if giving >= workers {
        return None;
    }
    let (name, remedy) = (sentence!(cause_idle_workers), sentence!(remedy_idle_workers, giving, workers));
    let finding = Finding::new("idle_workers", name, sampled.lost.input, sampled.step_ms, remedy);
    Some(sped_up(finding, workers as f64 / giving as f64))
}

/// Its best case is no more than that loading gets `factor` times as fast.
fn sped_up(finding: Finding, factor: f64) -> Finding {
    let gain = best_case_gain(finding.share).min(factor);
    Finding { cause: Some(Cause::Loader), ..finding }.gaining(gain, GainIs::BestCase)
}

pub fn shared_memory(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref()?;
    let (needed, size) = (sampled.loader.as_ref()?.queue_bytes, sampled.machine.shared_memory_bytes?);
    (needed as f64 > NEARLY_FULL * size as f64).then(|| {
        let remedy = sentence!(remedy_shared_memory, needed = bytes(needed), size = bytes(size));
        Finding::new("shared_memory", sentence!(cause_shared_memory), 0.0, 0.0, remedy).without_gain()
    })
}

pub fn memory_growth(evidence: &Evidence) -> Option<Finding> {
    let bytes_per_s = evidence.job.sampled.as_ref()?.machine.memory_bytes_per_s?;
    let remedy = sentence!(remedy_memory_growth, memory = bytes((60.0 * bytes_per_s) as u64));
    Some(Finding::new("memory_growth", sentence!(cause_memory_growth), 0.0, 0.0, remedy).without_gain())
}

/// Why a starved job is not told to use more workers.
pub fn few_shards(evidence: &Evidence) -> Option<Sentence> {
    let loader = evidence.job.sampled.as_ref()?.loader.as_ref()?;
    let shards = loader.shards.filter(|&shards| shards <= loader.num_workers.max(1))?;
    evidence.is_starved().then(|| sentence!(advice_few_shards, shards))
}
