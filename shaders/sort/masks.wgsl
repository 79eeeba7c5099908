// Ranking without subgroups: each of a team's 32 lanes sets its bit in a mask for its digit.

// The keys of `digit` that the team has had before this lane's.
fn rank(seat: Seat, digit: u32, present: bool) -> u32 {
    let cell = seat.team * DIGITS + digit;
    let bit = u32(present) << seat.member;
    atomicXor(&exchange[cell], bit);
    workgroupBarrier();
    let peers = atomicLoad(&exchange[cell]);
    let earlier = atomicLoad(&counters[cell]);
    workgroupBarrier();
    // Taking its own bit out again commutes with the next round, which saves a barrier.
    atomicXor(&exchange[cell], bit);
    let below = countOneBits(peers & (bit - 1u));
    if present && below == 0u {
        atomicStore(&counters[cell], earlier + countOneBits(peers));
    }
    return earlier + below;
}

@compute @workgroup_size(LANES)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    scatter_run(unfold(group), lane, Seat(lane / 32u, 32u, lane % 32u));
}
