// The sort for a GPU: a workgroup takes a run, a tile at a time. Each team of lanes ranks a stretch
// of the tile, which is then put in order in workgroup memory, so that equal digits are written
// side by side.

const LANES = SCAN_LANES;
const ROUNDS = TILE / LANES;
const TEAMS = 4u;
const OWN_DIGITS = DIGITS / LANES;

// For each team, its keys of each digit so far; later, where in the tile they start.
var<workgroup> counters: array<atomic<u32>, TEAMS * DIGITS>;
var<workgroup> exchange: array<atomic<u32>, max(TILE, TEAMS * DIGITS)>;
// For each digit, from a position in the ordered tile to one in the buffer.
var<workgroup> shifts: array<u32, DIGITS>;
var<workgroup> shared_span: vec2u;

// A lane's place among the teams.
struct Seat {
    team: u32,
    width: u32,
    member: u32,
}

@compute @workgroup_size(LANES)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let run = unfold(group);
    for (var cell = lane; cell < TEAMS * DIGITS; cell += LANES) {
        atomicStore(&counters[cell], 0u);
    }
    workgroupBarrier();
    let span = span_of(run);
    for (var index = span.x + lane; index < span.y; index += LANES) {
        let key = keys[index];
        if is_kept(key) {
            // Neighbours use different copies, since they often have the same digit.
            atomicAdd(&counters[digit_of(key) * TEAMS + lane % TEAMS], 1u);
        }
    }
    workgroupBarrier();
    for (var digit = lane; digit < DIGITS && run < state.runs; digit += LANES) {
        var found = 0u;
        for (var copy = 0u; copy < TEAMS; copy++) {
            found += atomicLoad(&counters[digit * TEAMS + copy]);
        }
        record(run, digit, found);
    }
}

// Turns the counters into positions in the tile, and returns how many keys it has.
fn lay_out(lane: u32, cursors: ptr<function, array<u32, OWN_DIGITS>>) -> u32 {
    var found = 0u;
    for (var cell = 0u; cell < OWN_DIGITS * TEAMS; cell++) {
        found += atomicLoad(&counters[cell % TEAMS * DIGITS + lane * OWN_DIGITS + cell / TEAMS]);
    }
    let sums = scan(lane, vec2u(found, 0u));
    var position = sums.before.x;
    for (var own = 0u; own < OWN_DIGITS; own++) {
        let digit = lane * OWN_DIGITS + own;
        let shift = (*cursors)[own] - position;
        shifts[digit] = shift;
        for (var team = 0u; team < TEAMS; team++) {
            position += atomicExchange(&counters[team * DIGITS + digit], position);
        }
        (*cursors)[own] = position + shift;
    }
    return sums.total.x;
}

fn scatter_run(run: u32, lane: u32, seat: Seat) {
    var cursors: array<u32, OWN_DIGITS>;
    for (var own = 0u; own < OWN_DIGITS && run < state.runs; own++) {
        cursors[own] = table[(lane * OWN_DIGITS + own) * state.runs + run];
    }
    if lane == 0u {
        shared_span = span_of(run);
    }
    let span = workgroupUniformLoad(&shared_span);
    for (var tile = span.x; tile < span.y; tile += TILE) {
        for (var cell = lane; cell < TEAMS * DIGITS; cell += LANES) {
            atomicStore(&counters[cell], 0u);
            atomicStore(&exchange[cell], 0u);
        }
        let first = tile + seat.team * seat.width * ROUNDS + seat.member;
        var held: array<u32, ROUNDS>;
        for (var turn = 0u; turn < ROUNDS; turn++) {
            held[turn] = keys[min(first + turn * seat.width, span.y - 1u)];
        }
        workgroupBarrier();
        var ranks: array<u32, ROUNDS>;
        for (var turn = 0u; turn < ROUNDS; turn++) {
            let present = first + turn * seat.width < span.y && is_kept(held[turn]);
            ranks[turn] = select(TILE, rank(seat, digit_of(held[turn]), present), present);
        }
        workgroupBarrier();
        let found = lay_out(lane, &cursors);
        workgroupBarrier();

        for (var turn = 0u; turn < ROUNDS; turn++) {
            if ranks[turn] < TILE {
                ranks[turn] += atomicLoad(&counters[seat.team * DIGITS + digit_of(held[turn])]);
                atomicStore(&exchange[ranks[turn]], held[turn]);
            }
        }
        workgroupBarrier();
        // From here on it holds positions in the buffer.
        for (var turn = 0u; turn < ROUNDS; turn++) {
            let key = atomicLoad(&exchange[turn * LANES + lane]);
            held[turn] = turn * LANES + lane + shifts[digit_of(key)];
            if !FORGETS && turn * LANES + lane < found {
                new_keys[held[turn]] = key;
            }
        }
        workgroupBarrier();
        for (var turn = 0u; turn < ROUNDS; turn++) {
            if ranks[turn] < TILE {
                atomicStore(&exchange[ranks[turn]], value_at(first + turn * seat.width));
            }
        }
        workgroupBarrier();
        for (var turn = 0u; turn < ROUNDS; turn++) {
            if turn * LANES + lane < found {
                new_values[held[turn]] = atomicLoad(&exchange[turn * LANES + lane]);
            }
        }
        workgroupBarrier();
    }
}
