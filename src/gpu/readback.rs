//! Results that come back from the GPU without anything waiting for them.

use std::ops::Range;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use super::Gpu;
use crate::{Error, Result};

type Decode<T> = Box<dyn Fn(&[&[u8]]) -> T + Send>;

/// A value that is on its way back from the GPU, once the encoder that asked for it is submitted.
pub struct Readback<T> {
    buffers: Vec<wgpu::Buffer>,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
    waiting: usize,
    decode: Decode<T>,
}

impl<T> std::fmt::Debug for Readback<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Readback").field("waiting", &self.waiting).finish_non_exhaustive()
    }
}

fn staging(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl Gpu {
    /// Ends when all that was submitted is done, without blocking. A browser sees to that, and
    /// elsewhere the host must keep polling the device.
    pub async fn finished(&self) -> Result<()> {
        let state = Arc::new(Mutex::new((false, Waker::noop().clone())));
        let shared = state.clone();
        self.queue.on_submitted_work_done(move || {
            let mut state = shared.lock().unwrap_or_else(PoisonError::into_inner);
            state.0 = true;
            let waker = state.1.clone();
            drop(state);
            waker.wake();
        });
        std::future::poll_fn(|context| {
            let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
            state.1.clone_from(context.waker());
            match self.health() {
                Ok(()) if !state.0 => Poll::Pending,
                health => Poll::Ready(health),
            }
        })
        .await
    }
}

impl<T> Readback<T> {
    /// Copies `parts` of buffers, none of them empty, which `decode` is given in the same order.
    pub fn of_buffers(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        parts: &[(&wgpu::Buffer, Range<u64>)],
        decode: impl Fn(&[&[u8]]) -> T + Send + 'static,
    ) -> Self {
        let copy = |(source, range): &(&wgpu::Buffer, Range<u64>)| {
            let buffer = staging(gpu, range.end - range.start);
            encoder.copy_buffer_to_buffer(source, range.start, &buffer, 0, buffer.size());
            buffer
        };
        let buffers = parts.iter().map(copy).collect();
        Self::mapping(encoder, buffers, Box::new(decode))
    }

    fn mapping(
        encoder: &wgpu::CommandEncoder,
        buffers: Vec<wgpu::Buffer>,
        decode: Decode<T>,
    ) -> Self {
        let (sender, mapped) = channel();
        for buffer in &buffers {
            let sender = sender.clone();
            // Nobody listens if the readback has been dropped.
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| {
                drop(sender.send(result))
            });
        }
        Self { waiting: buffers.len(), buffers, mapped, decode }
    }

    /// The value, if it has arrived. It arrives during a later submit or poll of the device.
    pub fn poll(&mut self) -> Option<Result<T>> {
        self.arrived(Duration::ZERO).map(|arrived| arrived.and_then(|()| self.view(&self.decode)))
    }

    /// The value, once it has been submitted and has arrived. It waits as [`Gpu::finished`] does.
    pub async fn arrival(mut self, gpu: &Gpu) -> Result<T> {
        loop {
            gpu.finished().await?;
            if let Some(value) = self.poll() {
                return value;
            }
        }
    }

    /// Blocks until the value has arrived, so it is not for a browser.
    pub fn wait(mut self, gpu: &Gpu) -> Result<T> {
        self.block(gpu)?;
        self.view(&self.decode)
    }

    /// Blocks until the bytes have arrived, and gives them to `look` where they lie.
    pub(crate) fn wait_and<U>(mut self, gpu: &Gpu, look: impl FnOnce(&[&[u8]]) -> U) -> Result<U> {
        self.block(gpu)?;
        self.view(look)
    }

    /// Blocks until the bytes have arrived. If they have, it waits for no later work.
    pub(crate) fn block(&mut self, gpu: &Gpu) -> Result<()> {
        if let Some(arrived) = self.arrived(Duration::ZERO) {
            return gpu.health().and(arrived);
        }
        gpu.wait()?;
        // Another thread's poll may be about to deliver it.
        let unsent =
            || Err(Error::Argument("a readback was waited for and never submitted".into()));
        self.arrived(Duration::from_secs(10)).unwrap_or_else(unsent)
    }

    fn arrived(&mut self, patience: Duration) -> Option<Result<()>> {
        while self.waiting > 0 {
            // `recv_timeout` reads the standard library's clock, which panics in a browser.
            let received = match self.mapped.try_recv() {
                Err(TryRecvError::Empty) if patience.is_zero() => return None,
                Err(TryRecvError::Empty) => self.mapped.recv_timeout(patience),
                other => other.map_err(|_| RecvTimeoutError::Disconnected),
            };
            match received {
                Ok(Ok(())) => self.waiting -= 1,
                Err(RecvTimeoutError::Timeout) => return None,
                _ => return Some(Err(failed())),
            }
        }
        Some(Ok(()))
    }

    fn view<U>(&self, look: impl FnOnce(&[&[u8]]) -> U) -> Result<U> {
        let views =
            self.buffers.iter().map(|buffer| buffer.get_mapped_range(..).map_err(|_| failed()));
        let views: Vec<wgpu::BufferView> = views.collect::<Result<_>>()?;
        Ok(look(&views.iter().map(|view| &view[..]).collect::<Vec<&[u8]>>()))
    }
}

fn failed() -> Error {
    Error::Device("a result could not be read back".into())
}

impl<T: bytemuck::Pod> Readback<Vec<T>> {
    /// The components of `texture`'s pixels, row by row.
    pub fn of_texture(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Self {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        // In bands, since a whole picture can be larger than a buffer.
        let band = (gpu.max_bytes() / u64::from(pitch)).clamp(1, texture.height().into()) as u32;
        let copy = |top: u32| {
            let extent =
                wgpu::Extent3d { height: band.min(texture.height() - top), ..texture.size() };
            let buffer = staging(gpu, u64::from(pitch) * u64::from(extent.height));
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            let source = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                ..texture.as_image_copy()
            };
            encoder.copy_texture_to_buffer(
                source,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                extent,
            );
            buffer
        };
        let buffers = (0..texture.height()).step_by(band as usize).map(copy).collect();
        let decode = move |bands: &[&[u8]]| {
            let rows = bands.iter().flat_map(|band| band.chunks(pitch as usize));
            rows.map(|padded| bytemuck::cast_slice(&padded[..row as usize]))
                .collect::<Vec<&[T]>>()
                .concat()
        };
        Self::mapping(encoder, buffers, Box::new(decode))
    }
}
