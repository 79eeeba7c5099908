//! The radix sort alone, on buffers of your own.

use starshell::wgpu::BufferUsages;
use starshell::wgpu::util::{BufferInitDescriptor, DeviceExt};
use starshell::{Gpu, Keys, Readback, SortBuffers, Sorter};

fn main() -> starshell::Result<()> {
    let gpu = Gpu::open(None)?;
    let buffer = |contents: &[u8]| {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let keys = buffer(bytemuck::cast_slice(&[2.5_f32, -1.0, 9.0, 2.5, 0.0]));
    let values = buffer(bytemuck::cast_slice(&[0_u32, 1, 2, 3, 4]));
    let count = buffer(bytemuck::bytes_of(&5_u32));

    let sorter =
        Sorter::new(&gpu, SortBuffers { keys: &keys, values: &values, count: &count }, Keys::F32)?;
    let order = gpu.submit(|encoder| {
        sorter.sort(encoder);
        let decode = |parts: &[&[u8]]| bytemuck::cast_slice::<u8, u32>(parts[0]).to_vec();
        Readback::of_buffers(&gpu, encoder, &[(&values, 0..values.size())], decode)
    });

    let order = order.wait(&gpu)?;
    println!("{order:?}");
    assert_eq!(order, [1, 4, 0, 3, 2]);
    Ok(())
}
