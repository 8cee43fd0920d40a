import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import kugutsu


def test_save_gltf(flag, tmp_path):
    flag.save(tmp_path / "flag.gltf")
    assert [clip["name"] for clip in json.loads((tmp_path / "flag.gltf").read_text())["animations"]] == ["Lean", "Rise"]


def test_save_one_clip_or_one_moment_as_gltf(flag, tmp_path):
    flag.save(tmp_path / "clip.gltf", clip="Rise")
    assert [clip["name"] for clip in json.loads((tmp_path / "clip.gltf").read_text())["animations"]] == ["Rise"]
    flag.save(tmp_path / "pose.gltf", clip="Rise", time=2)
    assert "animations" not in json.loads((tmp_path / "pose.gltf").read_text())


def test_save_a_pose_as_obj(flag, tmp_path):
    flag.save(tmp_path / "flag.obj", clip="Rise", time=2)
    lines = (tmp_path / "flag.obj").read_text().splitlines()
    assert max(float(line.split()[2]) for line in lines if line.startswith("v ")) == pytest.approx(4)


def test_render_shows_the_texture_upright(flag, tmp_path):
    pixels = flag.render(
        tmp_path / "flag.png", size=(120, 200), view="front", orthographic=True, background=(0, 0, 0, 0)
    )
    assert pixels.shape == (200, 120, 4)
    assert pixels[0, 0, 3] == 0
    # The flag fills the lower two thirds. Its image is red and green above, and blue and white below.
    assert [pixels[y, x, :3].argmax() for x, y in [(48, 100), (78, 100), (48, 161)]] == [0, 1, 2]
    assert_array_equal(Image.open(tmp_path / "flag.png"), pixels)


def test_render_follows_the_clip(puppet):
    early, late = (puppet.render(clip="Dance", time=time, size=(64, 64)) for time in (0, 0.4))
    assert (early != late).any(axis=2).mean() > 0.05


def test_a_notebook_gets_a_picture(puppet):
    assert_array_equal(Image.open(io.BytesIO(puppet._repr_png_())).convert("RGBA"), puppet.render(size=(384, 384)))


def test_mistakes_are_named_and_nothing_is_lost(flag_path, tmp_path):
    folder = shutil.copytree(flag_path.parent, tmp_path / "flag")
    flag = kugutsu.load(folder / "flag.fbx")
    for kind, words, call in [
        (ValueError, r"\.glb", lambda: flag.save(folder / "flag.stl")),
        (FileNotFoundError, "folder", lambda: flag.save(folder / "absent/flag.glb")),
        (FileExistsError, "texture", lambda: flag.render(folder / "flag.png")),
        (ValueError, r"\.png", lambda: flag.render(folder / "flag.jpg")),
        (ValueError, "front", lambda: flag.render(view="above")),
        (kugutsu.LimitError, "pixels", lambda: flag.render(size=(10**6, 10**6))),
    ]:
        with pytest.raises(kind, match=words):
            call()
    assert sorted(file.name for file in folder.iterdir()) == ["flag.fbx", "flag.png"]


def test_the_dask_example_on_a_local_cluster(root, flag_path, tmp_path):
    models, out = tmp_path / "models", tmp_path / "out"
    for folder in ["a", "b"]:
        shutil.copytree(flag_path.parent, models / folder)
    (models / "broken.fbx").write_text("<html>")
    command = [sys.executable, root / "examples/dask/joints.py", models, out, "--rate", "2"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "2 of 3 files written\n"), result.stderr
    assert "broken.fbx" in result.stderr
    for folder in ["a", "b"]:
        saved = np.load(out / folder / "flag.fbx.npz")
        assert (saved["joints"].tolist(), saved["clips"].tolist()) == (["Base", "Tip"], ["Lean", "Rise"])
        assert_allclose(saved["arr_0"][:, 1], [[0, 2, 0], [0.5, 2, 0], [1, 2, 0]], atol=1e-4)
