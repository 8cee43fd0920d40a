import gc
import multiprocessing
import pickle
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kugutsu


def test_the_installed_package_is_under_test():
    assert Path(kugutsu.__file__).is_relative_to(sys.prefix)


def test_nodes(flag):
    tip = flag.node("Tip")
    assert tip == flag.nodes[tip.index]
    assert (tip.parent.name, tip.parent.parent, tip.mesh) == ("Base", None, None)
    assert tip.translation == pytest.approx((0, 2, 0))
    assert [joint.name for joint in flag.joints] == ["Base", "Tip"]
    assert flag.node("旗").properties == {"Owner": "harbour"}
    assert_allclose(flag.world_matrices()[flag.node("Pole").index] @ [1, 0, 0, 1], [-1, 0, -0.3, 1], atol=1e-6)


def test_a_mesh_is_both_polygons_and_triangles(flag):
    mesh = flag.node("旗").mesh
    assert_allclose(mesh.points, [[0, 0, 0.1], [1, 0, 0.1], [1, 2, 0.1], [0, 2, 0.1]], atol=1e-6)
    assert (mesh.corners.tolist(), mesh.polygon_ends.tolist()) == ([0, 1, 2, 3], [4])
    assert_array_equal(mesh.vertices, mesh.points[mesh.vertex_points])
    assert_allclose(mesh.normals, [[0, 0, 1]] * 4, atol=1e-6)
    assert_allclose(mesh.uvs[0], np.array([[0, 1], [1, 1], [1, 0], [0, 0]])[mesh.vertex_points])
    a, b, c = mesh.vertices[mesh.triangles.T]
    assert_allclose(np.cross(b - a, c - a), [[0, 0, 2]] * 2, atol=1e-6)
    assert (mesh.triangle_slots.tolist(), mesh.lines.shape, mesh.colors) == ([0, 0], (0, 2), [])


def test_skins(flag):
    node = flag.node("旗")
    assert [joint.name for joint in node.skin.joints] == ["Base", "Tip"]
    assert_allclose(node.skin.inverse_binds[1, :, 3], [0, -2, 0, 1], atol=1e-6)
    assert [array.tolist() for array in node.mesh.influences] == [[0, 1, 2, 3], [0, 0, 1, 1], [1, 1, 1, 1]]
    assert flag.node("Pole").mesh.weights is None


def test_materials_and_images(flag):
    (paint,) = flag.node("Pole").materials
    assert (paint.name, paint.diffuse, paint.power) == ("Paint", (0.5, 0.25, 1), 20)
    (lost,) = paint.maps["normal"]
    assert (lost.found, lost.pixels) == (False, None)
    assert [(warning.kind, warning.object) for warning in flag.warnings] == [("missing-file", "lost.png")]
    (image,) = flag.node("旗").materials[0].maps["base-color"]
    assert image.path.name == "flag.png"
    assert image.pixels[..., :3].tolist() == [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]


def test_arrays_are_read_only_views_that_outlive_the_scene(root):
    scene = kugutsu.load(root / "assets/puppet.fbx")
    mesh = next(node.mesh for node in scene.nodes if node.skin)
    arrays = []
    for owner, name in [
        (mesh, "vertices"),
        (mesh, "weights"),
        (scene.skins[0], "inverse_binds"),
        (scene.images[0], "pixels"),
    ]:
        array = getattr(owner, name)
        assert np.shares_memory(array, getattr(owner, name))
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
        arrays.append((array, array.copy()))
    del scene, mesh, owner
    gc.collect()
    kugutsu.load(root / "assets/puppet.fbx", source_unit=7)
    for array, copy in arrays:
        assert_array_equal(array, copy)


def test_loading_from_bytes_opens_no_file(flag_path, monkeypatch):
    monkeypatch.chdir(flag_path.parent)
    assert not any(image.found for image in kugutsu.load(flag_path.read_bytes()).images)
    assert any(image.found for image in kugutsu.load(flag_path.read_bytes(), texture_dirs=["."]).images)


def test_load_options(flag_path):
    assert kugutsu.load(str(flag_path), source_unit=1).node("Tip").translation == (0, 200, 0)
    assert len(kugutsu.load(flag_path, subdivide=1).node("旗").mesh.points) == 9
    assert not any(image.found for image in kugutsu.load(flag_path, textures=False).images)


def test_a_path_may_be_japanese_or_not_utf8(flag_path, tmp_path):
    for name in ["傀儡 1.fbx", "\udcff.fbx"]:
        shutil.copy(flag_path, tmp_path / name)
    assert [len(kugutsu.load(path).clips) for path in kugutsu.find_models(tmp_path)] == [2, 2]


def test_errors_are_exceptions_that_name_the_cause(flag, flag_path):
    for kind, words, call in [
        (FileNotFoundError, "absent.fbx", lambda: kugutsu.load("absent.fbx")),
        (kugutsu.ModelError, "HTML", lambda: kugutsu.load(b"<html>")),
        (kugutsu.ModelError, "ends", lambda: kugutsu.load(flag_path.read_bytes()[:3000])),
        (kugutsu.LimitError, "keys", lambda: kugutsu.load(flag_path, limits={"keys": 1})),
        (ValueError, "image-pixels", lambda: kugutsu.load(flag_path, limits={"size": 1})),
        (LookupError, "runes", lambda: kugutsu.load(flag_path, encoding="runes")),
        (TypeError, "PathLike", lambda: kugutsu.load(3)),
        (LookupError, "Lean.*Rise", lambda: flag.clip("Fall")),
        (IndexError, "no clip 2", lambda: flag.clip(2)),
        (LookupError, "Hat", lambda: flag.node("Hat")),
    ]:
        with pytest.raises(kind, match=words) as raised:
            call()
        assert type(pickle.loads(pickle.dumps(raised.value))) is type(raised.value)


def test_repr(flag):
    assert repr(flag) == (
        '<Scene "flag.fbx" (ASCII FBX) nodes=4 joints=2 meshes=2 triangles=3 materials=2 clips=["Lean", "Rise"] '
        "warnings=1>"
    )


@pytest.mark.parametrize("work", ["load", "sample", "render", "merge", "save"])
def test_other_threads_run_meanwhile(puppet, work, tmp_path):
    node = next(node for node in puppet.nodes if node.skin)
    path, clip, out = str(puppet.path), puppet.clip(), str(tmp_path / "out.glb")
    call = {
        "load": lambda: kugutsu.load(path),
        "sample": lambda: clip.vertices(node),
        "render": puppet.render,
        "merge": lambda: puppet.merge(puppet),
        "save": lambda: puppet.save(out),
    }[work]
    call()

    # With so long an interval, the other thread runs only when this one gives the interpreter up.
    start, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(start.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        start.set()
        assert any(call() is not None and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def count_frames(path):
    return len(kugutsu.load(path).clip().world_matrices(rate=3000))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_load_after_its_parent_has(puppet):
    expected = count_frames(puppet.path)
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply_async(count_frames, [puppet.path]).get(timeout=120) == expected
