#include "analysis/compare/Subsequence.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace loupe::analysis {
namespace {

using Keys = std::vector<uint64_t>;

size_t longestByTable(const Keys &left, const Keys &right) {
  std::vector<size_t> row(right.size() + 1);
  for (uint64_t key : left) {
    const std::vector<size_t> above = row;
    for (size_t y = 0; y < right.size(); ++y)
      row[y + 1] = key == right[y] ? above[y] + 1 : std::max(row[y], above[y + 1]);
  }
  return row.back();
}

size_t checkedLength(const Keys &left, const Keys &right) {
  const auto common = commonSubsequence(left, right);
  std::pair last(-1, -1);
  for (const auto &[x, y] : common) {
    EXPECT_TRUE(x > last.first && y > last.second && left.at(x) == right.at(y)) << x << ", " << y;
    last = {x, y};
  }
  return common.size();
}

Keys randomKeys(std::mt19937 &random, size_t count, int kinds) {
  Keys keys(count);
  for (uint64_t &key : keys)
    key = random() % kinds;
  return keys;
}

TEST(Subsequence, IsTheLongestForShortLists) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Keys left = randomKeys(random, random() % 20, 1 + trial % 6);
    const Keys right = randomKeys(random, random() % 20, 1 + trial % 6);
    ASSERT_EQ(checkedLength(left, right), longestByTable(left, right)) << "trial " << trial;
  }
}

TEST(Subsequence, KeepsEveryUntouchedLineAmongThousandsOfEdits) {
  Keys left(30'000);
  std::iota(left.begin(), left.end(), 0);
  Keys right = left;
  for (size_t index = 0; index < right.size(); index += 10)
    right[index] += left.size();
  EXPECT_EQ(checkedLength(left, right), 27'000U);
}

TEST(Subsequence, IsNearlyTheLongestWhenNoKeyIsUnique) {
  std::mt19937 random(2);
  const Keys left = randomKeys(random, 20'000, 4);
  Keys right;
  for (uint64_t key : left)
    if (random() % 10 != 0)
      right.push_back(key);
  EXPECT_GT(checkedLength(left, right), right.size() * 9 / 10);
}

} // namespace
} // namespace loupe::analysis
