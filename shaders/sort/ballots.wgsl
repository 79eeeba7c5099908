// Ranking with subgroup operations: eight ballots find the lanes that hold the same digit.

var<workgroup> shared_suits: u32;

// How many keys with `digit` come before this lane's in its subgroup's part of the tile.
fn rank_by_ballots(lane: Lane, digit: u32, present: bool) -> u32 {
    var peers = subgroupBallot(present).xy;
    for (var bit = 0u; bit < 8u; bit++) {
        let has = (digit & (1u << bit)) != 0u;
        peers &= subgroupBallot(has).xy ^ vec2u(select(0xffffffffu, 0u, has));
    }
    peers.y = select(0u, peers.y, WIDEST > 32u);
    let lower = (1u << (lane.index % 32u)) - 1u;
    let below = countOneBits(peers & select(vec2u(lower, 0u), vec2u(0xffffffffu, lower), lane.index >= 32u));
    var earlier = 0u;
    if present && below.x + below.y == 0u {
        earlier = atomicAdd(&counters[lane.subgroup * DIGITS + digit], countOneBits(peers.x) + countOneBits(peers.y));
    }
    let leader = select(32u + firstTrailingBit(peers.y), firstTrailingBit(peers.x), peers.x != 0u);
    return subgroupShuffle(earlier, select(0u, leader, present)) + below.x + below.y;
}

fn rank(lane: Lane, digit: u32, present: bool, ballots: bool) -> u32 {
    if FALLS_BACK && !ballots {
        return rank_by_masks(lane, digit, present);
    }
    return rank_by_ballots(lane, digit, present);
}

// Where the driver chooses the width for each kernel, one that does not suit falls back to masks.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_invocation_id) index: u32,
) {
    var suits = true;
    if FALLS_BACK {
        // All threads agree, but a browser's compiler needs this to know it.
        if local_index == 0u {
            shared_suits = u32(width <= WIDEST && subgroups <= SUBGROUPS && subgroups * width == WORKGROUP_SIZE);
        }
        suits = workgroupUniformLoad(&shared_suits) != 0u;
    }
    var lane = Lane(subgroup, width, index);
    if FALLS_BACK && !suits {
        lane = lane_for_masks(local_index);
    }
    scatter_run(group_index(group), local_index, lane, suits);
}
