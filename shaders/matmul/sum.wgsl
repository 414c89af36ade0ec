// A running sum of products of blocks. Every tile adds through these, in the order of k, so all give the same bits.

#if F16_PRODUCTS
alias Row = vec4<f16>;
alias Block = mat4x4<f16>;
#else
alias Row = vec4f;
alias Block = mat4x4f;
#end

// `fma` leaves a compiler no choice in how to round, and lavapipe would not fuse them by itself.
#if F16_PRODUCTS
fn add_row(sum: Row, a: Row, b: Block) -> Row {
    return fma(Row(a.w), b[3], fma(Row(a.z), b[2], fma(Row(a.y), b[1], fma(Row(a.x), b[0], sum))));
}
#else
fn add_dot(sum: f32, a: Row, b: Row) -> f32 {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

// One value is finished before the next is begun, so that SwiftShader keeps it in a register meanwhile.
fn add_row(sum: Row, a: Row, b: Block) -> Row {
    let columns = transpose(b);
    return Row(
        add_dot(sum.x, a, columns[0]),
        add_dot(sum.y, a, columns[1]),
        add_dot(sum.z, a, columns[2]),
        add_dot(sum.w, a, columns[3]),
    );
}
#end

fn multiply_add(sum: Block, a: Block, b: Block) -> Block {
    return Block(add_row(sum[0], a[0], b), add_row(sum[1], a[1], b), add_row(sum[2], a[2], b), add_row(sum[3], a[3], b));
}

#if F16_PRODUCTS
// Sixteen terms are multiplied and added in f16, and then join the f32 sum.
struct Sum {
    settled: mat4x4f,
    recent: Block,
}

fn start_sum(first: mat4x4f) -> Sum {
    return Sum(first, Block());
}

fn total(sum: Sum) -> mat4x4f {
    return sum.settled + mat4x4f(sum.recent);
}

fn add_product(sum: Sum, a: mat4x4f, b: mat4x4f, k: u32) -> Sum {
    let added = Sum(sum.settled, multiply_add(sum.recent, Block(a), Block(b)));
    if k % 4u == 3u {
        return start_sum(total(added));
    }
    return added;
}
#else
fn start_sum(first: mat4x4f) -> mat4x4f {
    return first;
}

fn total(sum: mat4x4f) -> mat4x4f {
    return sum;
}

fn add_product(sum: mat4x4f, a: mat4x4f, b: mat4x4f, k: u32) -> mat4x4f {
    return multiply_add(sum, a, b);
}
#end
