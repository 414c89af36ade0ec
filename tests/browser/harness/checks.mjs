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

/** The host's parts fill the time that passed within 2%, and the device's come to the host's within 5%. */
export function assertTimeIsAccountedFor({ steps }) {
  let [partsMs, passedMs] = [0, 0];
  for (const [index, step] of steps.entries()) {
    const next = steps[index + 1];
    const parts = [step.loader_wait_ms, step.upload_ms, step.submit_ms, step.gpu_wait_ms];
    assert.ok([...parts, step.other_ms].every((ms) => ms >= 0) && step.gpu_busy_ms > 0, JSON.stringify(step));
    // wall_ms is made as the sum of the parts, so they are held against the clock instead.
    // A step's other_ms passes before it asks for its batch, and the time between epochs is in no step.
    if (next?.epoch === step.epoch) {
      partsMs += sum(parts) + next.other_ms;
      passedMs += next.start_ms - step.start_ms;
    }
  }
  assert.ok(passedMs > 0 && Math.abs(partsMs - passedMs) <= 0.02 * passedMs, `${partsMs} ms in parts, ${passedMs} by the clock`);
  const hostMs = sum(steps.map((step) => step.wall_ms));
  const deviceMs = sum(steps.map((step) => step.gpu_busy_ms + step.gpu_starved_ms + step.gpu_idle_ms));
  assert.ok(Math.abs(deviceMs - hostMs) <= 0.05 * hostMs, `${deviceMs} ms on the device, ${hostMs} on the host`);
}
