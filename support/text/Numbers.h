// Numbers as the product writes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace loupe {

/// "12,345".
std::string withCommas(int64_t number);
/// "+3", "−1,200" or "0".
std::string signedDelta(int64_t delta);
/// "1 op", "2,000 ops".
std::string counted(int64_t number, std::string_view noun);

/// "8.5× fewer", "12% more" or "No change".
std::string amountChange(int64_t before, int64_t after);
/// "8.5× fewer cycles", "12% more cycles" or "the same cycles".
std::string cycleChange(int64_t before, int64_t after);

} // namespace loupe
