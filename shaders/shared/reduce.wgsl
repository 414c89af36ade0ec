// The sum of one value from each thread of a workgroup. Every thread must call it, and every thread gets the sum.

var<workgroup> shares: array<vec4f, THREADS>;

fn workgroup_sum(share: vec4f, thread: u32) -> vec4f {
    shares[thread] = share;
    workgroupBarrier();
#if SUBGROUPS
    // Each subgroup adds up all the shares by itself, so neither its size nor which threads it has matters.
    let lanes = subgroupAdd(1u);
    var of_lane = vec4f();
    for (var index = subgroupExclusiveAdd(1u); index < THREADS; index += lanes) {
        of_lane += shares[index];
    }
    workgroupBarrier();
    return subgroupAdd(of_lane);
#else
    // A tree: the upper half joins the lower, until one is left. THREADS is a power of two.
    for (var width = THREADS / 2u; width > 0u; width /= 2u) {
        if thread < width {
            shares[thread] += shares[thread + width];
        }
        workgroupBarrier();
    }
    return workgroupUniformLoad(&shares[0]);
#end
}
