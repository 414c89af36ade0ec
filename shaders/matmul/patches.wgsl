// The matrix that im2col would build, read straight from the image: a row for each position of a
// sliding window, a column for each value under it. A linear layer is a 1×1 window on a 1×1 image.
//
//   source  [sample][SOURCE_SIDE][SOURCE_SIDE][SOURCE_QUADS], of which TAP_QUADS from FIRST_QUAD are used
//   rows    [sample][SIDE][SIDE]
//   columns [WINDOW][WINDOW][TAP_QUADS]

@group(0) @binding(4) var<storage, read> source: array<Quad>;

// The top left corners of four windows. In the padding they wrap around, so one comparison tests both edges.
struct Windows {
    index: vec4u,
    y: vec4u,
    x: vec4u,
}

// One quad's position within any window.
struct Tap {
    index: u32,
    y: u32,
    x: u32,
}

fn window_count() -> u32 {
    return batch.samples * SIDE * SIDE;
}

fn windows(block: u32) -> Windows {
    let row = min(4u * block + vec4u(0u, 1u, 2u, 3u), vec4u(window_count() - 1u));
    let line = row / SIDE;
    let sample = line / SIDE;
    let y = (line - sample * SIDE) * STRIDE - PAD;
    let x = (row - line * SIDE) * STRIDE - PAD;
    return Windows(((sample * SOURCE_SIDE + y) * SOURCE_SIDE + x) * SOURCE_QUADS + FIRST_QUAD, y, x);
}

fn tap(quad: u32) -> Tap {
    let pixel = quad / TAP_QUADS;
    let y = pixel / WINDOW;
    let x = pixel - y * WINDOW;
    return Tap((y * SOURCE_SIDE + x) * SOURCE_QUADS + quad - pixel * TAP_QUADS, y, x);
}

// [window][channel]
fn patches(corners: Windows, offset: Tap) -> mat4x4f {
#if PADDED
    let inside = max(corners.y + offset.y, corners.x + offset.x) < vec4u(SOURCE_SIDE);
    let index = select(vec4u(), corners.index + offset.index, inside);
    return mat4x4f(
        select(vec4f(), vec4f(source[index.x]), inside.x),
        select(vec4f(), vec4f(source[index.y]), inside.y),
        select(vec4f(), vec4f(source[index.z]), inside.z),
        select(vec4f(), vec4f(source[index.w]), inside.w),
    );
#else
    let index = corners.index + offset.index;
    return mat4x4f(vec4f(source[index.x]), vec4f(source[index.y]), vec4f(source[index.z]), vec4f(source[index.w]));
#end
}
