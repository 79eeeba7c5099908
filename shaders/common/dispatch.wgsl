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
