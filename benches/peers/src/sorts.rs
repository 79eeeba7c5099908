//! Our sort against lampshade's, on the same 32-bit keys. Both results are checked.

use lampshade::{KeyValueSoaSorter, KeyValueSorter};
use starshell::wgpu::util::{BufferInitDescriptor, DeviceExt};
use starshell::wgpu::{Buffer, BufferUsages as Use, CommandEncoder};
use starshell::{Gpu, Keys, Readback, SortBuffers, Sorter, exact};

use crate::{Result, medians, milliseconds};

fn buffer(gpu: &Gpu, words: &[u32]) -> Buffer {
    let usage = Use::STORAGE | Use::COPY_SRC | Use::COPY_DST;
    gpu.device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(words),
        usage,
    })
}

fn read(gpu: &Gpu, buffer: &Buffer) -> Result<Vec<u32>> {
    let decode = |parts: &[&[u8]]| bytemuck::cast_slice(parts[0]).to_vec();
    Ok(gpu
        .submit(|encoder| Readback::of_buffers(gpu, encoder, &[(buffer, 0..buffer.size())], decode))
        .wait(gpu)?)
}

/// With `depths`, the keys are the bits of depths and ours gives only their order.
pub fn against_lampshade(gpu: &Gpu, depths: bool, count: u32) -> Result<[f64; 2]> {
    let depth = |index: u32| (10.0 + 990.0 * exact::random(index, 0)).to_bits();
    let words: Vec<u32> =
        (0..count).map(|index| if depths { depth(index) } else { exact::hash(index) }).collect();
    let mut order: Vec<u32> = (0..count).collect();
    let fresh = [buffer(gpu, &words), buffer(gpu, &order)];
    let [keys, values] = [buffer(gpu, &words), buffer(gpu, &order)];
    let pairs: Vec<u32> =
        words.iter().zip(&order).flat_map(|(&key, &value)| [key, value]).collect();
    let [pairs, sorted_pairs] = [buffer(gpu, &pairs), buffer(gpu, &pairs)];
    order.sort_by_key(|&index| words[index as usize]);

    let buffers = SortBuffers { keys: &keys, values: &values, count: &buffer(gpu, &[count]) };
    let ours = if depths {
        Sorter::of_indices(gpu, buffers)?
    } else {
        Sorter::new(gpu, buffers, Keys::U32)?
    };
    // lampshade has two layouts, and is given whichever is faster here.
    let mut apart = KeyValueSoaSorter::new(&gpu.device, &gpu.queue);
    apart.prepare_sort(&keys, &values, count)?;
    let mut together =
        KeyValueSorter::new_for_adapter(&gpu.device, &gpu.queue, &gpu.device.adapter_info());
    let mut time = |side: usize| {
        gpu.submit(|encoder| {
            fresh
                .iter()
                .zip([&keys, &values])
                .for_each(|(from, to)| encoder.copy_buffer_to_buffer(from, 0, to, 0, None))
        });
        gpu.wait()?;
        let record = |encoder: &mut CommandEncoder| match side {
            0 => Ok(ours.sort(encoder)),
            1 => apart.record_sort(encoder, &keys, &values, count),
            _ => together.record_sort(encoder, &pairs, &sorted_pairs, count),
        };
        milliseconds(|| Ok(gpu.submit(record).map(|()| gpu.wait())??))
    };
    for side in 0..3 {
        time(side)?;
        let found = if side < 2 {
            read(gpu, &values)?
        } else {
            read(gpu, &sorted_pairs)?.into_iter().skip(1).step_by(2).collect()
        };
        if found != order {
            return Err(format!("side {side} did not give the stable order").into());
        }
    }
    let faster = if time(1)? < time(2)? { 1 } else { 2 };
    medians(|side| time(side * faster))
}
