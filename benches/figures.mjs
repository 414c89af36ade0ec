// From reports to numbers, and from numbers to Markdown.

export function median(values) {
  if (values.length === 0 || !values.every(Number.isFinite)) throw new Error(`no median of [${values}]`);
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** One figure for each step after the warm-up, which is always at least the first step. */
export const perStep = (report, figure) => report.steps.slice(Math.max(1, report.summary.warmup_steps)).map(figure);

export function meanPerStep(report, figure) {
  const values = perStep(report, figure);
  return sum(values) / values.length;
}

export const medianStepMs = (report) => median(perStep(report, (step) => step.wall_ms));

/** Unlike the median, this counts the stalls that hit only some steps. */
export const meanStepMs = (report) => (1000 * report.config.batch_size) / report.summary.images_per_s;

export const digits = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function spread(values) {
  const range = ` (${digits(Math.min(...values))} to ${digits(Math.max(...values))})`;
  return digits(median(values)) + (values.length > 1 ? range : "");
}

const target = (text, met) => `${text}: ${met ? "met" : "**missed**"}`;
export const atLeast = (value, least) => target(`at least ${least}`, value >= least);
export const under = (value, limit) => target(`under ${limit}`, value < limit);
export const within15Percent = (ratio) => target("within 15%", Math.abs(ratio - 1) <= 0.15);

export function table(heads, rows) {
  return [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
