// `classic` in jax-js, with the whole step under `jit`. Its arrays are moved when used, and `.ref` lends one.
import { blockUntilReady, defaultDevice, init, jit, lax, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";

const [LR, BETA_1, BETA_2, EPSILON] = [1e-3, 0.9, 0.999, 1e-8];
const FEATURES = 32 * 32 * 32;

function layer(fanIn, weightShape, biasShape) {
  return [weightShape, biasShape].map((shape) => {
    const values = new Float32Array(shape.reduce((count, side) => count * side));
    return np.array(values.map(() => (Math.random() * 2 - 1) * fanIn ** -0.5), { shape });
  });
}

const conv = (inputs, outputs) => layer(inputs * 9, [outputs, inputs, 3, 3], [outputs, 1, 1]);
const linear = (inputs, outputs) => layer(inputs, [inputs, outputs], [outputs]);

function crossEntropy([w1, b1, w2, b2, w3, b3, w4, b4], images, targets) {
  const [size] = images.shape;
  const first = nn.relu(lax.conv(images, w1, [1, 1], "SAME").add(b1));
  const second = nn.relu(lax.conv(first, w2, [1, 1], "SAME").add(b2));
  const hidden = nn.relu(np.dot(second.reshape([size, FEATURES]), w3).add(b3));
  return nn.logSoftmax(np.dot(hidden, w4).add(b4)).mul(targets).sum().mul(-1 / size);
}

/** The bias corrections come in as arrays, or `jit` would compile each step anew. */
const adamStep = jit(({ weights, means, squares }, stepSize, squareScale, images, targets) => {
  const [loss, gradients] = valueAndGrad(crossEntropy)(tree.ref(weights), images, targets);
  const next = { weights: [], means: [], squares: [] };
  gradients.forEach((gradient, i) => {
    const mean = means[i].mul(BETA_1).add(gradient.ref.mul(1 - BETA_1));
    const square = squares[i].mul(BETA_2).add(np.square(gradient).mul(1 - BETA_2));
    const scale = np.sqrt(square.ref.mul(squareScale.ref)).add(EPSILON);
    next.weights.push(weights[i].sub(mean.ref.mul(stepSize.ref).div(scale)));
    next.means.push(mean);
    next.squares.push(square);
  });
  tree.dispose([stepSize, squareScale]);
  return [loss, next];
});

/** Returns a function that uploads the batch, trains on it, waits for the update and gives the loss. */
export async function createTrainer(backend, { size, images, targets }) {
  const available = await init(backend);
  if (!available.includes(backend)) throw new Error(`jax-js has no ${backend} back end here`);
  defaultDevice(backend);
  const weights = [conv(3, 16), conv(16, 32), linear(FEATURES, 256), linear(256, 10)].flat();
  const zeros = () => weights.map(({ shape }) => np.zeros(shape));
  let state = { weights, means: zeros(), squares: zeros() };
  let steps = 0;
  return async () => {
    steps += 1;
    const corrections = [LR / (1 - BETA_1 ** steps), 1 / (1 - BETA_2 ** steps)].map((value) => np.array(value));
    const batch = [np.array(images, { shape: [size, 3, 32, 32] }), np.array(targets, { shape: [size, 10] })];
    const [loss, next] = adamStep(state, ...corrections, ...batch);
    state = await blockUntilReady(next);
    return (await loss.data())[0];
  };
}
