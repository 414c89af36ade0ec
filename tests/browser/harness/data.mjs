// Data files for tests and benchmarks.
import { createHash } from "node:crypto";

const RECORD_BYTES = 1 + 3 * 32 * 32;

/** A file in CIFAR-10's binary format, whose images are noise that is the same every time. */
export function noiseAsCifar(images) {
  const file = createHash("shake128", { outputLength: images * RECORD_BYTES }).digest();
  for (let image = 0; image < images; image++) file[image * RECORD_BYTES] = image % 10;
  return file;
}
