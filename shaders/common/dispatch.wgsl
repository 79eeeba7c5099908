// Dispatches that are folded into rows of `FOLD` groups, since one dimension has a limit.

struct Groups {
    x: u32,
    y: u32,
    z: u32,
}

fn divide_up(items: u32, size: u32) -> u32 {
    return (items + size - 1u) / size;
}

fn groups_for(items: u32, size: u32) -> Groups {
    let groups = divide_up(items, size);
    return Groups(min(groups, FOLD), divide_up(groups, FOLD), 1u);
}

fn unfold(group: vec3u) -> u32 {
    return group.y * FOLD + group.x;
}

// The same by columns of the dispatch `groups`, for work that is uneven. A software driver gives
// each core a stretch of rows, which then holds a share of every part of the work.
fn deal(group: vec3u, groups: Groups) -> u32 {
    return group.x * groups.y + group.y;
}
