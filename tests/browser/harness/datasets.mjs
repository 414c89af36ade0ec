// One small data set, written in each of the forms that people bring. A form maps file names to contents.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { crc32, deflateRawSync, deflateSync, gzipSync } from "node:zlib";

export const CLASSES = "airplane automobile bird cat deer dog frog horse ship truck".split(" ");

const range = (from, to) => Array.from({ length: to - from }, (_, place) => from + place);
const [TRAIN, TEST] = [range(0, 20), range(20, 30)];
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const littleEndian = (length, number) => range(0, length).map((place) => (number >>> (8 * place)) & 255);
const bigEndian = (number) => littleEndian(4, number).reverse();

/** Image `number`, whose label is its last digit, as [row][column][channel]. */
const stripes = (number) => range(0, 3072).map((place) => (number * 41 + (place % 96) * 2 + Math.floor(place / 96) * 3) % 256);
const planar = (number) => [0, 1, 2].flatMap((channel) => stripes(number).filter((_, place) => place % 3 === channel));

export function png(pixels, side = 32) {
  const chunk = (type, data) => bytes(bigEndian(data.length), type, data, bigEndian(crc32(bytes(type, data))));
  const rows = range(0, side).map((row) => bytes([0], pixels.slice(row * side * 3, (row + 1) * side * 3)));
  const header = bytes(bigEndian(side), bigEndian(side), [8, 2, 0, 0, 0]);
  return bytes("\x89PNG\r\n\x1a\n", chunk("IHDR", header), chunk("IDAT", deflateSync(bytes(...rows))), chunk("IEND", ""));
}

/** Noise, which does not compress, so the file is as large as a small photo. */
export function photo(seed, side = 200) {
  const noise = createHash("shake128", { outputLength: side * side * 3 }).update(String(seed));
  return png(noise.digest(), side);
}

function pickle(numbers) {
  return bytes(
    "\x80\x02}(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85U\x01b\x87R(K\x01K",
    [numbers.length],
    "M\0\x0c\x86cnumpy\ndtype\nU\x02u1K\0K\x01\x87R\x89T",
    littleEndian(4, numbers.length * 3072),
    numbers.flatMap(planar),
    "tbU\x06labels](",
    ...numbers.map((number) => bytes("K", [number % 10])),
    "eu.",
  );
}

export function tarGz(files) {
  const members = Object.entries(files).flatMap(([name, content]) => {
    const header = Buffer.alloc(512);
    header.write(name);
    header.write(content.length.toString(8).padStart(11, "0"), 124);
    header.write("        0", 148);
    header.write("ustar\x0000", 257);
    header.write(`${header.reduce((sum, byte) => sum + byte).toString(8).padStart(6, "0")}\0`, 148);
    return [header, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(bytes(...members, Buffer.alloc(1024)));
}

export function zip(files) {
  const [members, directory] = [[], []];
  for (const [name, content] of Object.entries(files)) {
    const [packed, offset] = [deflateRawSync(content), bytes(...members).length];
    const sizes = [crc32(content), packed.length, content.length].flatMap((number) => littleEndian(4, number));
    const fields = bytes([20, 0, 0, 0, 8, 0, 0, 0, 33, 0], sizes, littleEndian(4, name.length));
    members.push(bytes("PK\x03\x04", fields, name, packed));
    directory.push(bytes("PK\x01\x02\x14\0", fields, Buffer.alloc(10), littleEndian(4, offset), name));
  }
  const [body, table, count] = [bytes(...members), bytes(...directory), littleEndian(2, members.length)];
  const end = bytes("PK\x05\x06\0\0\0\0", count, count, littleEndian(4, table.length), littleEndian(4, body.length), [0, 0]);
  return bytes(body, table, end);
}

const binary = (numbers) => bytes(...numbers.map((number) => [number % 10, ...planar(number)]));
const pictures = (split, numbers) => numbers.map((n) => [`${split}/${CLASSES[n % 10]}/${n}.png`, png(stripes(n))]);
const parquet = (split) => readFileSync(new URL(`../../goldens/stripes-${split}.parquet`, import.meta.url));

export const BINARY = { "data_batch_1.bin": binary(TRAIN), "test_batch.bin": binary(TEST) };
export const PYTHON = { data_batch_1: pickle(TRAIN), test_batch: pickle(TEST) };
export const PARQUET = { "train.parquet": parquet("train"), "test.parquet": parquet("test") };
export const FOLDERS = Object.fromEntries([...pictures("train", TRAIN), ...pictures("test", TEST)]);

/** What a lecturer puts beside the site: the files and their checksums, for `serve`. */
export function hosted(folder, files) {
  const line = ([name, content]) => `${createHash("sha256").update(content).digest("hex")}  ${name}\n`;
  const all = { ...files, SHA256SUMS: Object.entries(files).map(line).join("") };
  return Object.fromEntries(Object.entries(all).map(([name, content]) => [`${folder}/${name}`, content]));
}

/** Writes a folder called `name` that lasts as long as the test. A null content makes an empty folder. */
export async function onDisk(test, name, files) {
  const parent = await mkdtemp(join(tmpdir(), "loaderlab-"));
  test.after(() => rm(parent, { recursive: true }));
  for (const [file, content] of Object.entries(files)) {
    const path = join(parent, name, file);
    await mkdir(content === null ? path : dirname(path), { recursive: true });
    if (content !== null) await writeFile(path, content);
  }
  return join(parent, name);
}
