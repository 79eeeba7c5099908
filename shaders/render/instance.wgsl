// From a particle to an instance of its mesh. The twin of `src/cpu/render/instance.rs`.

@group(0) @binding(10) var<storage, read_write> instances: array<Instance>;
// A stable sort of these groups the instances by mesh.
@group(0) @binding(11) var<storage, read_write> instance_meshes: array<u32>;
@group(0) @binding(12) var<storage, read_write> instance_order: array<u32>;
@group(0) @binding(13) var<storage, read_write> instance_count: u32;

fn is_in_view(center: vec3f, radius: f32) -> bool {
    let seen = homogeneous(center);
    let reach = 0.5 * frame.size * (seen.z + radius * length3(frame.w_row.xyz)) + 1.5 * radius * frame.scale;
    let in_front = seen.w + radius * length3(frame.depth_row.xyz) > 0.0;
    return in_front && all(abs(seen.xy - 0.5 * frame.size * seen.z) <= reach);
}

fn instance_of(particle: Particle) -> Instance {
    var instance = Instance();
    instance.mesh = HIDDEN;
    let look = tables.looks[kind_row(particle)];
    if look.mesh == NONE {
        return instance;
    }
    let seen = appearance(look, particle);
    let height = height_share(look, particle.id);
    let radius = look.mesh_radius * seen.size * max(height, 1.0);
    if seen.alive && seen.opacity * seen.color.w > 0.0 && radius > 1e-12 && is_in_view(seen.position, radius) {
        let scale = seen.size * vec3f(1.0, height, height);
        instance = Instance(seen.position, look.mesh, orientation_of(look, particle, seen), scale, 0u, seen.color * reciprocal(seen.color.w));
    }
    return instance;
}

// Only on the GPU.

@compute @workgroup_size(WORKGROUP_SIZE)
fn place_instances(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let slot = group_index(group) * WORKGROUP_SIZE + local_index;
    if slot == 0u {
        instance_count = frame.colliders + frame.slots;
    }
    if slot >= frame.slots {
        return;
    }
    let instance = instance_of(particle_at(slot));
    let index = frame.colliders + slot;
    if instance.mesh == HIDDEN {
        instances[index].mesh = HIDDEN;
    } else {
        instances[index] = instance;
    }
    instance_meshes[index] = instance.mesh;
    instance_order[index] = index;
}
