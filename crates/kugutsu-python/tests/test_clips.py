import numpy as np
import pytest
from numpy.testing import assert_allclose

import kugutsu


def test_clips_are_found_by_name_or_index(flag):
    assert flag.clip() == flag.clip("lean") == flag.clips[0]
    assert (flag.clip(-1).name, flag.clip(1).duration, flag.clip(1).frame_rate) == ("Rise", 2, 30)


def test_a_whole_clip_is_one_array(flag):
    clip, tip = flag.clip("Rise"), flag.node("Tip")
    assert clip.world_matrices().shape == (61, 4, 4, 4)
    assert clip.morph_weights().shape == (61, 1)
    assert clip.times(rate=2).tolist() == [0, 0.5, 1, 1.5, 2]
    heights = [2, 2.5, 3, 3.5, 4]
    assert_allclose(clip.world_matrices([tip], rate=2)[:, 0, :, 3], [[0, y, 0, 1] for y in heights], atol=1e-4)
    local = [[0, y, 0, 0, 0, 0, 1, 1, 1, 1] for y in heights]
    assert_allclose(clip.local_transforms([tip], rate=2)[:, 0], local, atol=1e-4)
    assert clip.world_matrices([], rate=2).shape == (5, 0, 4, 4)


def test_skinned_vertices(flag):
    node = flag.node("旗")
    points = np.array([[[0, 0, 0.1], [1, 0, 0.1], [1 + t, 2, 0.1], [t, 2, 0.1]] for t in (0, 0.5, 1)])
    assert_allclose(flag.clip("Lean").vertices(node, rate=2), points[:, node.mesh.vertex_points], atol=1e-4)


def test_skinning_in_numpy_gives_the_same_vertices(puppet):
    clip = puppet.clip("Walk")
    assert not clip.morph_weights().any()
    node = next(node for node in puppet.nodes if node.skin)
    mesh, palette = node.mesh, clip.world_matrices(node.skin.joints, rate=8) @ node.skin.inverse_binds
    matrices = np.einsum("fvkij,vk->fvij", palette[:, mesh.joints], mesh.weights)
    expected = np.einsum("fvij,vj->fvi", matrices[..., :3, :3], mesh.vertices) + matrices[..., :3, 3]
    assert np.ptp(expected, axis=0).max() > 0.1
    assert_allclose(clip.vertices(node, rate=8), expected, atol=1e-5)


def test_merge_adds_clips_to_a_new_scene(flag, flag_path, tmp_path):
    other = tmp_path / "other.fbx"
    other.write_bytes(flag_path.read_bytes().replace(b"::Lean", b"::Sway").replace(b"a: 0,100\n", b"a: 0,-300\n"))
    for merged in [flag.merge(kugutsu.load(other)), kugutsu.load(flag_path, clips=[other])]:
        assert [clip.name for clip in merged.clips] == ["Lean", "Rise", "Sway"]
        assert_allclose(merged.world_matrices("Sway", 1)[merged.node("Tip").index, :3, 3], [-3, 2, 0], atol=1e-4)
    assert len(flag.clips) == 2


def test_mistakes_are_named(flag, puppet):
    for kind, words, call in [
        (ValueError, "rate", lambda: flag.clip().world_matrices(rate=0)),
        (kugutsu.LimitError, "limit", lambda: flag.clip().times(rate=1e30)),
        (ValueError, "another scene", lambda: flag.clip().world_matrices(puppet.joints)),
        (ValueError, "no mesh", lambda: flag.clip().vertices(flag.node("Tip"))),
        (ValueError, "outside", lambda: flag.world_matrices("Lean", 5)),
        (ValueError, "nothing that it animates", lambda: flag.merge(puppet)),
    ]:
        with pytest.raises(kind, match=words):
            call()
