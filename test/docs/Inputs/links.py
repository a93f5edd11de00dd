"""Fails if a relative link in the given Markdown pages names a file or a heading that does not exist."""

import re
import sys
from pathlib import Path


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors_of(page: Path) -> set[str]:
    """Spelled as GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


broken = []
for page in map(Path, sys.argv[1:]):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            broken.append(f"{page}: {link} names no file")
        elif anchor and anchor not in anchors_of(target):
            broken.append(f"{page}: {link} names no heading")
if broken:
    sys.exit("\n".join(broken))
