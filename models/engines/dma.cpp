#include "models/engines/dma.h"

namespace spillway::inline hw {
namespace {

constexpr auto read_side = static_cast<std::size_t>(Direction::read);
constexpr auto write_side = static_cast<std::size_t>(Direction::write);

}  // namespace

Dma::Dma(const sc_core::sc_module_name& name, const EngineSpec& spec, int index,
         const Coalescer* coalescer)
    : Engine{name, spec, index, coalescer},
      dma_{spec.dma() != nullptr ? *spec.dma() : DmaSpec{}},
      channels_(channels()) {
  if (spec.dma() == nullptr) {
    report_misuse(*this, fmt::format("'{}' does not describe a DMA engine", spec.name));
  }
}

Duration Dma::after(Duration time, int64_t cycles) const {
  const Frequency clock = spec().clock;
  if (dma_.is_axi) {
    return clock.time_of(edge_from(clock, time) + Cycles{cycles});
  }
  return cycles < 0 ? time - clock.time_of(Cycles{-cycles}) : time + clock.time_of(Cycles{cycles});
}

int64_t Dma::beats_of(Address address, Bytes bytes) const {
  const int64_t width = spec().port.width.count;
  return ceil_div((dma_.is_axi ? address % width : 0) + bytes.count, width);
}

bool Dma::wants(const Channel& channel, Direction direction) const {
  const int64_t max = spec().port.outstanding;
  if (direction == Direction::write) {
    return !channel.full.empty() && size_of(channel.answers[write_side]) < max;
  }
  const int reading = size_of(channel.answers[read_side]);
  return channel.segments_left > 0 && reading < max && reading + size_of(channel.full) <= max;
}

// The first stream is the source and the last is the destination. A streamed input has only the
// destination.
Dma::Chunk Dma::take_chunk(Channel& channel) const {
  const AccessPattern& from = channel.job->streams.front().pattern;
  const AccessPattern& to = channel.job->streams.back().pattern;
  const int64_t run = to.segments() - channel.segments_left;
  Chunk chunk{from.segment_address(run) + channel.into_segment.count,
              to.segment_address(run) + channel.into_segment.count,
              std::min(to.segment - channel.into_segment, spec().port.burst)};
  if (dma_.is_axi) {
    // An AXI burst stays within 4 KiB and 256 beats, of which an unaligned chunk needs one extra.
    constexpr int64_t boundary = 4096;
    constexpr int64_t max_whole_beats = 255;
    chunk.bytes =
        std::min({chunk.bytes, spec().port.width * max_whole_beats,
                  Bytes{boundary - chunk.from % boundary}, Bytes{boundary - chunk.to % boundary}});
  }
  channel.into_segment += chunk.bytes;
  if (channel.into_segment == to.segment) {
    channel.into_segment = {};
    --channel.segments_left;
  }
  return chunk;
}

std::optional<int> Dma::take_turn(Direction direction, Duration time) {
  Link& link = requests_[static_cast<std::size_t>(direction)];
  if (link.channel || link.until > time) {
    return std::nullopt;
  }
  std::optional<int> chosen;
  for (const int index : active_) {
    const bool is_sooner = !chosen || (*chosen < link.turn && index >= link.turn);
    if (is_sooner && channels_[index].first_read <= time && wants(channels_[index], direction)) {
      chosen = index;
    }
  }
  link.turn = chosen ? *chosen + 1 : link.turn;
  return chosen;
}

void Dma::end_transfers(Duration time) {
  const auto ending = [this, time](Link& link) {
    return link.channel && link.until <= time
               ? &channels_[*std::exchange(link.channel, std::nullopt)]
               : nullptr;
  };
  if (Channel* channel = ending(answers_[read_side])) {
    channel->full.push_back(channel->answers[read_side].front().chunk);
    channel->answers[read_side].pop_front();
  }
  if (Channel* channel = ending(requests_[write_side])) {
    channel->full.pop_front();
  }
  if (Channel* channel = ending(answers_[write_side])) {
    if (const Chunk& chunk = channel->answers[write_side].front().chunk; on_written) {
      on_written(chunk.from, chunk.to, chunk.bytes);
    }
    channel->answers[write_side].pop_front();
    if (channel->segments_left == 0 && channel->full.empty() &&
        channel->answers[read_side].empty() && channel->answers[write_side].empty()) {
      channel->job = nullptr;
      std::erase(active_, channel - channels_.data());
      worker_.copy_ended.notify();
    }
  }
}

void Dma::start_answer(Direction direction, Duration time) {
  const auto side = static_cast<std::size_t>(direction);
  Link& link = answers_.at(side);
  if (link.channel) {
    return;
  }
  const Answer* earliest = nullptr;
  for (const int index : active_) {
    const std::deque<Answer>& answers = channels_[index].answers.at(side);
    if (!answers.empty() && answers.front().ready <= time &&
        (earliest == nullptr || answers.front().ready < earliest->ready)) {
      earliest = &answers.front();
      link = {index, after(time, earliest->beats)};
    }
  }
}

void Dma::start_write(Duration& time) {
  const std::optional<int> index = take_turn(Direction::write, time);
  if (!index) {
    return;
  }
  Channel& channel = channels_[*index];
  const Chunk chunk = channel.full.front();
  const Duration issued = time;
  const bool has_data = !channel.data.empty();
  const Completion completion = issue({chunk.to, chunk.bytes, chunk.bytes, Direction::write},
                                      has_data ? channel.data.front().data() : nullptr);
  if (has_data) {
    channel.data.pop_front();
  }
  time = now();
  channel.sides.add(Direction::write, channel.job->streams.back().memory, completion, issued);
  Link& link = requests_[write_side];
  link.channel = index;
  link.until = after(issued, beats_of(chunk.to, chunk.bytes));
  const int64_t response = dma_.is_axi ? 1 : 0;
  channel.answers[write_side].push_back(
      {std::max(link.until, after(completion.answered, -response)), response, chunk});
}

void Dma::start_read(Duration& time) {
  const std::optional<int> index = take_turn(Direction::read, time);
  if (!index) {
    return;
  }
  Channel& channel = channels_[*index];
  const Chunk chunk = take_chunk(channel);
  const Duration issued = time;
  requests_[read_side].until = after(issued, dma_.is_axi ? 1 : 0);
  // A source outside the chip is taken to keep up.
  if (channel.job->streams.size() == 1) {
    channel.full.push_back(chunk);
    return;
  }
  const Completion completion =
      issue({chunk.from, chunk.bytes, chunk.bytes, Direction::read},
            carries_data() ? channel.data.emplace_back(chunk.bytes.count, poison).data() : nullptr);
  time = now();
  channel.sides.add(Direction::read, channel.job->streams.front().memory, completion, issued);
  const int64_t beats = beats_of(chunk.from, chunk.bytes);
  channel.answers[read_side].push_back(
      {std::max(requests_[read_side].until, after(completion.answered, -beats)), beats, chunk});
}

std::optional<Duration> Dma::next_event() const {
  std::optional<Duration> next;
  const auto consider = [&next](Duration time) { next = std::min(time, next.value_or(time)); };
  for (const std::size_t side : {read_side, write_side}) {
    for (const Link* link : {&requests_.at(side), &answers_.at(side)}) {
      if (link->channel) {
        consider(link->until);
      }
    }
    for (const int index : active_) {
      const Channel& channel = channels_[index];
      if (!answers_.at(side).channel && !channel.answers.at(side).empty()) {
        consider(channel.answers.at(side).front().ready);
      }
      if (wants(channel, static_cast<Direction>(side))) {
        consider(std::max(channel.first_read, requests_.at(side).until));
      }
    }
  }
  return next;
}

void Dma::run() {
  while (true) {
    Duration time = now();
    end_transfers(time);
    start_write(time);
    start_read(time);
    start_answer(Direction::read, time);
    start_answer(Direction::write, time);
    if (const std::optional<Duration> next = next_event(); !next) {
      wait(worker_.copy_started);
    } else if (*next > time) {
      check_time(*next);
      wait(to_sc_time(*next - time), worker_.copy_started);
    }
  }
}

JobResult Dma::finish(const Job& job, CopySides sides, Duration start) {
  if (job.scales) {
    for (BurstCursor cursor{*job.scales, spec().port.burst}; cursor.position() < cursor.total();) {
      const Duration issued = now();
      const Completion completion = issue(cursor.next(1));
      sides.add(Direction::read, job.scales->memory, completion, issued);
      wait_until(completion.done);
    }
  }
  const Duration setup = spec().clock.time_of(job.setup);
  JobResult result{.busy = setup + ideal_time(job.streams.front())};
  result.stalls[{}] = setup;
  result.stalls[sides.slower()] += now() - start;
  return result;
}

JobResult Dma::copy(const AccessPattern& from, const AccessPattern& to, int channel) {
  return execute(
      dma_.job_for({.operands = {Operand{.pattern = from},
                                 Operand{.role = Operand::Role::result, .pattern = to}}}),
      channel);
}

JobResult Dma::run_job(const Job& job, int channel) {
  if (job.streams.empty() || job.streams.back().bytes() == Bytes{0}) {
    return set_up(job);
  }
  const AccessPattern& from = job.streams.front().pattern;
  const AccessPattern& to = job.streams.back().pattern;
  if (carries_data() && (from.segment != to.segment || from.segments() != to.segments())) {
    report_misuse(*this, "the two sides of a copy differ in the size or number of their segments");
    return {};
  }
  const Duration start = now() + spec().clock.time_of(job.setup);
  Channel& own = channels_[channel];
  own.job = &job;
  active_.insert(std::upper_bound(active_.begin(), active_.end(), channel), channel);
  own.first_read = after(start, dma_.is_axi ? 1 : 0);  // Taking the descriptor takes a cycle.
  own.segments_left = to.segments();
  own.sides = {};
  worker_.await(own.job);
  return finish(job, own.sides, start);
}

}  // namespace spillway::inline hw
