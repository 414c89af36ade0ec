// `classic` in TensorFlow.js, through its layers API and in its own channels-last layout.
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-webgpu";

/** Returns a function that uploads the batch, trains on it, waits for the update and gives the loss. */
export async function createTrainer(backend, { size, images, targets }) {
  const ready = await tf.setBackend(backend);
  if (!ready) throw new Error(`TensorFlow.js has no ${backend} back end here`);
  const model = tf.sequential();
  model.add(tf.layers.inputLayer({ inputShape: [32, 32, 3] }));
  for (const filters of [16, 32]) {
    model.add(tf.layers.conv2d({ filters, kernelSize: 3, padding: "same", activation: "relu" }));
  }
  model.add(tf.layers.flatten());
  model.add(tf.layers.dense({ units: 256, activation: "relu" }));
  const head = tf.layers.dense({ units: 10 });
  model.add(head);
  const optimizer = tf.train.adam(1e-3);
  const crossEntropy = () => {
    const logits = model.apply(tf.tensor4d(images, [size, 32, 32, 3]));
    return tf.losses.softmaxCrossEntropy(tf.tensor2d(targets, [size, 10]), logits);
  };
  return async () => {
    const loss = tf.tidy(() => optimizer.minimize(crossEntropy, true));
    // The last bias is updated last, so once it can be read the step is over.
    const [[value]] = await Promise.all([loss.data(), head.getWeights()[1].data()]);
    loss.dispose();
    return value;
  };
}
