// The colours of SVG, DOT, the desktop app and the page.
#pragma once

#include <llvm/ADT/StringExtras.h>

namespace loupe::viz {

struct Colour {
  /// The page has a CSS variable of this name.
  std::string_view name;
  uint32_t light;
  uint32_t dark;
};

inline std::string hexColour(uint32_t rgb) { return "#" + llvm::utohexstr(rgb, /*LowerCase=*/true, 6); }

namespace palette {

inline constexpr Colour page{"page", 0xf6f8fa, 0x070a0f};
inline constexpr Colour card{"card", 0xffffff, 0x0d1117};
inline constexpr Colour raised{"raised", 0xf6f8fa, 0x161b22};
inline constexpr Colour rule{"rule", 0xd0d7de, 0x3d444d};
inline constexpr Colour ink{"ink", 0x1f2328, 0xe6edf3};
inline constexpr Colour soft{"soft", 0x57606a, 0x9da7b1};
inline constexpr Colour white{"white", 0xffffff, 0xffffff};
inline constexpr Colour accent{"accent", 0x0860ca, 0x58a6ff};
inline constexpr Colour accentFill{"accent-fill", 0xd7eaff, 0x15325a};

inline constexpr Colour edge{"edge", 0x6e7781, 0x8b949e};
inline constexpr Colour region{"region", 0xafb8c1, 0x444c56};
inline constexpr Colour kept{"kept", 0x8c959f, 0x6e7681};
inline constexpr Colour keptFill{"kept-fill", 0xf6f8fa, 0x1c2128};
inline constexpr Colour changed{"changed", 0x8a5c00, 0xd29922};
inline constexpr Colour changedFill{"changed-fill", 0xfff8c5, 0x332a0f};
inline constexpr Colour added{"added", 0x1a7f37, 0x3fb950};
inline constexpr Colour addedFill{"added-fill", 0xdafbe1, 0x12301c};
inline constexpr Colour removed{"removed", 0xcf222e, 0xff7b72};
inline constexpr Colour removedFill{"removed-fill", 0xffebe9, 0x3a1618};
inline constexpr Colour transpose{"transpose", 0x82071e, 0xffa198};
inline constexpr Colour transposeFill{"transpose-fill", 0xcf222e, 0xda3633};
inline constexpr Colour heat{"heat", 0xfb8500, 0xfb8500};

// Syntax highlighting.
inline constexpr Colour op{"op", 0x7439d4, 0xd2a8ff};
inline constexpr Colour value{"value", 0x0550ae, 0x79c0ff};
inline constexpr Colour symbol{"symbol", 0xa0246e, 0xff9bce};
inline constexpr Colour type{"type", 0x0a6b6b, 0x5fd0c5};
inline constexpr Colour literal{"literal", 0x953800, 0xffa657};

// The chart of where the cycles go. These are in the order of `CauseKind`, and have its names.
inline constexpr Colour causes[] = {
    {"arithmetic", 0x2c9a63, 0x2c9a63},   {"loads-stores", 0x2f7ed8, 0x2f7ed8},
    {"spills", 0xbf3989, 0xdb61a2},       {"permutes", 0xd1452f, 0xd1452f},
    {"scalar", 0x8c959f, 0x6e7681},       {"library-calls", 0x9a6700, 0xbb8009},
    {"dependencies", 0x1b7c83, 0x2aa1a8}, {"waits", 0x8250df, 0x8250df}};

inline constexpr Colour all[] = {page,        card,      raised,        rule,      ink,       soft,
                                 white,       accent,    accentFill,    edge,      region,    kept,
                                 keptFill,    changed,   changedFill,   added,     addedFill, removed,
                                 removedFill, transpose, transposeFill, heat,      op,        value,
                                 symbol,      type,      literal,       causes[0], causes[1], causes[2],
                                 causes[3],   causes[4], causes[5],     causes[6], causes[7]};

} // namespace palette
} // namespace loupe::viz
