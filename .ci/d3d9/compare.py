"""Says whether two pictures of a model agree in outline and in where its colours lie, however each is lit.

usage: compare.py agree|differ REFERENCE PICTURE
"""

import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Only the reference is anti-aliased, which costs a thin model a few hundredths.
LEAST_OUTLINE = 0.94
LEAST_COLOR = 0.92
# Tints match if they are this near, or point the same way: Direct3D 9 blends without gamma, which changes saturation.
TINT_DISTANCE = 0.05
HUE_COSINE = 0.9


def read(path: str) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Which pixels the model covers, and each pixel's tint: how far its shares of red, green and blue are from grey's."""
    pixels = np.asarray(Image.open(path).convert("RGB"), dtype=np.float64)
    return (pixels != pixels[0, 0]).any(axis=2), (pixels + 8) / (pixels + 8).sum(axis=2, keepdims=True) - 1 / 3


def main(expectation: str, reference: str, picture: str) -> int:
    (ours, our_tints), (theirs, their_tints) = read(reference), read(picture)
    both = ours & theirs
    outline = both.sum() / (ours | theirs).sum()
    near = np.abs(our_tints - their_tints).max(axis=2) < TINT_DISTANCE
    lengths = np.linalg.norm(our_tints, axis=2) * np.linalg.norm(their_tints, axis=2)
    color = (near | ((our_tints * their_tints).sum(axis=2) > HUE_COSINE * lengths))[both].mean()
    verdict = "agree" if outline >= LEAST_OUTLINE and color >= LEAST_COLOR else "differ"
    print(f"{reference} and {picture} {verdict}: outline {outline:.3f}, colour {color:.3f}")
    return 0 if verdict == expectation else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
