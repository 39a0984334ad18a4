#include "rtl/host/registers/register_driver.h"

namespace spillway::rtl {
namespace {

bool is_satisfied(const Step& step, const Variables& variables) {
  return (step.until ? step.until->value(variables) : variables.at("data")) != 0;
}

bool shows_failure(const Step& step, const Variables& variables) {
  return step.fails_if && step.fails_if->value(variables) != 0;
}

std::string in_hex(int64_t value) {
  return fmt::format("{:#x}", static_cast<std::uint64_t>(value));
}

}  // namespace

RegisterDriver::RegisterDriver(VerilatedBlock& block, const EngineSpec& engine, Fabric& fabric)
    : block_{block},
      interface_{*block.design().registers},
      limits_{interface_.limits},
      memory_{block, fabric, never_stalls},
      control_{block, interface_.ports.control},
      threads_(interface_.has_channels ? engine.dma()->channels : 1) {
  if (memory_.width() != engine.port.width.count) {
    block.complain(fmt::format("moves {} in each beat, but its 'port_width' is {}; make them agree",
                               counted(memory_.width(), "byte"), engine.port.width.count));
  }
  for (int level = engine.dma()->dimensions - 1; level < size_of(limits_.loops); ++level) {
    limits_.loops[level].is_used = false;
  }
  for (int channel = 0; channel < size_of(threads_); ++channel) {
    threads_[channel].variables = {{"channel", channel}, {"data", 0}};
    begin(threads_[channel], interface_.once, 0);
  }
}

void RegisterDriver::start(int channel, const AccessPattern& from, const AccessPattern& to,
                           int64_t first_cycle) {
  threads_.at(interface_.has_channels ? channel : 0)
      .copies.push_back({channel, DescriptorCursor{from, to}, first_cycle});
}

void RegisterDriver::begin(Thread& thread, const Sequence& sequence, int64_t cycle) const {
  thread.sequence = &sequence;
  thread.step = 0;
  thread.step_began = cycle;
  thread.watches.clear();
  for (int index = 0; index < size_of(sequence); ++index) {
    const Step& step = sequence[index];
    if (step.kind != Step::Kind::wait) {
      continue;
    }
    const std::optional<Signal> port = block_.find_port(step.target);
    if (!port || port->bits() > 64) {
      block_.complain(fmt::format("needs a port '{}' of at most 64 bits, for the step {}",
                                  step.target, step.description()));
    }
    thread.watches.emplace(index, Watch{*port});
  }
}

void RegisterDriver::begin_transfer(Thread& thread, int64_t cycle) const {
  const Descriptor descriptor = thread.copies.front().cursor.next(limits_);
  if (!descriptor.is_aligned_to(limits_.alignment)) {
    block_.complain(
        fmt::format("cannot copy runs of {} from {:#x} to {:#x}, since its 'alignment' is {}",
                    counted(descriptor.bytes, "byte"), descriptor.source, descriptor.destination,
                    limits_.alignment));
  }
  for (const auto& [name, value] : variables_of(descriptor)) {
    thread.variables[name] = value;
  }
  begin(thread, interface_.transfer, cycle);
}

void RegisterDriver::end_step(Thread& thread, int64_t next_cycle) {
  thread.setup_cycles += thread.present().awaits() ? 0 : next_cycle - thread.step_began;
  thread.step_began = thread.resumes_at = next_cycle;
  ++thread.step;
  has_stepped_ = true;
}

std::optional<CopyDriver::Done> RegisterDriver::end_sequence(Thread& thread, int64_t cycle) {
  const Sequence* ended = std::exchange(thread.sequence, nullptr);
  if (ended == &interface_.transfer && thread.copies.front().cursor.is_done()) {
    begin(thread, interface_.finish, cycle);
  } else if (ended == &interface_.transfer) {
    begin_transfer(thread, cycle);
  } else if (ended == &interface_.finish) {
    const auto is_at_work = [](const Thread& other) { return other.sequence != nullptr; };
    if (memory_.is_busy() && std::none_of(threads_.begin(), threads_.end(), is_at_work)) {
      block_.complain(
          "still has bursts under way when its sequence ends; check what the sequence waits for, "
          "and that it clears the flag of the transfer before");
    }
    const Done done{thread.copies.front().channel, false, thread.setup_cycles};
    thread.copies.pop_front();
    return done;
  }
  return std::nullopt;
}

// Goes on until the thread needs the block, or must let time pass.
std::optional<CopyDriver::Done> RegisterDriver::advance(Thread& thread, int64_t cycle) {
  std::optional<Done> done;
  while (cycle >= thread.resumes_at) {
    if (thread.sequence == nullptr) {
      if (thread.copies.empty() || cycle < thread.copies.front().first_cycle) {
        break;
      }
      thread.setup_cycles = 0;
      begin_transfer(thread, cycle);
    } else if (thread.step == size_of(*thread.sequence)) {
      const std::optional<Done> ended = end_sequence(thread, cycle);
      done = ended ? ended : done;
    } else if (const Step& step = thread.present(); step.kind == Step::Kind::delay) {
      constexpr int64_t longest = 1'000'000;  // It was chosen by hand, to catch a wrong formula.
      const int64_t cycles = step.value->value(thread.variables);
      if (cycles < 0 || cycles > longest) {
        reject("{}: a delay takes from 0 to {} cycles, not {}", step.place, with_commas(longest),
               cycles);
      }
      end_step(thread, cycle + cycles);
    } else {
      break;
    }
  }
  return done;
}

void RegisterDriver::start_access(int64_t cycle) {
  for (int tried = 0; tried < size_of(threads_) && accessing_ == nullptr; ++tried) {
    Thread& thread = threads_[(turn_ + tried) % size_of(threads_)];
    if (thread.sequence != nullptr && cycle >= thread.resumes_at && thread.present().address) {
      accessing_ = &thread;
      turn_ = (turn_ + tried + 1) % size_of(threads_);
    }
  }
  if (accessing_ == nullptr) {
    return;
  }
  const Step& step = accessing_->present();
  // A negative value fits as two's complement.
  const auto fitted = [&](int64_t value, int64_t bits, std::string_view what) {
    if (bits < 64 && value >> bits != 0 && value >> (bits - 1) != -1) {
      block_.complain(fmt::format("has {} bits of {} on its control port, too few for {} in {}",
                                  bits, what, in_hex(value), step.description()));
    }
    return bits < 64 ? value & ((std::uint64_t{1} << bits) - 1) : value;
  };
  const int64_t address =
      fitted(step.address->value(accessing_->variables), control_.address_bits(), "address");
  if (step.kind == Step::Kind::write) {
    control_.start_write(
        address, fitted(step.value->value(accessing_->variables), control_.data_bits(), "data"));
  } else {
    control_.start_read(address);
  }
}

void RegisterDriver::check_for_failure(const Step& step, const Variables& variables) const {
  if (shows_failure(step, variables)) {
    block_.complain(fmt::format("reports an error: the step {} sees {}, for which '{}' holds",
                                step.description(), in_hex(variables.at("data")),
                                step.fails_if->text()));
  }
}

void RegisterDriver::end_access(const AxiLiteManager::Answer& answer, int64_t cycle) {
  Thread& thread = *std::exchange(accessing_, nullptr);
  const Step& step = thread.present();
  if (answer.response != AxiPort::okay) {
    static const Names responses{"OKAY", "EXOKAY", "SLVERR", "DECERR"};
    block_.complain(fmt::format("answers {} at register address {:#x}, to the step {}",
                                responses[answer.response], step.address->value(thread.variables),
                                step.description()));
  }
  port_free_at_ = cycle + 1 + interface_.access_cycles;
  if (step.kind != Step::Kind::write) {
    thread.variables["data"] = answer.data;
    check_for_failure(step, thread.variables);
  }
  if (step.kind != Step::Kind::poll || is_satisfied(step, thread.variables)) {
    end_step(thread, port_free_at_);
  }
}

void RegisterDriver::watch_ports(Thread& thread, int64_t cycle) {
  for (auto& [index, watch] : thread.watches) {
    const auto value = static_cast<int64_t>(watch.port.get());
    if (index < thread.step || value == watch.seen) {
      continue;
    }
    const Step& step = (*thread.sequence)[index];
    Variables variables = thread.variables;
    variables["data"] = value;
    const bool is_met = is_satisfied(step, variables) || shows_failure(step, variables);
    if (is_met && !watch.is_met && watch.seen) {
      watch.caught = value;
    }
    watch.seen = value;
    watch.is_met = is_met;
  }
  const auto awaited = thread.watches.find(thread.step);
  if (awaited == thread.watches.end() || cycle < thread.resumes_at) {
    return;
  }
  if (const Watch& watch = awaited->second; watch.is_met || watch.caught) {
    thread.variables["data"] = watch.is_met ? *watch.seen : *watch.caught;
    check_for_failure(thread.present(), thread.variables);
    end_step(thread, cycle + 1);
  }
}

std::string RegisterDriver::awaited() const {
  if (accessing_ != nullptr && !accessing_->present().awaits()) {
    return fmt::format(": in the step {}, {}", accessing_->present().description(),
                       control_.awaited());
  }
  for (const Thread& thread : threads_) {
    if (thread.sequence != nullptr && thread.step < size_of(*thread.sequence)) {
      const auto watch = thread.watches.find(thread.step);
      return fmt::format(": the step {} never ends, and last saw {}",
                         thread.present().description(),
                         in_hex(watch != thread.watches.end() ? watch->second.seen.value_or(0)
                                                              : thread.variables.at("data")));
    }
  }
  return "";
}

std::vector<CopyDriver::Done> RegisterDriver::run_cycle(int64_t cycle) {
  std::vector<Done> done;
  bool has_work = false;
  has_stepped_ = false;
  for (Thread& thread : threads_) {
    if (const std::optional<Done> ended = advance(thread, cycle)) {
      done.push_back(*ended);
    }
    has_work = has_work || (thread.sequence != nullptr && cycle >= thread.resumes_at);
  }
  if (accessing_ == nullptr && cycle >= port_free_at_) {
    start_access(cycle);
  }
  control_.drive();
  memory_.drive(cycle);
  block_.settle();

  const bool has_moved = memory_.sample(cycle);
  if (const std::optional<AxiLiteManager::Answer> answer = control_.sample()) {
    end_access(*answer, cycle);
  }
  for (Thread& thread : threads_) {
    if (thread.sequence != nullptr) {
      watch_ports(thread, cycle);
    }
  }
  // A poll that is answered is no progress, since it may go on for ever.
  block_.expect_progress(!has_work || has_moved || has_stepped_, [this] { return awaited(); });
  block_.clock();
  return done;
}

}  // namespace spillway::rtl
