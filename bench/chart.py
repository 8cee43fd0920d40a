"""Draws the README's chart from the table in docs/speed.md: python3 bench/chart.py"""

import math
import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
# The start of a row in the table, its label, and which of our two columns to show.
BARS = [
    ("Import real FBX files (", "Import FBX, one thread", 0),
    ("Import real FBX files (", "Import FBX, two threads", 1),
    ("Import scan.mqo", "Import MQO, one thread", 0),
    ("Sample and reach world space at random", "Pose a joint", 0),
    ("Skin position", "Skin a vertex", 0),
    ("`convert`", "Convert to GLB", 1),
    ("`render` of one", "Render a character", 1),
]


def main() -> None:
    rows = [line.strip("| ").split("|") for line in (DOCS / "speed.md").read_text().splitlines()]
    shapes = []
    for number, (start, label, column) in enumerate(BARS):
        row = next(row for row in rows if row[0].startswith(start))
        ratio = float(re.findall(r"([\d.]+)x", row[2 + column])[0])
        top, length = 12 + 28 * number, 75 * math.log(ratio)
        shapes += [
            f'<text x="180" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="190" y="{top}" width="{length:.0f}" height="20" rx="3" fill="#2b7fb8"/>',
            f'<text x="{198 + length:.0f}" y="{top + 14}">{ratio:g}x {row[1].split()[0]}</text>',
        ]
    height = 40 + 28 * len(BARS)
    shapes.append(f'<text x="190" y="{height - 10}" font-size="12">Times as fast as the peer, on a log scale</text>')
    frame = f'width="640" height="{height}" font-family="sans-serif" font-size="14" fill="#222"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', '<rect width="100%" height="100%" fill="#fff"/>']
    (DOCS / "images" / "speed.svg").write_text("\n".join([*lines, *shapes, "</svg>", ""]))


if __name__ == "__main__":
    main()
