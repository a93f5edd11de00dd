// Words and figures with their tone, ready to draw.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace loupe::view {

/// `Mixed` is a gain on one side and a loss on another. `Unknown` is a missing answer, and `Busy` one that is
/// still to come. Neither is a pass.
enum class Tone { Neutral, Muted, Good, Bad, Mixed, Unknown, Busy };

struct Toned {
  std::string text;
  Tone tone = Tone::Neutral;
};

struct Cell {
  std::string text;
  Tone tone = Tone::Neutral;
  /// Why there is no figure.
  std::string reason;
  /// The sort key.
  std::optional<int64_t> number;
  /// The cell has the fewest cycles in its column. Each front end marks that in its own way.
  bool best = false;
  /// The text is a name from the user's file.
  bool isName = false;
};

struct Column {
  std::string title;
  /// For a column of changes, the side that they are from.
  std::string changeFrom;
  bool isName = false;
  /// The cells hold text, and are left-aligned.
  bool isText = false;
  /// Where a table is too wide, the columns with the highest rank are left out first. Those of rank 0 stay.
  int rank = 0;

  /// The title, for a front end that starts its headings with a capital.
  std::string heading() const;
};

/// The first column names the rows.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

} // namespace loupe::view
