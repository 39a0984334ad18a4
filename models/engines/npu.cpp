#include "models/engines/npu.h"

namespace spillway::inline hw {

Duration Npu::compute_step(const Job& job, int64_t step, Duration /*start*/) {
  return part_of(spec().clock.time_of(job.compute), step, step + 1, job.steps) +
         spec().clock.time_of(step + 1 == job.steps ? job.drain : Cycles{});
}

JobResult Npu::run_job(const Job& job, int /*channel*/) {
  JobResult result = set_up(job);

  std::vector<Lane> lanes;
  for (const Stream& stream : job.streams) {
    lanes.push_back({BurstCursor{stream, spec().port.burst}});
  }

  // In phase p, block p is fetched, block p - 1 computed and block p - 2 written.
  Duration computed = now();
  Duration fetched = now();
  const int64_t last_phase = job.steps + 1;
  for (int64_t phase = 0; phase <= last_phase; ++phase) {
    const Duration start = now();
    if (phase >= 1 && phase <= job.steps) {
      computed = std::max(computed, fetched);
      const Duration step = compute_step(job, phase - 1, computed);
      computed += step;
      result.busy += step;
    }
    for (Lane& lane : lanes) {
      const bool reads = lane.cursor.stream().direction == Direction::read;
      lane.until = quota(lane.cursor, reads ? phase + 1 : phase - 1, job.steps);
    }
    transfer(job, lanes);

    Duration end = computed;
    StallCause stall_cause;
    for (const Lane& lane : lanes) {
      if (lane.cursor.stream().direction == Direction::read) {
        fetched = std::max(fetched, lane.last.done);
      }
      // Latency hides behind the next phase, but the first and the last have none to hide it.
      const Duration needed = phase == 0 || phase == last_phase ? lane.last.done : lane.last.ready;
      if (needed > end) {
        end = needed;
        stall_cause = {lane.last.limit, lane.cursor.stream().memory};
      }
    }
    stall_until(end, stall_cause, start, result);
  }
  // The array is idle while its last sums pass through the requantiser.
  result.busy -= spec().clock.time_of(job.drain);
  // As with a memory, whatever sets the pace is charged all of the time.
  if (job.decoder_wait > Cycles{0}) {
    Duration& own = result.stalls[{}];
    const Duration decoding =
        std::min(own - spec().clock.time_of(job.setup), spec().clock.time_of(job.compute));
    own -= decoding;
    result.stalls[{StallCause::Kind::decoder}] += decoding;
  }
  return result;
}

void Npu::transfer(const Job& job, std::vector<Lane>& lanes) {
  while (true) {
    Lane* next = nullptr;
    for (Lane& lane : lanes) {
      if (lane.cursor.position() < lane.until &&
          (next == nullptr || lane.last.ready < next->last.ready)) {
        next = &lane;
      }
    }
    if (next == nullptr) {
      return;
    }
    wait_until(next->last.ready);
    next->last = issue(next_bursts(job, next->cursor, next->until));
  }
}

}  // namespace spillway::inline hw
