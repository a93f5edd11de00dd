"""weights.py HEADER: prints C that defines each weight that the header declares.

The numbers are seeded, and not trained. A real program writes its trained weights in the same form.
"""

import random
import re
import sys
from pathlib import Path

for name, count in re.findall(r"^extern const float (\w+)\[(\d+)\];", Path(sys.argv[1]).read_text("utf-8"), re.M):
    numbers = random.Random(name)
    values = ", ".join(f"{numbers.uniform(-0.2, 0.2):.5f}f" for _ in range(int(count)))
    print(f"const float {name}[{count}] = {{{values}}};")
