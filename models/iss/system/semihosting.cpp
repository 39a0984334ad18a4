#include "models/iss/system/semihosting.h"

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/core.h>

#include "models/iss/system/run_ended.h"
#include "support/text.h"

namespace spillway::iss {
namespace {

enum HostCall : uint32_t {
  sys_open = 0x01,
  sys_close = 0x02,
  sys_writec = 0x03,
  sys_write0 = 0x04,
  sys_write = 0x05,
  sys_read = 0x06,
  sys_iserror = 0x08,
  sys_istty = 0x09,
  sys_seek = 0x0a,
  sys_flen = 0x0c,
  sys_errno = 0x13,
  sys_get_cmdline = 0x15,
  sys_heapinfo = 0x16,
  sys_exit = 0x18,
  sys_exit_extended = 0x20,
};

// Programs often write to handles 1 and 2 without opening them, so those are the outputs.
enum HostHandle : uint32_t {
  output_handle = 1,
  error_handle = 2,
  input_handle = 3,
  features_handle = 4,
};

// These are the target's values of errno.
enum HostError : uint32_t { no_such_file = 2, bad_handle = 9, not_allowed = 13, cannot_seek = 29 };

constexpr uint32_t application_exit = 0x20026;
// The last byte announces SYS_EXIT_EXTENDED, and a handle of its own for errors.
constexpr std::string_view features_file = "SHFB\x03";

std::string as_text(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t end = std::min(bytes.find_first_of("\n\t\r"), bytes.size());
    text += printable(bytes.substr(0, end));
    bytes.remove_prefix(end);
    if (!bytes.empty()) {
      // A line may end in CR LF, in LF CR, or in either alone.
      const bool is_pair = bytes.starts_with("\r\n") || bytes.starts_with("\n\r");
      text += bytes[0] == '\t' ? '\t' : '\n';
      bytes.remove_prefix(is_pair ? 2 : 1);
    }
  }
  return text;
}

}  // namespace

Semihosting::Semihosting(const Program& program, Core& core, Warnings& warnings,
                         int64_t max_output_bytes)
    : program_{program},
      core_{core},
      warnings_{warnings},
      max_output_bytes_{static_cast<size_t>(max_output_bytes)},
      stack_top_{core.state().msp()} {}

void Semihosting::call(uint32_t address) {
  call_address_ = address;
  core_.state().r[0] = answer(core_.state().r[0]);
}

uint32_t Semihosting::answer(uint32_t number) {
  const uint32_t parameter = core_.state().r[1];
  switch (number) {
    case sys_open:
      return open();
    case sys_read:
      return read();
    case sys_write:
      return write();
    case sys_writec:
      print(byte_at(parameter));
      return number;
    case sys_write0:
      for (uint32_t at = parameter; byte_at(at) != 0; ++at) {
        print(byte_at(at));
      }
      return number;
    case sys_close:
    case sys_istty:
    case sys_seek:
    case sys_flen:
      return use_handle(number);
    case sys_iserror:
      return argument(0) >> 31;
    case sys_errno:
      return errno_;
    case sys_get_cmdline:
      if (argument(1) == 0) {
        return fail(not_allowed);
      }
      put(argument(0), 0, 1);
      put(parameter + 4, 0);
      return 0;
    case sys_heapinfo: {
      // With zeros, the C library takes the heap from the linker's symbols.
      const uint32_t block = argument(0);
      for (uint32_t field = 0; field < 4; ++field) {
        put(block + 4 * field, field == 2 ? stack_top_ : 0);
      }
      return 0;
    }
    case sys_exit:
      end_program(parameter, 0);
    case sys_exit_extended:
      end_program(argument(0), argument(1));
    default:
      return refuse(number);
  }
}

uint32_t Semihosting::open() {
  constexpr uint32_t longest_name = 200;
  const uint32_t mode = argument(1);
  std::string name;
  for (uint32_t index = 0; index < std::min(argument(2), longest_name); ++index) {
    name += static_cast<char>(byte_at(argument(0) + index));
  }
  name.resize(std::min(name.find('\0'), name.size()));
  if (name == ":tt") {
    const uint32_t written = mode < 8 ? output_handle : error_handle;
    return mode < 4 ? input_handle : written;
  }
  if (name == ":semihosting-features" && mode < 2) {
    features_position_ = 0;
    return features_handle;
  }
  warnings_.add(fmt::format("semihosting's SYS_OPEN of '{}' was refused: a program reaches no file",
                            printable(name)));
  return fail(mode < 4 ? no_such_file : not_allowed);
}

// This and `write` return the number of bytes that were not moved.
uint32_t Semihosting::read() {
  const uint32_t length = argument(2);
  if (argument(0) != features_handle) {
    errno_ = argument(0) == input_handle ? errno_ : bad_handle;
    return length;
  }
  const uint32_t buffer = argument(1);
  uint32_t moved = 0;
  for (; moved < length && features_position_ < features_file.size(); ++moved) {
    put(buffer + moved, static_cast<uint8_t>(features_file[features_position_++]), 1);
  }
  return length - moved;
}

uint32_t Semihosting::write() {
  const uint32_t handle = argument(0);
  const uint32_t buffer = argument(1);
  const uint32_t length = argument(2);
  if (handle != output_handle && handle != error_handle) {
    errno_ = bad_handle;
    return length;
  }
  for (uint32_t index = 0; index < length; ++index) {
    print(byte_at(buffer + index));
  }
  return 0;
}

uint32_t Semihosting::use_handle(uint32_t number) {
  const uint32_t handle = argument(0);
  if (handle < output_handle || handle > features_handle) {
    return fail(bad_handle);
  }
  const bool is_file = handle == features_handle;
  switch (number) {
    case sys_istty:
      return is_file ? 0 : 1;
    case sys_flen:
      return is_file ? static_cast<uint32_t>(features_file.size()) : 0;
    case sys_seek:
      if (!is_file) {
        return fail(cannot_seek);
      }
      features_position_ = argument(1);
      return 0;
    default:
      return 0;
  }
}

uint32_t Semihosting::refuse(uint32_t number) {
  constexpr const char* no_files = "a program reaches no file";
  constexpr const char* no_clock = "measure time with DWT_CYCCNT or SysTick";
  static const std::map<uint32_t, std::pair<const char*, const char*>> refused{
      {0x07, {"SYS_READC", "a program has no input"}},
      {0x0d, {"SYS_TMPNAM", no_files}},
      {0x0e, {"SYS_REMOVE", no_files}},
      {0x0f, {"SYS_RENAME", no_files}},
      {0x10, {"SYS_CLOCK", no_clock}},
      {0x11, {"SYS_TIME", no_clock}},
      {0x12, {"SYS_SYSTEM", "a program runs no command"}},
      {0x30, {"SYS_ELAPSED", no_clock}},
      {0x31, {"SYS_TICKFREQ", no_clock}}};
  const auto found = refused.find(number);
  if (found == refused.end()) {
    throw RunEnded{Ending::fault, fmt::format("unknown semihosting call {:#x} at {}", number,
                                              program_.describe(call_address_))};
  }
  const auto& [name, reason] = found->second;
  warnings_.add(fmt::format("semihosting's {} was refused: {}", name, reason));
  return fail(not_allowed);
}

uint32_t Semihosting::fail(uint32_t error) {
  errno_ = error;
  return UINT32_MAX;
}

void Semihosting::end_program(uint32_t reason, uint32_t code) {
  if (reason != application_exit) {
    warnings_.add(
        fmt::format("the program stopped itself with the reason {:#x}, as abort() does", reason));
    code = 1;
  }
  throw RunEnded{Ending::exited, "", static_cast<int>(code)};
}

void Semihosting::print(uint8_t byte) {
  if (output_.size() < max_output_bytes_) {
    output_ += static_cast<char>(byte);
  } else {
    ++dropped_bytes_;
  }
}

void Semihosting::bad_pointer(uint32_t address) const {
  throw RunEnded{Ending::fault,
                 fmt::format("the semihosting call at {} points to the unmapped address {:#010x}",
                             program_.describe(call_address_), address)};
}

uint8_t Semihosting::byte_at(uint32_t address) {
  const std::optional<uint8_t> byte = core_.peek(address);
  if (!byte) {
    bad_pointer(address);
  }
  return *byte;
}

uint32_t Semihosting::argument(uint32_t index) {
  uint32_t word = 0;
  for (uint32_t byte = 0; byte < 4; ++byte) {
    word |= uint32_t{byte_at(core_.state().r[1] + 4 * index + byte)} << 8 * byte;
  }
  return word;
}

void Semihosting::put(uint32_t address, uint32_t value, uint32_t size) {
  for (uint32_t byte = 0; byte < size; ++byte) {
    if (!core_.poke(address + byte, static_cast<uint8_t>(value >> 8 * byte))) {
      bad_pointer(address + byte);
    }
  }
}

void Semihosting::finish(Record& record) {
  record.output = as_text(output_);
  record.dropped_output_bytes = dropped_bytes_;
}

}  // namespace spillway::iss
