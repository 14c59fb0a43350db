// CUDA streams, which tch lacks. This goes through c10's interface for any device, so it builds
// without CUDA's headers, and against any libtorch.

#include <c10/core/impl/DeviceGuardImplInterface.h>

namespace {

const c10::impl::DeviceGuardImplInterface* cuda() {
  return c10::impl::getDeviceGuardImpl(c10::DeviceType::CUDA);
}

c10::Device card(int32_t index) {
  return {c10::DeviceType::CUDA, static_cast<c10::DeviceIndex>(index)};
}

}  // namespace

// Both return whether they worked, since no exception may reach Rust.

extern "C" bool tianyuan_take_stream(int32_t index, bool high_priority, int64_t* id) noexcept {
  try {
    *id = cuda()->getStreamFromGlobalPool(card(index), high_priority).id();
    return true;
  } catch (...) {
    return false;
  }
}

// Makes `id` the calling thread's stream on that card, and leaves the one before in its place.
extern "C" bool tianyuan_exchange_stream(int32_t index, int64_t* id) noexcept {
  try {
    *id = cuda()->exchangeStream(c10::Stream(c10::Stream::UNSAFE, card(index), *id)).id();
    return true;
  } catch (...) {
    return false;
  }
}
