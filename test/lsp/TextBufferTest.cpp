#include "lsp/text/TextBuffer.h"

#include <gtest/gtest.h>

#include <random>

namespace loupe::lsp {
namespace {

TEST(TextBuffer, CountsUtf16Units) {
  const TextBuffer text("\xEF\xBB\xBF"
                        "é€😀x\r\nb\rc");
  EXPECT_EQ(text.offsetOf({0, 1}), 3);
  EXPECT_EQ(text.offsetOf({0, 5}), 12);
  EXPECT_EQ(text.positionOf(12), (Position{0, 5}));
  EXPECT_EQ(text.toByteColumn({0, 3}), (Position{0, 8}));
  EXPECT_EQ(text.fromByteColumn({0, 8}), (Position{0, 3}));
  EXPECT_EQ(text.positionOf(17), (Position{2, 0}));
  EXPECT_EQ(text.lineEnd(), "\r\n");
}

TEST(TextBuffer, ClampsPlacesThatDoNotExist) {
  const TextBuffer text("😀a\r\nb");
  EXPECT_EQ(text.offsetOf({0, 1}), 0);
  EXPECT_EQ(text.offsetOf({0, 99}), 5);
  EXPECT_EQ(text.offsetOf({-1, 3}), 0);
  EXPECT_EQ(text.offsetOf({1, -3}), 7);
  EXPECT_EQ(text.offsetOf({INT64_MAX, 0}), 8);
  EXPECT_EQ(text.positionOf(2), (Position{0, 0}));
  EXPECT_EQ(text.positionOf(6), (Position{0, 3}));
  EXPECT_EQ(text.fromByteColumn({9, 0}), (Position{1, 1}));
}

TEST(TextBuffer, AnyByteEditSurvivesTheEditorsTerms) {
  std::mt19937 random(5);
  const auto randomText = [&](size_t most) {
    const std::array pieces = {"a", " ", "\n", "\r", "\r\n", "é", "€", "😀", "\xF0", "\x80"};
    std::string text;
    for (size_t count = random() % (most + 1); count > 0; --count)
      text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 300; ++round) {
    TextBuffer text(randomText(12));
    for (int step = 0; step < 10; ++step) {
      const auto place = [&] { return static_cast<int64_t>(random() % (text.bytes().size() + 1)); };
      const auto [begin, end] = std::minmax({place(), place()});
      const Edit edit{begin, end, randomText(4)};
      const TextBuffer expected(applyEdits(text.bytes(), {edit}));
      text.apply(text.toTextEdit(edit));
      ASSERT_EQ(text.bytes(), expected.bytes());
      for (int64_t offset = 0; offset <= std::ssize(text.bytes()); ++offset)
        ASSERT_EQ(text.positionOf(offset), expected.positionOf(offset)) << round << " at " << offset;
    }
  }
}

} // namespace
} // namespace loupe::lsp
