"""Turns a folder of models into joint positions, one .npz file for each, on a Dask cluster.

Each file has the names in `joints` and `clips`, and for clip N the array `arr_N`: (frames, joints, 3), in metres.
Without --scheduler the cluster is this machine. With it, every worker must see both folders at the same paths.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from dask.distributed import Client

import kugutsu


def extract(model: Path, output: Path, rate: float) -> str | None:
    """Writes one model's clips. Returns why it could not, so that a bad file does not stop the others."""
    try:
        scene = kugutsu.load(model, textures=False)
        positions = [clip.world_matrices(scene.joints, rate=rate)[..., :3, 3] for clip in scene.clips]
    except (OSError, kugutsu.ModelError) as error:
        return str(error)
    output.parent.mkdir(parents=True, exist_ok=True)
    joints, clips = [joint.name for joint in scene.joints], [clip.name for clip in scene.clips]
    np.savez(output, *positions, joints=joints, clips=clips)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rate", type=float, default=30, help="frames per second")
    parser.add_argument("--scheduler", help="the address of a running scheduler")
    arguments = parser.parse_args()

    folder = arguments.models.resolve()
    models = kugutsu.find_models(folder)
    outputs = [arguments.output.resolve() / f"{model.relative_to(folder)}.npz" for model in models]
    with Client(arguments.scheduler) if arguments.scheduler else Client(dashboard_address=None) as client:
        faults = [fault for fault in client.gather(client.map(extract, models, outputs, rate=arguments.rate)) if fault]
    for fault in faults:
        print(fault, file=sys.stderr)
    print(f"{len(models) - len(faults)} of {len(models)} files written")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
