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

std::vector<std::set<std::string>> kernel_families(const Names& kernels) {
  const auto text_of = [](const std::string& name) {
    return std::string{find_embedded(runtime_sources(), name)->text};
  };
  // Each family has its kernels, and the headers in which they find functions.
  std::vector<std::set<std::string>> families;
  std::vector<std::set<std::string>> sources;
  for (const std::string& kernel : kernels) {
    std::set<std::string> family{kernel};
    std::set<std::string> headers;
    add_included(text_of(header_of_kernel(kernel)), text_of, headers);
    std::erase_if(headers, [&text_of](const std::string& name) {
      return text_of(name).find("\nSPW_FUNCTION") == std::string::npos;
    });
    headers.insert(header_of_kernel(kernel));
    for (std::size_t other = families.size(); other-- > 0;) {
      if (std::ranges::find_first_of(headers, sources[other]) != headers.end()) {
        family.merge(families[other]);
        headers.merge(sources[other]);
        families.erase(families.begin() + other);
        sources.erase(sources.begin() + other);
      }
    }
    families.push_back(std::move(family));
    sources.push_back(std::move(headers));
  }
  return families;
}

std::string runtime_release() {
  std::string all;
  for (const EmbeddedFile& file : runtime_sources()) {
    all += file.text;
  }
  return "0x" + content_digest(all).substr(0, 7);
}

}  // namespace spillway::codegen
