// Counts the live and the visible particles of each kind, for profiling.

@group(0) @binding(1) var<storage> motions: array<Motion>;
@group(0) @binding(2) var<storage> boxes: array<u32>;
@group(0) @binding(3) var<storage, read_write> kind_counts: array<array<atomic<u32>, 2>>;
@group(0) @binding(4) var<storage> instances: array<Instance>;

fn add(kind: u32, counts: vec2u) {
    if counts.x > 0u {
        atomicAdd(&kind_counts[kind][0], counts.x);
        atomicAdd(&kind_counts[kind][1], counts.y);
    }
}

// Neighbouring slots are mostly of one kind, so a thread sums a run of them before each atomic add.
@compute @workgroup_size(WORKGROUP_SIZE)
fn count_kinds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let thread = group_index(group) * WORKGROUP_SIZE + local_index;
    var kind = 0u;
    var counts = vec2u();
    for (var slot = thread * COUNT_STRIDE; slot < min((thread + 1u) * COUNT_STRIDE, frame.slots); slot++) {
        let own = motions[slot].tag & 0xffffu;
        if RIBBONS && own == KNOT {
            continue;
        }
        if own != kind {
            add(kind, counts);
            kind = own;
            counts = vec2u();
        }
        var visible = boxes[(frame.guides + slot) * BOX_WORDS] != HIDDEN;
        if MESH_KINDS {
            visible |= instances[frame.colliders + slot].mesh != HIDDEN;
        }
        if RIBBONS {
            for (var knot = slot + 1u; !visible && knot < frame.slots && (motions[knot].tag & 0xffffu) == KNOT; knot++) {
                visible = boxes[(frame.guides + knot) * BOX_WORDS] != HIDDEN;
            }
        }
        counts += vec2u(1u, u32(visible));
    }
    add(kind, counts);
}
