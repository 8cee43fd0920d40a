"""Times how soon the program answers: startup.py KUGUTSU MODEL...

With the viewer built in, it also times the first picture of the sample puppet, on a virtual display.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import seconds

PUPPET = Path(__file__).parent.parent / "assets" / "puppet.fbx"
WIDTH, HEIGHT = 1280, 800


def shows_puppet(screen: Path) -> bool:
    """The puppet is the only thing in the window that is much redder than it is blue."""
    pixels, step = screen.read_bytes()[-4 * WIDTH * HEIGHT :], 4 * 211
    return sum(red > blue + 50 for blue, red in zip(pixels[::step], pixels[2::step], strict=True)) > 20


def first_picture(kugutsu: str, folder: str) -> float | None:
    display: list[str] = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
    with subprocess.Popen(display, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        places = {"DISPLAY": f":{server.stdout.readline().strip()}", "WAYLAND_DISPLAY": "", "XDG_RUNTIME_DIR": folder}
        start = time.perf_counter()
        with subprocess.Popen([kugutsu, "view", PUPPET], env=os.environ | places) as viewer:
            while viewer.poll() is None and not shows_puppet(Path(folder, "Xvfb_screen0")):
                time.sleep(0.005)
            taken = time.perf_counter() - start if viewer.poll() is None else None
            viewer.terminate()
        server.terminate()
    return taken


def main(kugutsu: str, models: list[str]) -> None:
    print("| Whole process | Milliseconds | Times `--version` |\n|---|---|---|")
    for model in models:
        version, info = seconds([kugutsu, "--version"], 200), seconds([kugutsu, "info", model], 200)
        if version is None or info is None:
            sys.exit(f"{model}: a command failed")
        label = f"`info`, {Path(model).name}, {Path(model).stat().st_size / 1e3:.0f} kB"
        print(f"| {label} | {info * 1e3:.2f} | {info / version:.1f} |")
    with tempfile.TemporaryDirectory() as folder:
        times = [taken for _ in range(5) if (taken := first_picture(kugutsu, folder))]
    if times:
        print(f"| `view`, puppet.fbx, until it shows | {min(times) * 1e3:.0f} | |")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
