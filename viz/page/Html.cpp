#include "viz/page/Html.h"

#include "support/text/Shorten.h"
#include "viz/writers/Drawing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SHA256.h>

namespace loupe::viz {
namespace {

constexpr llvm::StringLiteral pageScript =
#include "viz/page/Script.inc"
    ;
constexpr llvm::StringLiteral pageStyle =
#include "viz/page/Style.inc"
    ;

/// Makes the palette and the node styles available to the style sheets. Printing always uses the light theme.
std::string themeStyle() {
  std::string light, dark, styles;
  for (const Colour &colour : palette::all) {
    light += llvm::formatv("--{0}:{1};", colour.name, hexColour(colour.light));
    dark += llvm::formatv("--{0}:{1};", colour.name, hexColour(colour.dark));
  }
  for (const NodeStyle &style : nodeStyles)
    styles +=
        llvm::formatv(".{0},[data-look={0}]{{--stroke:var(--{1});--fill:var(--{2});--marker:'{3}'}",
                      cssClassOf(style), style.paint.stroke->name, style.paint.fill->name, style.marker);
  const std::string isDark = ".dark,.vscode-dark,.vscode-high-contrast:not(.vscode-high-contrast-light)";
  return "body{" + light + "}@media screen{:root:has(" + isDark + "){color-scheme:dark}body:is(" + isDark +
         "){" + dark + "}}" + styles;
}

std::string policyHash(llvm::StringRef text) {
  return "'sha256-" + llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text))) + "'";
}

} // namespace

std::string writeHtml(const view::ReportView &report) { return pageAround(pageData(report), report); }

std::string pageAround(llvm::StringRef data, const view::ReportView &report) {
  const std::string style = themeStyle() + pageStyle.str();
  std::string page;
  llvm::raw_string_ostream out(page);
  out << "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; )"
      << "form-action 'none'; script-src " << policyHash(pageScript) << "; style-src " << policyHash(style)
      << "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>";
  llvm::printHTMLEscaped(validUtf8(report.title), out);
  out << " · MLIR Loupe</title>\n<style>" << style << "</style>\n</head>\n<body>\n<noscript><h1>";
  llvm::printHTMLEscaped(validUtf8(report.summary.sentence), out);
  out << "</h1><p>The graphs, the diff and the tables need JavaScript.</p></noscript>\n"
      << R"(<script type="application/json" id="data">)";
  // Without a `<`, nothing in the data can end its element.
  llvm::interleave(llvm::split(data, '<'), out, "\\u003c");
  out << "</script>\n<script>" << pageScript << "</script>\n</body>\n</html>\n";
  return page;
}

} // namespace loupe::viz
