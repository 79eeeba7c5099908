// A prefix sum of pairs over a workgroup of `SCAN_LANES`. Sums saturate.

var<workgroup> scan_sums: array<vec2u, SCAN_LANES>;

struct Scan {
    before: vec2u,
    total: vec2u,
}

fn saturating_sum(a: vec2u, b: vec2u) -> vec2u {
    return a + min(b, ~a);
}

// Every lane must call this, with a barrier between two calls.
fn scan(lane: u32, value: vec2u) -> Scan {
    var sum = value;
    scan_sums[lane] = sum;
    for (var reach = 1u; reach < SCAN_LANES; reach *= 2u) {
        workgroupBarrier();
        if lane >= reach {
            sum = saturating_sum(sum, scan_sums[lane - reach]);
        }
        workgroupBarrier();
        scan_sums[lane] = sum;
    }
    workgroupBarrier();
    return Scan(select(vec2u(), scan_sums[max(lane, 1u) - 1u], lane > 0u), scan_sums[SCAN_LANES - 1u]);
}

// The part of a list of `items` that `lane` sums by itself: its start and its end.
fn share_of(lane: u32, items: u32) -> vec2u {
    return min(vec2u(lane, lane + 1u) * divide_up(items, SCAN_LANES), vec2u(items));
}
