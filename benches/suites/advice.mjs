// Follows the advice. Each job is run once, briefly, and what that run says is held to long runs of a full sweep.
import { digits, median, sum, table, under } from "../figures.mjs";

const SWEPT_WORKERS = [0, 1, 2, 3, 4, 6, 8, 12, 16];
const CPU = { device: "cpu", model: "flatten,linear", threads: 1 };
const gpu = (gpu_step_ms) => ({ dry_run: true, gpu_step_ms });
const jpegs = (stored_size) => ({ encoding: "jpeg", stored_size });

/** Batches of 16 and epochs of 32 batches, unless a job says otherwise. An epoch with no workers takes about a second. */
const USUAL = { batch_size: 16, train_limit: 512, drop_last: false };
const NATIVE_JOBS = [
  { ...gpu(8), read_latency_ms: 2, num_workers: 0 },
  { ...gpu(8), read_latency_ms: 2, num_workers: 1 },
  { ...gpu(8), read_latency_ms: 1, num_workers: 12 },
  { ...gpu(0.5), read_latency_ms: 0.25, batch_size: 8, train_limit: 2000, num_workers: 1 },
  { ...gpu(2), read_latency_ms: 0.5, train_limit: 1500, num_workers: 2, steps_in_flight: 1 },
  { ...gpu(20), read_latency_ms: 0.5, num_workers: 4 },
  { ...gpu(4), read_latency_ms: 4, train_limit: 96, num_workers: 2 },
  { ...gpu(10), read_latency_ms: 2, train_limit: 16, num_workers: 4 },
  { ...gpu(10), read_latency_ms: 1, slow_every: 7, num_workers: 0 },
  { ...gpu(5), read_latency_ms: 0.5, slow_every: 8, slow_factor: 12, num_workers: 4 },
  { ...gpu(5), read_latency_ms: 1, worker_start_ms: 200, persistent_workers: false, num_workers: 2 },
  { ...CPU, read_latency_ms: 1, batch_size: 256, train_limit: 1000, num_workers: 4 },
  { ...CPU, read_latency_ms: 2, num_workers: 3 },
  { ...CPU, cpu_work_ms: 1, batch_size: 64, train_limit: 1000, num_workers: 1 },
  { ...gpu(4), cpu_work_ms: 1.5, num_workers: 8 },
  { ...gpu(4), cpu_work_ms: 0.5, read_latency_ms: 1.5, num_workers: 0 },
  { ...gpu(5), cpu_work_ms: 0.5, slow_every: 5, num_workers: 1 },
  { ...CPU, ...jpegs(256), num_workers: 0 },
  { ...gpu(2), ...jpegs(256), read_latency_ms: 1, num_workers: 2 },
  { ...gpu(25), ...jpegs(192), num_workers: 1, steps_in_flight: 1 },
];
const BROWSER_JOBS = [
  { ...gpu(8), read_latency_ms: 2, num_workers: 0 },
  { ...gpu(8), read_latency_ms: 1, num_workers: 12 },
  { ...gpu(2), read_latency_ms: 1, batch_size: 8, train_limit: 1000, num_workers: 2 },
  { ...gpu(20), read_latency_ms: 0.5, num_workers: 4 },
  { ...gpu(4), read_latency_ms: 4, train_limit: 96, num_workers: 2 },
  { ...gpu(10), read_latency_ms: 1, slow_every: 7, num_workers: 1 },
  { ...CPU, read_latency_ms: 2, num_workers: 3 },
  { ...gpu(4), cpu_work_ms: 1.5, num_workers: 1 },
  { ...gpu(4), cpu_work_ms: 0.5, read_latency_ms: 1.5, num_workers: 2 },
  { ...gpu(4), ...jpegs(192), train_limit: 256, num_workers: 1 },
];

/** Straight from the steps of whole epochs after the first, so that no estimate of ours judges itself. */
function wholeEpochs({ steps }) {
  const later = steps.filter((step) => step.epoch > 0);
  const total = (field) => sum(later.map((step) => step[field]));
  const ms = total("gpu_busy_ms") + total("gpu_starved_ms") + total("gpu_idle_ms");
  return { speed: (1000 * total("samples")) / ms, starved: total("gpu_starved_ms") / ms };
}

const describe = (job) => Object.entries(job).filter(([name]) => !["dry_run", "model", "threads", "encoding"].includes(name));
const label = (job) => `\`${describe(job).map(([name, value]) => `${name}=${value}`).join(" ")}\``;
const percent = (share) => digits(Math.round(1000 * share) / 10);

async function follow(train, job, rounds) {
  const settings = { ...USUAL, ...job };
  // Waiting takes the same time whenever it is measured. Computing does not, and a new page is still compiling its code.
  const computes = Boolean(job.cpu_work_ms || job.encoding);
  let { summary } = await train({ ...settings, seconds: computes ? 5 : 2 });
  if (summary.verdict === "unknown") ({ summary } = await train({ ...settings, steps: summary.needed_steps }));
  if (summary.what_if.length === 0) return { job, withheld: summary.advice[0] };

  const long = async (changes) => {
    const runs = [];
    while (runs.length < (computes ? rounds : 1)) runs.push(wholeEpochs(await train({ ...settings, epochs: 3, min_seconds: computes ? 4 : 1.5, ...changes })));
    return { speed: median(runs.map(({ speed }) => speed)), starved: median(runs.map(({ starved }) => starved)) };
  };
  const measured = new Map();
  for (const num_workers of new Set([...SWEPT_WORKERS, job.num_workers, summary.enough_workers])) {
    measured.set(num_workers, await long({ num_workers }));
  }
  const rows = summary.what_if.filter((row) => measured.has(row.num_workers));
  const errors = rows.map((row) => Math.abs(row.images_per_s / measured.get(row.num_workers).speed - 1));
  const best = Math.max(...[...measured.values()].map(({ speed }) => speed));
  const { starved } = measured.get(job.num_workers);
  // The change that the page's button offers, where it is not of the workers.
  const { setting, value } = summary.suggestion ?? {};
  const [, promised] = /predicted (\d+) images/.exec(summary.advice.find((text) => text.includes(`${setting}=`))) ?? [];
  const other = promised && setting !== "num_workers" && promised / (await long({ [setting]: value })).speed;
  return {
    job,
    other: other ? `\`${setting}=${value}\`: ${digits(other)}` : "",
    errors,
    worstAt: rows[errors.indexOf(Math.max(...errors))].num_workers,
    computes,
    advised: summary.enough_workers,
    shortfall: 1 - measured.get(summary.enough_workers).speed / best,
    verdict: summary.verdict,
    isOpposite: (summary.verdict === "loader-bound" && starved < 0.05) || (summary.verdict === "gpu-bound" && starved >= 0.2),
  };
}

async function advice(train, jobs, rounds) {
  const results = [];
  for (const job of jobs) {
    console.error(`  ${label(job)}`);
    results.push(await follow(train, job, rounds));
  }
  const rows = results.map(({ job, withheld, other, errors, worstAt, computes, advised, shortfall, verdict, isOpposite }) => {
    if (withheld) return [label(job), `**withheld**: ${withheld}`, "", "", "", "", ""];
    const worst = Math.max(...errors);
    return [
      ...[label(job), isOpposite ? `**${verdict}**` : verdict, percent(median(errors))],
      ...[`${percent(worst)} at ${worstAt} workers, ${under(100 * worst, computes ? 15 : 10)}`, advised],
      `${percent(shortfall)}, ${under(100 * shortfall, 5)}`,
      other,
    ];
  });
  const predicted = results.filter(({ withheld }) => !withheld);
  const both = (values) => `median ${percent(median(values))}%, worst ${percent(Math.max(...values))}%`;
  const errorsOf = (computing) => both(predicted.filter(({ computes }) => computes === computing).flatMap(({ errors }) => errors));
  return [
    table(["Job", "Verdict", "Median error, %", "Worst error, %", "Advised workers", "Short of the best, %", "Other advice, predicted over measured"], rows),
    `Errors where loading waits: ${errorsOf(false)}. Where it computes: ${errorsOf(true)}.`,
    `Short of the best: ${both(predicted.map(({ shortfall }) => shortfall))}.`,
  ].join("\n\n");
}

const STUDIES = [
  ["sweep", { ...CPU, read_latency_ms: 20, vary: "num_workers=12,24" }],
  ["sweep", { ...gpu(2), ...USUAL, cpu_work_ms: 0.5, vary: "num_workers=0,1,2,8" }],
  ["sweep", { ...gpu(5), ...USUAL, read_latency_ms: 1, worker_start_ms: 300, vary: "persistent_workers=true,false" }],
  ["tune", { ...gpu(30), num_workers: 0, read_latency_ms: 2, slow_every: 7 }],
  ["tune", { ...gpu(0.5), batch_size: 8, read_latency_ms: 0.2 }],
];

async function studies(bench) {
  const [train, rows] = [bench.native(), []];
  for (const [command, { vary, ...job }] of STUDIES) {
    const settings = { drop_last: false, ...job };
    const study = await train({ ...settings, ...(vary && { vary }) }, [], command);
    const errors = [];
    for (const { config, summary } of study.runs) {
      const { num_workers, prefetch_factor, persistent_workers } = config;
      const long = await train({ ...settings, num_workers, prefetch_factor, persistent_workers, epochs: 3, min_seconds: 5 });
      errors.push(Math.abs(summary.images_per_s / wholeEpochs(long).speed - 1));
    }
    const answer = study.best ? `${study.best.num_workers}; \`train\` advises ${study.runs[0].summary.enough_workers}` : "";
    const worst = 100 * Math.max(...errors);
    rows.push([`\`${command}\` ${label(job)}`, errors.length, percent(median(errors)), digits(worst), under(worst, 8), answer]);
  }
  return table(["Study", "Settings", "Median error, %", "Worst error, %", "Target", "Workers"], rows);
}

export const suites = {
  "advice-native": { title: "Following the advice, on threads", needs: ["cli"], run: (bench) => advice(bench.native(), NATIVE_JOBS, bench.rounds) },
  "advice-web": {
    title: "Following the advice, on Web Workers",
    needs: ["site", "chromium"],
    run: async (bench) => advice(await bench.browser(), BROWSER_JOBS, bench.rounds),
  },
  studies: { title: "Sweep and tune against long runs", needs: ["cli"], run: studies },
};
