// Drives a DMA block as its software would: it cuts each copy into transfers that the block can
// do, and takes the platform's sequence of steps for each. It also serves the block's bursts.
#pragma once

#include "rtl/host/drivers/dma_driver.h"
#include "rtl/host/registers/axi_lite.h"
#include "rtl/host/registers/interface.h"

namespace spillway::rtl {

class RegisterDriver final : public CopyDriver {
 public:
  RegisterDriver(VerilatedBlock& block, const EngineSpec& engine, Fabric& fabric);

  void start(int channel, const AccessPattern& from, const AccessPattern& to,
             int64_t first_cycle) override;
  std::vector<Done> run_cycle(int64_t cycle) override;

 private:
  struct Copy {
    int channel = 0;
    DescriptorCursor cursor;
    int64_t first_cycle = 0;
  };
  // A port that a `wait` watches. An interrupt may be a pulse that comes before the step does, so
  // a rise is remembered from the start of the sequence.
  struct Watch {
    Signal port;
    std::optional<int64_t> seen;
    bool is_met = false;
    std::optional<int64_t> caught;  // The port had this value when the condition came true.
  };
  // The software that serves one of the block's channels.
  struct Thread {
    std::deque<Copy> copies;             // The first one is being served, unless it is not yet due.
    const Sequence* sequence = nullptr;  // It is null while the thread is idle.
    int step = 0;
    int64_t resumes_at = 0;  // The thread does nothing before this cycle.
    int64_t step_began = 0;
    int64_t setup_cycles = 0;
    Variables variables;
    std::map<int, Watch> watches;  // By step.

    [[nodiscard]] const Step& present() const { return (*sequence)[step]; }
  };

  void begin(Thread& thread, const Sequence& sequence, int64_t cycle) const;
  void begin_transfer(Thread& thread, int64_t cycle) const;
  std::optional<Done> advance(Thread& thread, int64_t cycle);
  std::optional<Done> end_sequence(Thread& thread, int64_t cycle);
  void end_step(Thread& thread, int64_t next_cycle);
  void start_access(int64_t cycle);
  void end_access(const AxiLiteManager::Answer& answer, int64_t cycle);
  void watch_ports(Thread& thread, int64_t cycle);
  void check_for_failure(const Step& step, const Variables& variables) const;
  [[nodiscard]] std::string awaited() const;

  VerilatedBlock& block_;
  const RegisterInterface& interface_;
  DescriptorLimits limits_;
  AxiSubordinate memory_;
  AxiLiteManager control_;
  std::vector<Thread> threads_;
  // The threads share the control port, and take it in turn.
  Thread* accessing_ = nullptr;
  int64_t port_free_at_ = 0;
  int turn_ = 0;
  bool has_stepped_ = false;
};

}  // namespace spillway::rtl
