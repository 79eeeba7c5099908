// The last pass of a step: one thread makes each new particle. The twin of `src/cpu/sim/emit.rs`.
//
// A thread finds its emitter, or its parent, by a binary search of the prefix sums.

// One thread for each birth: those of emitters, then children in the order of their parents.
@compute @workgroup_size(WORKGROUP_SIZE)
fn emit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let number = group_index(group) * WORKGROUP_SIZE + local_index;
    let slot = work.header.counters.survivors + number;
    if slot >= work.header.counters.filled {
        return;
    }
    var row = 0u;
    var origin: Origin;
    // The first of a batch, or of siblings, adds all of them to the counter.
    var counted = 0u;
    // Which of the slots of its particle this is.
    var rank = 0u;
    if !SPAWNS || number < step_.emitted {
        let batch = find_batch(number);
        row = batch.spawner;
        let slots = slots_of(tables.spawners[row].kind);
        rank = (number - batch.first) % slots;
        origin = emitter_origin(tables.spawners[row], batch, (number - batch.first) / slots);
        counted = select(0u, batch.count, number == batch.first);
    } else {
        let child = find_child(number - step_.emitted);
        row = child.spawner_row;
        let slots = slots_of(tables.spawners[row].kind);
        rank = child.index % slots;
        origin = child_origin(tables.spawners[row], child.parent, tables.kinds[kind_row(child.parent)], child.outcome, child.index / slots);
        counted = select(0u, child.siblings, child.index == 0u);
    }
    let spawner = tables.spawners[select(row, 0u, SPAWNERS == 1u)];
    let kind_index = select(spawner.kind, 0u, KINDS == 1u);
    let kind = tables.kinds[kind_index];
    var particle = emit_particle(spawner, origin, rank);
    if RIBBONS && slot - rank + kind.knots >= work.header.counters.filled {
        particle = knot(vec3f(), Fixed(), UNUSED);
    }
    store(slot, particle);
    mark(slot, particle, kind, rank_of(particle) == 0u);
    if counted > 0u {
        add_to_counter(kind_index, BORN, min(counted, work.header.counters.filled - slot) / slots_of(kind_index));
    }
}

// Only on the GPU.

fn children_before(word: u32) -> u32 {
    let own = work.words[word].children_before;
    return own + min(work.blocks[word / SCAN_SIZE].y, ~own);
}

// The word that holds the parent of the step's child `number`.
fn find_word(number: u32) -> u32 {
    var word = 0u;
    var end = divide_up(work.header.counters.previous, 32u);
    while end - word > 1u {
        let middle = (word + end) / 2u;
        if children_before(middle) <= number {
            word = middle;
        } else {
            end = middle;
        }
    }
    return word;
}

struct Child {
    parent: Particle,
    outcome: Outcome,
    spawner_row: u32,
    // Its index among the slots of the children of this parent and spawner in this step, and their number.
    index: u32,
    siblings: u32,
}

// Parents are skipped by their stored child counts. One with `MANY_CHILDREN` is counted again.
fn find_child(number: u32) -> Child {
    let word = find_word(number);
    var child = Child();
    child.index = number - children_before(word);
    for (var parents = work.words[word].parents; parents != 0u; parents &= parents - 1u) {
        var slot = 0u;
        loop {
            slot = word * 32u + firstTrailingBit(parents);
            let child_count = extractBits(atomicLoad(&work.child_counts[slot / 4u]), slot % 4u * 8u, 8u);
            if child.index < child_count || child_count == MANY_CHILDREN || countOneBits(parents) == 1u {
                break;
            }
            child.index -= child_count;
            parents &= parents - 1u;
        }
        child.parent = old_particle(slot);
        let kind = tables.kinds[kind_row(child.parent)];
        child.outcome = outcome_of(child.parent, kind);
        for (child.spawner_row = kind.first_spawner; child.spawner_row < kind.end_spawner; child.spawner_row++) {
            child.siblings = spawn_count(tables.spawners[child.spawner_row], child.parent, kind, child.outcome) * slots_of(tables.spawners[child.spawner_row].kind);
            if child.index < child.siblings {
                return child;
            }
            child.index -= child.siblings;
        }
    }
    return child;
}

fn find_batch(number: u32) -> Batch {
    var batch = 0u;
    var end = step_.batches;
    while end - batch > 1u {
        let middle = (batch + end) / 2u;
        if tables.batches[middle].first <= number {
            batch = middle;
        } else {
            end = middle;
        }
    }
    return tables.batches[batch];
}
