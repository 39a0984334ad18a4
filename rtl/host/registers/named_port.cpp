#include "rtl/host/registers/named_port.h"

#include <cctype>

#include "rtl/host/registers/interface.h"

namespace spillway::rtl {
namespace {

std::string in_capitals(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

}  // namespace

NamedPort::NamedPort(const VerilatedBlock& block, std::string prefix)
    : block_{block}, prefix_{std::move(prefix)} {}

Names NamedPort::spellings_of(const std::string& signal) const {
  for (const YamlNode& renamed : block_.design().registers->ports.renamed) {
    if (to_lower(renamed.name) == to_lower(prefix_ + signal)) {
      if (!block_.find_port(renamed.text())) {
        renamed.complain(fmt::format("the module has no port '{}'", renamed.text()));
      }
      return {renamed.text()};
    }
  }
  const std::size_t channel = signal.starts_with('a') ? 2 : 1;
  const std::string parted = signal.substr(0, channel) + "_" + signal.substr(channel);
  Names spellings;
  for (const std::string& ending : {signal, parted, in_capitals(signal), in_capitals(parted)}) {
    const std::string name = prefix_ + ending;
    spellings.insert(spellings.end(), {name, name + "_i", name + "_o", name + "_I", name + "_O",
                                       "i_" + name, "o_" + name});
  }
  return spellings;
}

std::optional<Signal> NamedPort::find(const std::string& signal, int64_t min_bits,
                                      int64_t max_bits) const {
  for (const std::string& name : spellings_of(signal)) {
    const std::optional<Signal> port = block_.find_port(name);
    if (port && (port->bits() < min_bits || port->bits() > max_bits)) {
      block_.complain(fmt::format("needs its port '{}' to have {}{}, and it has {}", name,
                                  min_bits == max_bits ? "" : fmt::format("{} to ", min_bits),
                                  counted(max_bits, "bit"), port->bits()));
    }
    if (port) {
      return port;
    }
  }
  return std::nullopt;
}

Signal NamedPort::required(const std::string& signal, int64_t min_bits, int64_t max_bits) const {
  const std::optional<Signal> port = find(signal, min_bits, max_bits);
  if (!port) {
    block_.complain(fmt::format(
        "needs a port '{}{}'; check the prefix in 'ports', or give its name under 'rename'",
        prefix_, signal));
  }
  return *port;
}

Signal NamedPort::optional(const std::string& signal, int64_t min_bits, int64_t max_bits,
                           char fill) {
  const std::optional<Signal> port = find(signal, min_bits, max_bits);
  return port ? *port : stand_in(max_bits, fill);
}

Signal NamedPort::stand_in(int64_t bits, char fill) {
  std::string& bytes = stand_ins_.emplace_back(ceil_div(bits, 8), fill);
  return {bytes.data(), bytes.size(), bits};
}

void check_renamed_signals(const RegisterInterface& interface) {
  const Names of_both = split(
      "awvalid awready awaddr wvalid wready wdata wstrb bvalid bready bresp arvalid arready araddr "
      "rvalid rready rdata rresp",
      ' ');
  const Names of_memory =
      split("awid awlen awsize awburst wlast bid arid arlen arsize arburst rid rlast", ' ');
  const PortNames& ports = interface.ports;
  Names known;
  for (const std::string& signal : of_both) {
    known.push_back(to_lower(ports.control + signal));
    known.push_back(to_lower(ports.memory + signal));
  }
  for (const std::string& signal : of_memory) {
    known.push_back(to_lower(ports.memory + signal));
  }
  for (const YamlNode& renamed : ports.renamed) {
    if (!contains(known, to_lower(renamed.name))) {
      renamed.complain(fmt::format("spillway uses no AXI signal of this name{}",
                                   suggestion(renamed.name, known)));
    }
  }
}

}  // namespace spillway::rtl
