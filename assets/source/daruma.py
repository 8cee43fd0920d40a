"""Writes the sample Metasequoia document, assets/daruma.mqo, and its texture.

Run it with Pillow installed (`pip install pillow`): python assets/source/daruma.py
The document holds only control meshes: half of the doll, a quarter of its cushion and the outline of its stand.
Lengths are in centimetres, with Y up and the face towards +Z.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, pi, sin
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter

Point = tuple[float, float]
Vertex = tuple[float, float, float]
Color = tuple[int, int, int]

ASSETS = Path(__file__).resolve().parent.parent
RED, GOLD, SKIN, BLUSH = (206, 34, 36), (244, 194, 74), (255, 236, 212), (250, 168, 142)
INK, WHITE = (30, 22, 26), (255, 255, 255)

# The texture is the doll's left half, seen from the front.
WIDTH, HEIGHT, FLOOR = 12.0, 24.0, 5.2
PIXELS = (384, 768)
OVERSAMPLING = 3
SCALE = PIXELS[0] * OVERSAMPLING / WIDTH


def pixel(point: Point) -> Point:
    return point[0] * SCALE, (HEIGHT - point[1]) * SCALE


def oval(draw: ImageDraw.ImageDraw, x: float, y: float, across: float, up: float, color: Color) -> None:
    draw.ellipse([pixel((x - across, y + up)), pixel((x + across, y - up))], fill=color)


def brush(draw: ImageDraw.ImageDraw, start: Point, bend: Point, end: Point, width: float, color: Color) -> None:
    """A curved stroke that swells quickly and thins to a point."""
    for step in range(161):
        t = step / 160
        x, y = ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for a, b, c in zip(start, bend, end, strict=True))
        radius = width * (0.06 + 0.44 * sin(pi * t**0.6))
        oval(draw, x, y, radius, radius, color)


def paint() -> Image.Image:
    image = Image.new("RGB", (PIXELS[0] * OVERSAMPLING, PIXELS[1] * OVERSAMPLING), RED)
    draw = ImageDraw.Draw(image)
    for margin, color in ((0.35, GOLD), (0.0, SKIN)):
        oval(draw, 2.4, 16.5, 3.7 + margin, 3.7 + margin, color)
        oval(draw, 0.0, 14.2, 5.9 + margin, 4.2 + margin, color)
    glow = Image.new("L", image.size)
    ImageDraw.Draw(glow).ellipse([pixel((0.9, 17.7)), pixel((4.9, 13.9))], fill=255)
    image.paste(BLUSH, mask=glow.filter(ImageFilter.GaussianBlur(0.35 * SCALE)))

    for radius, color in ((1.5, INK), (1.34, WHITE), (0.85, INK)):
        oval(draw, 2.8, 15.8, radius, radius, color)
    oval(draw, 2.55, 16.15, 0.22, 0.22, WHITE)
    for tip in ((4.3, 19.4), (5.0, 18.8), (5.5, 17.9)):
        brush(draw, (0.7, 17.5), (2.2, 19.0), tip, 0.75, INK)
    for tip in ((5.3, 13.7), (5.0, 12.6), (4.2, 11.6)):
        brush(draw, (1.0, 13.0), (2.9, 13.1), tip, 0.6, INK)
    brush(draw, (0.15, 13.6), (0.9, 13.5), (0.9, 14.3), 0.3, RED)
    brush(draw, (-0.8, 12.1), (1.0, 12.6), (2.0, 11.4), 0.5, RED)

    brush(draw, (7.0, 17.0), (8.2, 13.6), (6.4, 10.8), 0.7, GOLD)
    for x, top in ((3.9, 9.2), (5.6, 9.6), (7.3, 10.0)):
        brush(draw, (x, top), (x + 1.5, 6.4), (x * 0.85, 2.9), 1.05, GOLD)
    # A plum blossom on the belly.
    for petal in range(5):
        oval(draw, 1.45 * sin(0.4 * pi * petal), 6.0 + 1.45 * cos(0.4 * pi * petal), 0.95, 0.95, GOLD)
    oval(draw, 0.0, 6.0, 0.85, 0.85, RED)
    oval(draw, 0.0, 6.0, 0.45, 0.45, GOLD)
    return image.resize(PIXELS, Image.Resampling.LANCZOS)


def block(name: str, lines: Sequence[str]) -> list[str]:
    return [f"{name} {{", *(f"\t{line}" for line in lines), "}"]


def face(corners: Sequence[int], material: int, uvs: Sequence[Point] = ()) -> str:
    mapped = f" UV({' '.join(f'{u:.5f} {v:.5f}' for u, v in uvs)})" if uvs else ""
    return f"{len(corners)} V({' '.join(map(str, corners))}) M({material}){mapped}"


def mqo_object(name: str, keys: Sequence[str], vertices: Sequence[Vertex], faces: Sequence[str]) -> list[str]:
    positions = [" ".join(f"{round(value, 4) + 0.0:.4f}" for value in vertex) for vertex in vertices]
    geometry = block(f"vertex {len(vertices)}", positions) + block(f"face {len(faces)}", faces)
    return block(f'Object "{name}"', [*keys, "visible 15", "shading 1", "facet 59.5", "normal_weight 1", *geometry])


def doll() -> list[str]:
    profile = [
        (5.5, 0),
        (8.8, 2),
        (10.8, 5.5),
        (10.9, 9),
        (9.7, 12.5),
        (9.0, 16),
        (8.0, 19.5),
        (5.4, 22.4),
        (2.4, 23.4),
    ]
    steps = 6
    turns = [pi * step / steps for step in range(steps + 1)]
    vertices = [(radius * sin(turn), FLOOR + y, 0.95 * radius * cos(turn)) for radius, y in profile for turn in turns]
    bottom, top = len(vertices), len(vertices) + 1
    vertices += [(0.0, FLOOR, 0.0), (0.0, FLOOR + 23.55, 0.0)]

    faces = []
    for step in range(steps):
        rings = [ring * (steps + 1) + step for ring in range(len(profile))]
        polygons = [[low, high, high + 1, low + 1] for low, high in pairwise(rings)]
        for corners in [[bottom, rings[0], rings[0] + 1], *polygons, [rings[-1], top, rings[-1] + 1]]:
            front = [(vertices[corner][0] / WIDTH, 1 - (vertices[corner][1] - FLOOR) / HEIGHT) for corner in corners]
            # The back takes the plain red of the texture's corner.
            faces.append(face(corners, 0, front if step < steps / 2 else [(0.9, 0.05)] * len(corners)))
    keys = ["depth 2", f"translation 0 {FLOOR} 0", "patch 3", "segment 2", "mirror 2", "mirror_axis 1"]
    return mqo_object("だるま", keys, vertices, faces)


def cushion() -> list[str]:
    stops, middle = (0.0, 6.5, 11.5, 13.5), 4.0
    vertices, faces = [], []
    for side in (1, -1):
        for x in stops:
            for z in stops:
                thickness = 0.35 if stops[-1] in (x, z) else 2.3 - 0.9 * (x == z == 0)
                flare = 1.12 if x == z == stops[-1] else 1.0
                vertices.append((x * flare, middle + side * thickness, z * flare))
    for first in (row * 4 + column for row in range(3) for column in range(3)):
        upper = [first, first + 4, first + 5, first + 1]
        faces += [face(upper, 1), face([corner + 16 for corner in reversed(upper)], 1)]
    faces += [face([a, a + 16, b + 16, b], 2) for a, b in pairwise((12, 13, 14, 15, 11, 7, 3))]
    keys = ["depth 1", "patch 3", "segment 2", "mirror 2", "mirror_axis 5", "mirror_dis 0"]
    return mqo_object("座布団", keys, vertices, faces)


def stand() -> list[str]:
    outline = [(0, 0), (19.0, 0), (20.5, 1.2), (20.5, 1.9), (19.7, 1.9), (0, 1.9)]
    lines = [face([at, at + 1], material) for at, material in enumerate((3, 3, 2, 2, 3))]
    keys = ["depth 0", "lathe 1", "lathe_axis 1", "lathe_seg 64"]
    return mqo_object("台", keys, [(radius, y, 0.0) for radius, y in outline], lines)


def document() -> list[str]:
    shades = "dif(0.800) amb(0.600) emi(0.000)"
    materials = [
        f'"張り子" shader(3) col(1 1 1 1) {shades} spc(0.500) power(60.00) tex("daruma.png") wrap(2 2)',
        f'"紫の絹" shader(3) col(0.36 0.22 0.58 1) {shades} spc(0.200) power(8.00)',
        f'"金" shader(3) col(0.95 0.75 0.30 1) {shades} spc(0.600) power(30.00)',
        f'"黒漆" shader(3) col(0.13 0.10 0.11 1) {shades} spc(0.800) power(80.00)',
    ]
    header = ["Metasequoia Document", "Format Text Ver 1.2", "CodePage utf8", ""]
    return [*header, *block(f"Material {len(materials)}", materials), *stand(), *cushion(), *doll(), "Eof", ""]


if __name__ == "__main__":
    paint().save(ASSETS / "daruma.png", optimize=True)
    (ASSETS / "daruma.mqo").write_text("\n".join(document()), encoding="utf-8", newline="\r\n")
