#include "rtl/host/drivers/axi_subordinate.h"

namespace spillway::rtl {

const AxiSubordinate::Answer* AxiSubordinate::Sender::next(int64_t cycle) {
  if (!id) {
    int64_t earliest = cycle + 1;
    for (const auto& [candidate, answers] : by_id) {
      if (!answers.empty() && answers.front().from < earliest) {
        earliest = answers.front().from;
        id = candidate;
      }
    }
  }
  return id ? &by_id[*id].front() : nullptr;
}

void AxiSubordinate::Sender::end_answer() {
  by_id[*id].pop_front();
  id.reset();
  beat = 0;
}

AxiSubordinate::AxiSubordinate(const VerilatedBlock& block, Fabric& fabric, Stalls stalls)
    : block_{block},
      port_{block, AxiPort::Role::manager},
      fabric_{fabric},
      stalls_{std::move(stalls)} {}

void AxiSubordinate::drive(int64_t cycle) {
  port_.ar.ready.set_high(!stalls_());
  port_.aw.ready.set_high(!stalls_());
  port_.w.ready.set_high(!stalls_());
  const auto offer = [&](Sender& sender, const auto& channel) {
    const Answer* answer = sender.next(cycle);
    sender.is_offering = answer != nullptr && (sender.is_offering || !stalls_());
    channel.valid.set_high(sender.is_offering);
    if (sender.is_offering) {
      channel.id.set(*sender.id);
      channel.response.set(answer->is_refused ? AxiPort::decode_error : AxiPort::okay);
    }
    return sender.is_offering ? answer : nullptr;
  };
  offer(responses_, port_.b);
  if (const Answer* read = offer(reads_, port_.r)) {
    const int64_t offset = reads_.beat * port_.width();
    read->data.copy(port_.r.data.data(), port_.width(), offset);
    port_.r.last.set_high(offset + port_.width() == size_of(read->data));
  }
}

bool AxiSubordinate::is_busy() const {
  return port_.ar.valid.is_high() || port_.aw.valid.is_high() || !writes_.empty() ||
         std::any_of(reads_.by_id.begin(), reads_.by_id.end(),
                     [](const auto& answers) { return !answers.second.empty(); });
}

Bursts AxiSubordinate::burst_on(const AxiAddress& channel, Direction direction) {
  const std::uint64_t address = channel.address.get();
  const int64_t size = channel.beat_bytes();
  const Bytes bytes{channel.beats() * size -
                    static_cast<int64_t>(address % size + channel.unused_bytes.get())};
  return {static_cast<Address>(address), bytes, bytes, direction};
}

// Returns where a byte lies when the beats of a burst from `start` are laid end to end. A narrow
// beat uses only the lanes of its own addresses.
int64_t AxiSubordinate::place_of(Address address, Address start, int64_t beat_bytes) const {
  return (address / beat_bytes - start / beat_bytes) * width() + address % width();
}

void AxiSubordinate::take_read(int64_t cycle) {
  const auto id = static_cast<int>(port_.ar.id.get());
  const Bursts burst = burst_on(port_.ar, Direction::read);
  const std::optional<int64_t> answered = fabric_.start(burst, id);
  Answer answer{std::max(cycle + 1, answered.value_or(0) - port_.ar.beats()), !answered,
                std::string(port_.ar.beats() * width(), 0)};
  const int64_t size = port_.ar.beat_bytes();
  // Full beats leave no gaps, so they are read all at once.
  for (int64_t done = 0, run = 0; answered && done < burst.bytes.count; done += run) {
    const Address address = burst.address + done;
    run = size == width() ? burst.bytes.count : size - address % size;
    fabric_.read(address,
                 std::span{answer.data}.subspan(place_of(address, burst.address, size), run));
  }
  waits_until_ = std::max(waits_until_, answer.from);
  reads_.by_id[id].push_back(std::move(answer));
}

// Stores each run of strobed bytes.
void AxiSubordinate::store(const Write& write, const Beats& beats) {
  const Address start = write.burst.address;
  const Address end = start + write.burst.bytes.count;
  std::string run;
  int64_t stored = 0;
  for (Address address = start; address <= end; ++address) {
    const int64_t place = place_of(address, start, write.beat_bytes);
    if (address < end && beats.strobes[place]) {
      run += beats.data[place];
    } else if (!run.empty()) {
      fabric_.write(address - std::ssize(run), run);
      stored += std::ssize(run);
      run.clear();
    }
  }
  if (stored != std::count(beats.strobes.begin(), beats.strobes.end(), true)) {
    block_.complain("breaks the AXI protocol on its 'w' channel: a strobe lies outside the burst");
  }
}

void AxiSubordinate::end_write(int64_t cycle) {
  const Write& write = writes_.front();
  if (write.answered) {
    store(write, beats_.front());
  }
  const int64_t from = std::max(cycle + 1, write.answered.value_or(0) - 1);
  waits_until_ = std::max(waits_until_, from);
  responses_.by_id[write.id].push_back({from, !write.answered});
  writes_.pop_front();
  beats_.pop_front();
}

bool AxiSubordinate::sample(int64_t cycle) {
  const bool has_moved = port_.check();
  if (port_.r.moves()) {
    reads_.is_offering = false;
    ++reads_.beat;
    if (port_.r.last.is_high()) {
      reads_.end_answer();
    }
  }
  if (port_.b.moves()) {
    responses_.is_offering = false;
    responses_.end_answer();
  }
  if (port_.aw.moves()) {
    Write write{static_cast<int>(port_.aw.id.get()), burst_on(port_.aw, Direction::write),
                port_.aw.beat_bytes()};
    write.answered = fabric_.start(write.burst, write.id);
    writes_.push_back(write);
  }
  if (port_.ar.moves()) {
    take_read(cycle);
  }
  if (port_.w.moves()) {
    beats_.back().data += port_.w.data.bytes();
    for (int64_t lane = 0; lane < port_.width(); ++lane) {
      beats_.back().strobes.push_back(port_.w.strobes.bit(lane));
    }
    beats_.resize(beats_.size() + (port_.w.last.is_high() ? 1 : 0));
  }
  if (!writes_.empty() && beats_.size() > 1) {
    end_write(cycle);
  }
  return has_moved || cycle < waits_until_;
}

}  // namespace spillway::rtl
