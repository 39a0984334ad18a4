#include "rtl/host/registers/axi_lite.h"

namespace spillway::rtl {

AxiLiteManager::AxiLiteManager(const VerilatedBlock& block, const std::string& prefix)
    : block_{block},
      names_{block, prefix},
      aw_{handshake("aw")},
      w_{handshake("w")},
      b_{handshake("b")},
      ar_{handshake("ar")},
      r_{handshake("r")},
      write_address_{names_.required("awaddr", 1, 64)},
      write_data_{names_.required("wdata", 8, 64)},
      write_response_{names_.optional("bresp", 2, 2)},
      read_address_{names_.required("araddr", address_bits(), address_bits())},
      read_data_{names_.required("rdata", data_bits(), data_bits())},
      read_response_{names_.optional("rresp", 2, 2)} {
  const int64_t lanes = data_bits() / 8;
  names_.optional("wstrb", lanes, lanes).set((std::uint64_t{1} << lanes) - 1);
  b_.ready.set_high(true);
  r_.ready.set_high(true);
}

AxiLiteManager::Handshake AxiLiteManager::handshake(const std::string& channel) {
  return {names_.required(channel + "valid", 1, 1), names_.required(channel + "ready", 1, 1)};
}

void AxiLiteManager::start_write(int64_t address, std::uint64_t data) {
  write_address_.set(address);
  write_data_.set(data);
  aw_.is_pending = w_.is_pending = b_.is_pending = true;
}

void AxiLiteManager::start_read(int64_t address) {
  read_address_.set(address);
  ar_.is_pending = r_.is_pending = true;
}

void AxiLiteManager::drive() const {
  for (const Handshake* request : {&aw_, &w_, &ar_}) {
    request->valid.set_high(request->is_pending);
  }
}

bool AxiLiteManager::takes_answer(Handshake& answer, bool is_request_taken) const {
  if (!answer.valid.is_high()) {
    return false;
  }
  if (!answer.is_pending || !is_request_taken) {
    block_.complain(fmt::format(
        "breaks the AXI protocol on its control port: it answers a {} that it has not taken",
        &answer == &b_ ? "write" : "read"));
  }
  answer.is_pending = false;
  return true;
}

// AXI wants an answer to come after its request's cycle. Many simple blocks answer within that
// cycle, and it does no harm here.
std::optional<AxiLiteManager::Answer> AxiLiteManager::sample() {
  for (Handshake* request : {&aw_, &w_, &ar_}) {
    request->is_pending = request->is_pending && !request->ready.is_high();
  }
  std::optional<Answer> answer;
  if (takes_answer(b_, !aw_.is_pending && !w_.is_pending)) {
    answer = Answer{static_cast<int>(write_response_.get())};
  }
  if (takes_answer(r_, !ar_.is_pending)) {
    answer = Answer{static_cast<int>(read_response_.get()), static_cast<int64_t>(read_data_.get())};
  }
  return answer;
}

std::string AxiLiteManager::awaited() const {
  if (aw_.is_pending || ar_.is_pending) {
    return "the block does not take the address";
  }
  return w_.is_pending ? "the block does not take the data" : "the block does not answer";
}

}  // namespace spillway::rtl
