"""Writes inputs.npz: smooth 28 x 28 images, each a few Gaussian blobs.

Sampling noise would magnify the rounding of the coordinates, which pictures do not.
"""

from pathlib import Path

import numpy as np

IMAGES, SIDE, BLOBS = 2, 28, 5


def main() -> None:
    random = np.random.default_rng(0)
    rows, columns = np.mgrid[:SIDE, :SIDE]
    images = np.zeros((IMAGES, 1, SIDE, SIDE), np.float32)
    for image in images:
        for _ in range(BLOBS):
            row, column = random.uniform(6, SIDE - 6, 2)
            radius = random.uniform(2.5, 5)
            image += np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / (2 * radius**2))
        image /= image.max()
    np.savez(Path(__file__).with_name("inputs.npz"), image=images)


if __name__ == "__main__":
    main()
