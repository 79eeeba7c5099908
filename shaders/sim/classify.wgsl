// The first pass of a step: which particles die, and how many children each spawns. The twin of
// `src/cpu/sim/classify.rs`.
//
// The last step marked the few particles that may die or spawn, and only those are read. Prefix sums
// then give each survivor and each child its slot, in an order that does not depend on how threads
// are scheduled.

@group(0) @binding(9) var<storage, read_write> dispatches: StepDispatches;
@group(0) @binding(10) var<storage, read_write> records: array<Record>;

fn report(particle: Particle, kind: Kind, outcome: Outcome, slot: u32) {
    let movement = move_particle(particle, kind, outcome.steps, false);
    let reported = select(0u, kind.flags, (movement.state & SUNK) != SUNK && !is_preview());
    var owner = 0u;
    if HANDLES && is_handled(kind) {
        owner = firing_of(particle.id).handle;
    }
    var record = Record(movement.contact.position, kind_row(particle), movement.contact.velocity, particle.id, COLLISION, step_.now, slot, owner);
    append_event(record, outcome.hit && (reported & COLLISION) != 0u);
    record = Record(movement.position, record.kind, movement.velocity, record.id, BURST, step_.now, slot, owner);
    append_event(record, outcome.spawns_on_death && (reported & BURST) != 0u);
}

// A thread takes `CLASSIFY_SPAN` particles: one on a GPU, and a word of 32 on a software driver, which
// would otherwise do the work of an unmarked particle too.
@compute @workgroup_size(WORKGROUP_SIZE)
fn classify(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let first = (group_index(group) * WORKGROUP_SIZE + local_index) * CLASSIFY_SPAN;
    if first >= work.header.counters.slots {
        return;
    }
    let word = first / 32u;
    let all_present = 0xffffffffu >> (32u - min(work.header.counters.slots - word * 32u, 32u));
    var marks = select(atomicLoad(&work.marks[word]), all_present, step_.sweeps != 0u);
    marks &= (0xffffffffu >> (32u - CLASSIFY_SPAN)) << (first % 32u);
    if marks == 0u {
        return;
    }
    var dead = 0u;
    var parents = 0u;
    var children = 0u;
    while marks != 0u {
        let bit = firstTrailingBit(marks);
        let slot = word * 32u + bit;
        let particle = old_particle(slot);
        let kind = tables.kinds[kind_row(particle)];
        let outcome = outcome_of(particle, kind);
        dead |= u32(outcome.dies) << bit;
        if RIBBONS {
            end_knots(slot + 1u, select(0u, kind.knots, outcome.dies && !is_knot(particle)));
        }
        if REPORTS && (kind.flags & (BURST | COLLISION)) != 0u && (outcome.hit || outcome.spawns_on_death) {
            report(particle, kind, outcome, slot);
        }
        if SPAWNS {
            let own = count_children(particle, kind, outcome, slot);
            children += min(own, ~children);
            parents |= u32(own > 0u) << bit;
        }
        marks &= marks - 1u;
        if CLASSIFY_SPAN == 1u || marks == 0u {
            break;
        }
    }
    if dead != 0u {
        atomicOr(&work.tallies[word].dead, dead);
    }
    if SPAWNS && parents != 0u {
        atomicOr(&work.tallies[word].parents, parents);
        // The sum saturates: an add that overflows is followed by this, and so is any add after that.
        if atomicAdd(&work.tallies[word].children, children) > ~children {
            atomicMax(&work.tallies[word].children, 0xffffffffu);
        }
    }
}

// Only on the GPU.

fn append_event(record: Record, wanted: bool) {
    if wanted {
        let index = atomicAdd(&work.header.events, 1u);
        if index < MAX_EVENTS {
            records[index] = record;
        }
    }
}

// Counts the slots of the children of `particle`, and keeps the count for `emit`.
fn count_children(particle: Particle, kind: Kind, outcome: Outcome, slot: u32) -> u32 {
    var own = 0u;
    for (var spawner = kind.first_spawner; spawner < kind.end_spawner; spawner++) {
        let count = spawn_count(tables.spawners[spawner], particle, kind, outcome);
        if count > 0u {
            add_to_counter(tables.spawners[spawner].kind, REQUESTED, count);
            own += min(count * slots_of(tables.spawners[spawner].kind), ~own);
        }
    }
    if own > 0u {
        atomicAnd(&work.child_counts[slot / 4u], ~(255u << (slot % 4u * 8u)));
        atomicOr(&work.child_counts[slot / 4u], min(own, MANY_CHILDREN) << (slot % 4u * 8u));
    }
    return own;
}

// One thread for each word of 32 particles: sums the tallies of a block of words, and clears them.
@compute @workgroup_size(SCAN_SIZE)
fn scan_words(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let block = group_index(group);
    let word = block * SCAN_SIZE + local_index;
    let present = min(work.header.counters.slots - min(word * 32u, work.header.counters.slots), 32u);
    var dead = 0u;
    var parents = 0u;
    var children = 0u;
    if present > 0u {
        dead = atomicExchange(&work.tallies[word].dead, 0u);
        if SPAWNS {
            parents = atomicExchange(&work.tallies[word].parents, 0u);
            children = atomicExchange(&work.tallies[word].children, 0u);
        }
        if !is_preview() {
            atomicStore(&work.marks[word], 0u);
        }
    }
    let sums = scan(local_index, vec2u(present - countOneBits(dead), children));
    if present > 0u {
        work.words[word] = Word(vec2u(dead, sums.before.x), parents, sums.before.y);
        if local_index == 0u {
            work.blocks[block] = sums.total;
        }
    }
}

// One workgroup: sums the blocks, decides how many births fit, and sizes the dispatches.
@compute @workgroup_size(SCAN_SIZE)
fn scan_blocks(@builtin(local_invocation_index) local_index: u32) {
    var counters = work.header.counters;
    let share = share_of(local_index, divide_up(counters.slots, 32u * SCAN_SIZE) * step_.compacts);
    var sum = vec2u();
    for (var block = share.x; block < share.y; block++) {
        sum = saturating_sum(sum, work.blocks[block]);
    }
    let sums = scan(local_index, sum);
    sum = sums.before;
    for (var block = share.x; block < share.y; block++) {
        let own = work.blocks[block];
        work.blocks[block] = sum;
        sum = saturating_sum(sum, own);
    }
    storageBarrier();
    if local_index == 0u {
        counters.previous = counters.slots;
        counters.survivors = select(sums.total.x, counters.slots, step_.compacts == 0u);
        let wanted = step_.emitted + min(sums.total.y, CAPACITY);
        let births = min(wanted, CAPACITY - counters.survivors);
        counters.filled = counters.survivors + births;
        if !is_preview() {
            counters.slots = counters.filled;
            counters.lost_removed = select(atomicLoad(&work.header.lost), counters.lost_removed, step_.compacts == 0u);
            if step_.length > 0.0 {
                atomicStore(&work.header.expired, 0u);
            }
        }
        work.header.counters = counters;
        dispatches.classify = dispatch_for(counters.slots, CLASSIFY_SPAN * WORKGROUP_SIZE);
        dispatches.scan_words = dispatch_for(counters.slots, 32u * SCAN_SIZE);
        dispatches.advance = dispatch_for(counters.previous, WORKGROUP_SIZE);
        dispatches.emit = dispatch_for(births, WORKGROUP_SIZE);
    }
}
