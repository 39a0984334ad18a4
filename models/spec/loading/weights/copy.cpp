#include "models/spec/loading/weights/copy.h"

namespace spillway::inline hw {
namespace {

// Shrinks a pool that shares its memory with the copy. A platform's default pool size is all that a
// model may use of that memory, so the copy is subtracted from it. A slow pool is often given as
// the whole memory, so it keeps whatever the copy leaves.
void make_room_for_copy(Platform& platform, PoolRequest& request) {
  const MemorySpec& memory = platform.memories[request.pool.memory];
  Bytes& size = request.pool.size;
  const bool is_slow = request.kind == PoolKind::slow;
  if (memory.grows || size > memory.size || !(is_slow || request.is_default)) {
    return;
  }
  const Bytes left = std::max(
      (is_slow ? memory.size - total_of(memory.kept) : size) - platform.weights_copy(), Bytes{});
  if (left < size) {
    size = left;
    platform.notices.push_back(fmt::format(
        "the {} pool is cut to {}, since {} also holds {} for the copy of the weights",
        to_string(request.kind), to_string(size), memory.name, to_string(platform.weights_copy())));
  }
}

// A user who gives the tensors so much of the external RAM that no copy fits beside them has left
// the weights in flash, as ESP-DL's own detectors do on a small board.
bool leaves_no_room_for_copy(Platform& platform, const PoolRequest& fast, Bytes alignment) {
  const MemorySpec& memory = platform.memories[fast.pool.memory];
  const Bytes copy = platform.overheads.copy_room(alignment);
  if (fast.pool.memory != platform.external_ram() || memory.grows || !fast.has_size ||
      fast.is_default || fast.pool.size + copy <= memory.size) {
    return false;
  }
  platform.notices.push_back(
      fmt::format("the weights stay in flash, since the fast pool takes the part of {} that their "
                  "copy of {} would use; "
                  "on the board, turn the copy off too (param_copy in ESP-DL)",
                  memory.name, to_string(copy)));
  return true;
}

}  // namespace

void request_weights_copy(Platform& platform, const PlatformOptions& options,
                          std::vector<PoolRequest>& requests) {
  const auto flash = std::ranges::find(platform.memories, false, &MemorySpec::is_writable);
  if (flash == platform.memories.end()) {
    return;
  }
  PoolRequest& copy = *std::ranges::find(requests, PoolKind::weights, &PoolRequest::kind);
  const bool names_ram = platform.memories[copy.pool.memory].is_writable;
  if (!names_ram && leaves_no_room_for_copy(platform, requests.front(), copy.pool.alignment)) {
    platform.runtime.copies_weights = false;
    platform.has_given_up_weights_copy = true;
    return;
  }
  // The pool's size applies to the memory that the pool names, except that -f always sizes the
  // flash. A size from a saved plan, which `yields`, is that of the copy, and is worked out again.
  const bool sizes_ram = names_ram && !options.pool_sizes[PoolKind::weights];
  PoolRequest store = copy;
  store.is_store = true;
  store.has_size = copy.has_size && !sizes_ram && !copy.yields;
  store.yields = false;
  copy.has_size = copy.has_size && sizes_ram;
  if (names_ram) {
    store.pool.memory = static_cast<int>(flash - platform.memories.begin());
  } else {
    copy.pool.memory = platform.external_ram().value_or(requests.front().pool.memory);
  }
  platform.model_store = store.pool;

  for (PoolRequest& other : requests) {
    if (&other != &copy && other.has_size && other.pool.memory == copy.pool.memory) {
      make_room_for_copy(platform, other);
    }
  }
  requests.push_back(std::move(store));
}

}  // namespace spillway::inline hw
