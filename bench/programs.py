"""Times the kugutsu program beside FBX2glTF and F3D: programs.py KUGUTSU FBX2GLTF PYTHON_WITH_F3D MODELS"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHARACTER = "character-female-a.fbx"
# Renders each file named after the output folder, in one process.
F3D = """
import sys, f3d
f3d.Engine.autoload_plugins()
engine = f3d.Engine.create(True)
engine.window.size = 512, 512
for number, path in enumerate(sys.argv[2:]):
    engine.scene.clear()
    engine.scene.add(path)
    engine.window.render_to_image().save(f"{sys.argv[1]}/{number}.png")
"""

Command = list[str | Path]


def seconds(command: Command, rounds: int = 1) -> float | None:
    """The best time, or None if the command fails."""
    best = float("inf")
    for _ in range(rounds):
        start = time.perf_counter()
        if subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False).returncode:
            return None
        best = min(best, time.perf_counter() - start)
    return best


def row(work: str, peer: str, theirs: float | None, ours: float | None) -> None:
    if theirs is None or ours is None:
        sys.exit(f"{work}: a command failed")
    print(f"| {work} | {peer} {theirs * 1e3:.0f} ms | | {ours * 1e3:.1f} ms, {theirs / ours:.1f}x |", flush=True)


def main(kugutsu: str, fbx2gltf: str, f3d_python: str, models: str, scratch: Path) -> None:
    # FBX2glTF unpacks textures beside its input, so everything runs on a copy.
    shutil.copytree(models, scratch / "models", copy_function=shutil.copyfile)
    files = sorted(path for path in (scratch / "models").rglob("*") if path.suffix.lower() == ".fbx")
    for folder in {file.parent for file in files}:
        folder.chmod(0o755)

    pairs = []
    for file in files:
        ours = seconds([kugutsu, "convert", file, "-o", scratch / "ours.glb"], 2)
        theirs = seconds([fbx2gltf, "-b", "-i", file, "-o", scratch / "theirs"])
        if ours is not None and theirs is not None:
            pairs.append((theirs, ours))
    work = f"`convert` to GLB, one process a file ({len(pairs)})"
    row(work, "FBX2glTF", sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs))

    f3d: Command = [f3d_python, "-c", F3D, scratch]
    render: Command = [kugutsu, "render", "--size", "512x512"]
    character = next(file for file in files if file.name == CHARACTER)
    theirs, ours = seconds([*f3d, character], 3), seconds([*render, character, "-o", scratch / "one.png"], 5)
    row("`render` of one character at 512x512, whole process", "F3D", theirs, ours)

    # Every third file, of those that F3D opens.
    sample = [file for file in files[::3] if seconds([*f3d, file]) and seconds([kugutsu, "info", file])]
    theirs, ours = seconds([*f3d, *sample]), seconds([*render, *sample, "-o", scratch / "pictures"], 2)
    each = [None if total is None else total / len(sample) for total in (theirs, ours)]
    row(f"`render` of many files in one process, per file ({len(sample)})", "F3D", each[0], each[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4], Path(temporary))
