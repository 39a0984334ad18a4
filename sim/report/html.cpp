#include "sim/report/html.h"

#include "support/error.h"

namespace spillway::report {
namespace {

std::string_view page_part(std::string_view name) {
  const EmbeddedFile* file = find_embedded(page_parts(), name);
  ensure(file != nullptr, "a part of the page is missing");
  return file->text;
}

}  // namespace

std::string as_markup(std::string_view text) {
  return replace_all(
      replace_all(replace_all(replace_all(std::string{text}, "&", "&amp;"), "<", "&lt;"), ">",
                  "&gt;"),
      "\"", "&quot;");
}

std::string page_start(const std::string& title) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
<noscript>This report draws itself with JavaScript.</noscript>
<script type="application/json" id="data">)",
                     as_markup(printable(title)), page_part("page.css"));
}

std::string page_data(const Json& value) {
  return replace_all(json_line(value), "<", "\\u003c");
}

std::string page_end(std::string_view script) {
  return page_end(Names{std::string{script}});
}

std::string page_end(const Names& scripts) {
  std::string own;
  for (const std::string& script : scripts) {
    own += page_part(script);
  }
  return fmt::format(
      "</script>\n<script>\n/* Chart.js, (c) its contributors, under the MIT licence "
      "*/\n{}\n</script>\n<script>\n{}\n{}</script>\n</body>\n</html>\n",
      page_part("chart.min.js"), page_part("page.js"), own);
}

}  // namespace spillway::report
