// What must hold of any report. Each comparison is written so that NaN or a missing field fails it.
import assert from "node:assert/strict";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;

export function losses(report, trainer = 0) {
  const values = report.steps.filter((step) => step.trainer === trainer).map((step) => step.loss);
  assert.ok(values.length > 0 && values.every(Number.isFinite), `losses: [${values}]`);
  return values;
}

/** Chance is a loss of 2.30 and an accuracy of 10%. Sixty steps of `tiny` reach about 1.8 and 33%. */
export function assertLearnt(report) {
  const all = losses(report);
  const [first, last] = [mean(all.slice(0, 5)), mean(all.slice(-10))];
  assert.ok(first > 2.15 && last < 2, `the loss went from ${first} to ${last}`);
  assert.ok(report.summary.test_accuracy > 0.25, `test accuracy is ${report.summary.test_accuracy}`);
}

export function assertLossesClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const close = actual.every((loss, step) => Math.abs(loss - expected[step]) <= tolerance * expected[step]);
  assert.ok(close, `[${actual}] is not within ${tolerance} of [${expected}]`);
}

/** The host's parts add up to each step, and the device's to the run within 5%. */
export function assertTimeIsAccountedFor({ steps }) {
  for (const [index, step] of steps.entries()) {
    // wall_ms is made as the sum of the parts, so they are held against the clock instead.
    const untilNextMs = steps[index + 1]?.start_ms - step.start_ms;
    const parts = [step.loader_wait_ms, step.upload_ms, step.submit_ms, step.gpu_wait_ms, step.other_ms];
    const adds = parts.every((ms) => ms >= 0) && (index === steps.length - 1 || Math.abs(sum(parts) - untilNextMs) < 0.01);
    assert.ok(adds && step.gpu_busy_ms > 0, JSON.stringify(step));
  }
  const hostMs = sum(steps.map((step) => step.wall_ms));
  const deviceMs = sum(steps.map((step) => step.gpu_busy_ms + step.gpu_starved_ms + step.gpu_idle_ms));
  assert.ok(Math.abs(deviceMs - hostMs) <= 0.05 * hostMs, `${deviceMs} ms on the device, ${hostMs} on the host`);
}
