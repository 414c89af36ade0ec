// output = cutout(normalise(jitter(rotate(flip(crop(image)))))), as `Draw::apply` does in the loader.
// One workgroup makes one image.
//
//   pixels  [IMAGES][32][32][3] bytes: the images numbered from FIRST_IMAGE
//   indices [sample], the image that each sample is made from
//   draws   [sample]
//   output  [sample][32][32]

#include shared/reduce
#include shared/store

struct Draw {
    crop_x: i32,
    crop_y: i32,
    reflect: u32,
    flip: u32,
    cos: f32,
    sin: f32,
    brightness: f32,
    contrast: f32,
    saturation: f32,
    cutout_x: i32,
    cutout_y: i32,
    cutout_side: i32,
}

@group(0) @binding(4) var<storage, read> pixels: array<u32>;
@group(0) @binding(5) var<storage, read> indices: array<u32>;
@group(0) @binding(6) var<storage, read> draws: array<Draw>;

const SIDE = 32;
const PIXELS = 1024u;

fn inside(at: vec2i, side: i32) -> bool {
    return all(at >= vec2i()) && all(at < vec2i(side));
}

fn position(pixel: u32) -> vec2i {
    return vec2i(i32(pixel) % SIDE, i32(pixel) / SIDE);
}

fn byte(index: u32) -> f32 {
    return f32((pixels[index / 4u] >> (index % 4u * 8u)) & 255u);
}

// What falls outside the image is black, or its mirror image.
fn cropped(image: u32, draw: Draw, at: vec2i) -> vec3f {
    let shifted = vec2i(select(at.x, SIDE - 1 - at.x, draw.flip != 0u) + draw.crop_x, at.y + draw.crop_y);
    let original = select(shifted, SIDE - 1 - abs(SIDE - 1 - abs(shifted)), draw.reflect != 0u);
    if !(inside(at, SIDE) && inside(original, SIDE)) {
        return vec3f();
    }
    let index = 3u * (image * PIXELS + u32(original.y * SIDE + original.x));
    return vec3f(byte(index), byte(index + 1u), byte(index + 2u));
}

// Bilinear, about the centre. With no rotation the first corner has all the weight.
fn rotated(image: u32, draw: Draw, at: vec2i) -> vec3f {
    let centre = f32(SIDE - 1) / 2.0;
    let arm = vec2f(at) - centre;
    let source = vec2f(draw.cos * arm.x - draw.sin * arm.y, draw.sin * arm.x + draw.cos * arm.y) + centre;
    var colour = vec3f();
    for (var corner = 0; corner < select(4, 1, draw.sin == 0.0); corner++) {
        let near = floor(source) + vec2f(f32(corner & 1), f32(corner >> 1u));
        let weight = 1.0 - abs(source - near);
        colour += weight.x * weight.y * cropped(image, draw, vec2i(near));
    }
    return colour;
}

fn blend(colour: vec3f, reference: f32, factor: f32) -> vec3f {
    return clamp(factor * colour + (1.0 - factor) * reference, vec3f(), vec3f(255.0));
}

fn grey(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2989, 0.587, 0.114));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let sample = group.x;
    if sample >= batch.samples {
        return;
    }
    // The data set may span several buffers, and the dispatch for another of them has this sample.
    let image = indices[batch.first_sample + sample] - FIRST_IMAGE;
    if image >= IMAGES {
        return;
    }
    let draw = draws[batch.first_sample + sample];

    var colours: array<vec3f, PIXELS / THREADS>;
    var grey_sum = 0.0;
    for (var i = 0u; i < PIXELS / THREADS; i++) {
        let colour = blend(rotated(image, draw, position(i * THREADS + thread)), 0.0, draw.brightness);
        colours[i] = colour;
        grey_sum += grey(colour);
    }
    let mean_grey = workgroup_sum(vec4f(grey_sum), thread).x / f32(PIXELS);

    for (var i = 0u; i < PIXELS / THREADS; i++) {
        let pixel = i * THREADS + thread;
        let contrasted = blend(colours[i], mean_grey, draw.contrast);
        let normalised = blend(contrasted, grey(contrasted), draw.saturation) * (2.0 / 255.0) - 1.0;
        let erased = inside(position(pixel) - vec2i(draw.cutout_x, draw.cutout_y), draw.cutout_side);
        store(sample * PIXELS + pixel, vec4f(select(normalised, vec3f(), erased), 0.0));
    }
}
