// Finds each mesh's instances in their sorted list, and sizes its draw.

@group(0) @binding(1) var<storage> meshes: array<MeshRow>;
@group(0) @binding(2) var<storage> instance_meshes: array<u32>;
@group(0) @binding(3) var<storage> instance_count: u32;
@group(0) @binding(4) var<storage, read_write> ranges: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> draws: array<DrawIndexedArgs>;

fn first_instance_of(row: u32) -> u32 {
    var first = 0u;
    var end = instance_count;
    while first < end {
        let middle = (first + end) / 2u;
        if instance_meshes[middle] < row {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    return first;
}

@compute @workgroup_size(1)
fn find_ranges(@builtin(workgroup_id) group: vec3u) {
    let mesh = meshes[group.x];
    let range = vec2u(first_instance_of(group.x), first_instance_of(group.x + 1u));
    let count = range.y - range.x;
    ranges[group.x] = range;
    draws[group.x] = DrawIndexedArgs(mesh.indices * min(count, mesh.copies), divide_up(count, mesh.copies), mesh.first_index, 0u, 0u);
}
