//! How one user of a device works on it: in which format, on which stream, and from which memory.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{anyhow, ensure};
use tch::{Kind, Tensor};

use super::ffi::{Stream, StreamGuard};
use crate::eval::{Backend, Device, Precision};

/// The most by which a fast path's results may differ from the plain path's, as a share of their size.
/// Half precision stays well under it, and a copy that races with a kernel does not.
const TOLERANCE: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub device: tch::Device,
    /// The format of activations.
    pub kind: Kind,
    /// A stream of its own. With one, host memory is pinned, and copies to the card do not block.
    pub stream: Option<Stream>,
}

impl Placement {
    /// The backend's device and format, with no stream. A simulated device trains on the CPU.
    pub fn of(backend: &Backend) -> Placement {
        let device = match backend.device {
            Device::Cpu | Device::Simulated(_) => tch::Device::Cpu,
            Device::Cuda(card) => tch::Device::Cuda(card),
            Device::Mps => tch::Device::Mps,
        };
        let kind = match backend.precision {
            Precision::Auto | Precision::Fp32 => Kind::Float,
            Precision::Bf16 => Kind::BFloat16,
            Precision::Fp16 => Kind::Half,
        };
        Placement { device, kind, stream: None }
    }

    /// fp32 on the default stream, from ordinary memory.
    pub fn plain(self) -> Placement {
        Placement { kind: Kind::Float, stream: None, ..self }
    }

    /// On a card, it gains a stream, if `trial` gives the same results with that as on the plain path.
    /// Otherwise it warns, and is the plain path. `user` names whose it is.
    pub fn checked(
        self,
        user: &str,
        high_priority: bool,
        trial: impl Fn(Placement) -> anyhow::Result<Vec<f32>>,
    ) -> anyhow::Result<Placement> {
        let tch::Device::Cuda(card) = self.device else { return Ok(self) };
        let stream = Stream::take(card, high_priority);
        let fast = stream.map(|stream| Placement { stream: Some(stream), ..self });
        fast_or_plain(user, fast, self.plain(), trial)
    }

    /// The calling thread's work goes to its stream for as long as the guard lives.
    pub fn enter(&self) -> anyhow::Result<Option<StreamGuard>> {
        self.stream.map(Stream::enter).transpose()
    }

    /// The card that its host memory is pinned for.
    pub fn pinned_for(&self) -> Option<tch::Device> {
        self.stream.map(|_| self.device)
    }

    /// Starts to copy a tensor to the device.
    pub fn upload(&self, tensor: &Tensor) -> Tensor {
        tensor.to_device_(self.device, tensor.kind(), self.stream.is_some(), false)
    }
}

fn fast_or_plain(
    user: &str,
    fast: anyhow::Result<Placement>,
    plain: Placement,
    trial: impl Fn(Placement) -> anyhow::Result<Vec<f32>>,
) -> anyhow::Result<Placement> {
    // tch panics on an error of the device, and has printed its cause by then.
    let attempt = |placement| {
        catch_unwind(AssertUnwindSafe(|| trial(placement)))
            .unwrap_or_else(|_| Err(anyhow!("the device failed")))
    };
    let expected = attempt(plain)?;
    let checked = fast.and_then(|fast| {
        let found = attempt(fast)?;
        let gaps: f32 = expected.iter().zip(&found).map(|(a, b)| (a - b).powi(2)).sum();
        let error = (gaps / expected.iter().map(|a| a * a).sum::<f32>()).sqrt();
        ensure!(error <= TOLERANCE, "its results are {:.0}% off", 100.0 * error);
        Ok(fast)
    });
    Ok(checked.unwrap_or_else(|error| {
        tracing::warn!("{user}'s fast path failed its check, so it runs slowly in fp32: {error:#}");
        plain
    }))
}

/// Sets how many threads libtorch may use for the calling thread's work. Every thread that touches
/// a tensor must call it, or it gets a team of its own, which spins on every core.
pub fn use_threads(threads: usize) {
    thread_local!(static USED: Cell<usize> = const { Cell::new(0) });
    if USED.replace(threads) != threads {
        // A thread's first call copies the process-wide number, which would undo what is set here.
        tch::get_num_threads();
        tch::set_num_threads(threads as i32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Placement =
        Placement { device: tch::Device::Cpu, kind: Kind::Float, stream: None };

    /// Whether a fast path with these results is kept.
    fn is_kept(fast_results: fn() -> anyhow::Result<Vec<f32>>) -> bool {
        let fast = Ok(Placement { kind: Kind::BFloat16, ..PLAIN });
        let trial = |it: Placement| {
            if it.kind == Kind::Float { Ok(vec![3.0, 4.0]) } else { fast_results() }
        };
        fast_or_plain("a test", fast, PLAIN, trial).unwrap().kind == Kind::BFloat16
    }

    #[test]
    fn a_fast_path_is_kept_only_if_it_works_and_agrees() {
        assert!(is_kept(|| Ok(vec![3.02, 3.98])));
        assert!(!is_kept(|| Ok(vec![4.0, 3.0])));
        assert!(!is_kept(|| Ok(vec![f32::NAN, 4.0])));
        assert!(!is_kept(|| Err(anyhow!("no such kernel"))));
        assert!(!is_kept(|| panic!("out of memory")));
    }

    #[test]
    fn a_card_that_gives_no_stream_is_used_plainly() {
        let absent = Placement { device: tch::Device::Cuda(100), kind: Kind::Half, stream: None };
        let chosen = absent.checked("a test", false, |_| Ok(vec![1.0])).unwrap();
        assert_eq!((chosen.kind, chosen.stream.is_none()), (Kind::Float, true));
    }
}
