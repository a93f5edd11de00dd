"""shrink.py FILE: prints MobileNetV2 for images of 32×32 in place of 224×224."""

import re
import sys
from pathlib import Path

# Each size of an activation, and the same with its padding.
sizes = {size + pad: size // 7 + pad for size in (224, 112, 56, 28, 14, 7) for pad in (0, 2)}


def shrunk(match: re.Match[str]) -> str:
    return match[1] + 2 * f"{sizes.get(int(match[2]), int(match[2]))}x"


text = Path(sys.argv[1]).read_text("utf-8").replace("<7x7x", "<1x1x")
print(re.sub(r"(<1x\d+x)(\d+)x\2x", shrunk, text))
