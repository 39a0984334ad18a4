#include "sim/codegen/names.h"

#include "support/error.h"
#include "support/text.h"

namespace spillway::codegen {
namespace {

constexpr std::string_view keywords =
    "alignas alignof and asm auto bool break case catch char class const constexpr continue "
    "default delete do double else enum explicit export extern false float for friend goto if "
    "inline int long mutable namespace new not nullptr operator or private protected public "
    "register restrict return short signed sizeof static struct switch template this throw true "
    "try typedef typename typeof union unsigned using virtual void volatile while xor";

// With the model's folder on the include path, NAME.h would hide the system's header.
constexpr std::string_view system_headers =
    "alloca arm_acle arm_mve assert complex ctype endian errno esp_attr esp_timer fcntl features "
    "fenv inttypes iso646 limits locale malloc math memory newlib pico picolibc pthread reent "
    "sched sdkconfig setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib "
    "string strings tgmath threads time uchar unistd wchar wctype";

// The C library, POSIX or the generated examples already have a type NAME_t.
constexpr std::string_view system_types =
    "blkcnt blksize caddr char16 char32 char8 clock clockid daddr dev div error fpos fsblkcnt "
    "fsfilcnt fsid gid id ino intmax intptr key known ldiv lldiv loff max_align mbstate mode nlink "
    "off pid ptrdiff quad rsize sig_atomic sigset size ssize stack suseconds timer uid uintmax "
    "uintptr useconds wint";

bool is_among(std::string_view words, const std::string& name) {
  return contains(split(words, ' '), name);
}

// Such as int8 and uint_fast16.
bool names_an_integer_type(const std::string& name) {
  const std::size_t digits = name.find_first_of("0123456789");
  return digits != std::string::npos && is_among("8 16 32 64", name.substr(digits)) &&
         is_among("int uint u_int int_fast uint_fast int_least uint_least float",
                  name.substr(0, digits));
}

}  // namespace

void check_name(const std::string& name) {
  constexpr std::size_t max_size = 48;
  const std::string lower = to_lower(name);
  if (name.empty() || lower.front() < 'a' || lower.front() > 'z' ||
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    reject("'{}' must be a C identifier: a letter, and then letters, digits or underscores", name);
  }
  if (name.size() > max_size) {
    reject("'{}' is longer than {} characters", name, max_size);
  }
  if (is_among(keywords, lower)) {
    reject("'{}' is a keyword of C or C++", name);
  }
  if (is_among(system_headers, lower)) {
    reject("'{0}' would clash with the system's header {1}.h; try {0}_net", name, lower);
  }
  if (is_among(system_types, name) || names_an_integer_type(name)) {
    reject("'{0}' would clash with the type {0}_t; try {0}_net", name);
  }
  if (lower == "main") {
    reject("'{}' would clash with the application's main.c", name);
  }
  if (lower == "spw" || lower.starts_with("spw_")) {
    reject("'{}' would clash with the runtime, whose names start with spw_", name);
  }
}

}  // namespace spillway::codegen
