#include "sim/codegen/runtime_files.h"

#include "support/digest.h"
#include "support/error.h"

namespace spillway::codegen {

std::string header_of_kernel(const std::string& kernel) {
  const std::span<const EmbeddedFile> files = runtime_sources();
  const std::string definition = fmt::format("SPW_KERNEL({})", kernel);
  const auto file = std::ranges::find_if(files, [&definition](const EmbeddedFile& one) {
    return one.text.find(definition) != std::string_view::npos;
  });
  ensure(file != files.end(), "a layer names a kernel that the runtime lacks");
  return std::string{file->name};
}

void add_included(std::string_view text,
                  const std::function<std::string(const std::string&)>& text_of,
                  std::set<std::string>& names) {
  constexpr std::string_view directive = "include \"";
  const std::string start = std::string{directive} + "spw_";
  for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at)) {
    at += directive.size();
    const std::string name{text.substr(at, text.find_first_of("\"/\n", at) - at)};
    if (names.insert(name).second) {
      add_included(text_of(name), text_of, names);
    }
  }
}

std::string runtime_release() {
  std::string all;
  for (const EmbeddedFile& file : runtime_sources()) {
    all += file.text;
  }
  return "0x" + content_digest(all).substr(0, 7);
}

}  // namespace spillway::codegen
