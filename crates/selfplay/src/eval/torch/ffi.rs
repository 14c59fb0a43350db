//! What tch has no safe call for: streams, a card's compute capability, and a tensor's memory.

#![allow(unsafe_code, reason = "calls into libtorch and the CUDA driver")]

use std::ffi::c_int;
use std::marker::PhantomData;

use anyhow::ensure;
use tch::Tensor;
use tch::kind::Element;

// These are in `stream.cpp`.
unsafe extern "C" {
    safe fn tianyuan_take_stream(card: i32, high_priority: bool, id: &mut i64) -> bool;
    safe fn tianyuan_exchange_stream(card: i32, id: &mut i64) -> bool;
}

/// A CUDA stream from libtorch's pool, which lives as long as the process.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    card: i32,
    id: i64,
}

/// Gives the thread its former stream back when it is dropped.
pub struct StreamGuard(Stream, PhantomData<*const ()>);

impl Stream {
    pub fn take(card: usize, high_priority: bool) -> anyhow::Result<Stream> {
        let mut stream = Stream { card: card.try_into()?, id: 0 };
        let is_taken = tianyuan_take_stream(stream.card, high_priority, &mut stream.id);
        ensure!(is_taken, "libtorch gave no CUDA stream");
        Ok(stream)
    }

    /// The calling thread's work goes to this stream for as long as the guard lives.
    pub fn enter(mut self) -> anyhow::Result<StreamGuard> {
        ensure!(tianyuan_exchange_stream(self.card, &mut self.id), "libtorch refused its stream");
        Ok(StreamGuard(self, PhantomData))
    }
}

impl Drop for StreamGuard {
    fn drop(&mut self) {
        tianyuan_exchange_stream(self.0.card, &mut self.0.id);
    }
}

/// The major compute capability of a card, from NVIDIA's driver, which numbers cards as libtorch does.
pub fn compute_capability(card: usize) -> anyhow::Result<u32> {
    const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
    type Get = unsafe extern "C" fn(*mut c_int, c_int) -> c_int;
    type Attribute = unsafe extern "C" fn(*mut c_int, c_int, c_int) -> c_int;
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    let (mut device, mut major) = (0, 0);
    // SAFETY: these are the signatures in `cuda.h`, and each writes one int. libtorch has loaded and
    // initialised this library already, in counting the cards.
    let statuses = unsafe {
        let driver = libloading::Library::new(name)?;
        let (get, attribute) =
            (driver.get::<Get>(b"cuDeviceGet")?, driver.get::<Attribute>(b"cuDeviceGetAttribute")?);
        [
            get(&mut device, card.try_into()?),
            attribute(&mut major, COMPUTE_CAPABILITY_MAJOR, device),
        ]
    };
    ensure!(statuses == [0, 0], "the driver answered {statuses:?}");
    Ok(major.try_into()?)
}

/// A tensor in the host's memory, perhaps pinned, that can be written and read as a slice.
pub struct HostBuffer<T> {
    tensor: Tensor,
    element: PhantomData<T>,
}

impl<T: Element> HostBuffer<T> {
    /// Zeros, pinned for a card if one is given.
    pub fn new(length: usize, pinned_for: Option<tch::Device>) -> anyhow::Result<HostBuffer<T>> {
        let mut tensor = Tensor::f_zeros([length.max(1) as i64], (T::KIND, tch::Device::Cpu))?;
        if let Some(card) = pinned_for {
            // `pin_memory` prints a warning each time that it is given a device, as tch always does.
            tensor = tensor.f_internal_pin_memory(card)?;
        }
        Ok(HostBuffer { tensor, element: PhantomData })
    }

    /// Its first values. No copy into that view may be under way when the slice is next taken.
    pub fn view(&self, length: usize) -> Tensor {
        self.tensor.narrow(0, 0, length as i64)
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: the tensor is contiguous, in the host's memory, of this type, and never resized. Its
        // views are used only between two of these borrows.
        unsafe {
            std::slice::from_raw_parts_mut(self.tensor.data_ptr().cast(), self.tensor.numel())
        }
    }
}
