"""Plays each folder's GLB, OBJ and BVH in Blender, and compares Blender and three.js with our pose and picture.

Usage: python compare.py SECONDS FOLDER...
"""

import json
import math
import re
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector, kdtree
from numpy.typing import NDArray

Points = NDArray[np.float64]

# As a share of the model's size. three.js reads only four weights of a vertex.
POSE_ERROR = 1e-3
FOUR_WEIGHTS_ERROR = 2e-2
LEAST_OVERLAP = 0.85


def y_up(points: list[Vector]) -> Points:
    return np.array([(point.x, point.z, -point.y) for point in points])


def distance(a: Points, b: Points) -> float:
    """How far a point of either set lies from the other set, at most."""

    def reach(points: Points, targets: Points) -> float:
        tree = kdtree.KDTree(len(targets))
        for index, target in enumerate(targets):
            tree.insert(target, index)
        tree.balance()
        return float(max(tree.find(point)[2] for point in points))

    return max(reach(a, b), reach(b, a))


def outline(picture: Path) -> NDArray[np.bool_]:
    """What a picture covers, cropped and scaled to a square."""
    image = bpy.data.images.load(str(picture))
    covered = np.array(image.pixels[:])[3::4].reshape(image.size[1], -1) > 0.5
    rows, columns = (np.linspace(it.min(), it.max(), 128).round().astype(int) for it in covered.nonzero())
    return np.asarray(covered[np.ix_(rows, columns)])


def overlap(a: Path, b: Path) -> float:
    first, second = outline(a), outline(b)
    return float((first & second).sum() / (first | second).sum())


def go_to(frame: float) -> None:
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def vertices() -> Points:
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [it.evaluated_get(graph) for it in bpy.context.scene.objects if it.type == "MESH" and it.visible_get()]
    return y_up([it.matrix_world @ vertex.co for it in meshes for vertex in it.data.vertices])


def joints() -> dict[str, Vector]:
    rigs = [it for it in bpy.context.scene.objects if it.type == "ARMATURE"]
    return {re.sub(r"\s", "_", bone.name): it.matrix_world @ bone.head for it in rigs for bone in it.pose.bones}


def play_glb(file: Path, clip: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(file), loglevel=30, disable_bone_shape=True)
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        if data := owner.animation_data:
            strip = next((track.strips[0] for track in data.nla_tracks if track.name == clip), None)
            data.action = strip.action if strip else None
            if strip:
                data.action_slot = strip.action_slot


def render(points: Points, file: Path) -> None:
    scene = bpy.context.scene
    (x, y, z), size = (points.min(0) + points.max(0)) / 2, float(np.linalg.norm(np.ptp(points, axis=0)))
    for light in bpy.data.lights:
        light.energy = 0
    bpy.ops.object.camera_add(location=(x, -z - size, y), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    view = scene.camera.data
    view.type, view.ortho_scale, view.clip_start, view.clip_end = "ORTHO", size, size / 10, size * 2
    scene.world = bpy.data.worlds.new("White")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.view_settings.view_transform, scene.render.film_transparent = "Standard", True
    scene.render.resolution_x = scene.render.resolution_y = 256
    scene.render.filepath = str(file)
    bpy.ops.render.render(write_still=True)


def compare(folder: Path, seconds: float) -> bool:
    lines = (folder / "posed.obj").read_text().splitlines()
    ours = np.array([line.split()[1:4] for line in lines if line.startswith("v ")], dtype=float)
    size = float(np.linalg.norm(np.ptp(ours, axis=0)))
    # three.js does not skin lines, so it is compared on faces alone.
    corners = {int(corner.split("/")[0]) - 1 for line in lines if line.startswith("f ") for corner in line.split()[1:]}
    three = distance(ours[sorted(corners)], np.array(json.loads((folder / "three.json").read_text())))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(folder / "posed.obj"))
    from_obj = vertices()

    frame_time = float((folder / "motion.bvh").read_text().split("Frame Time:")[1].split()[0])
    frame = round(seconds / frame_time)
    bpy.ops.import_anim.bvh(filepath=str(folder / "motion.bvh"), frame_start=1)
    go_to(1 + frame)
    from_bvh = joints()

    play_glb(folder / "model.glb", (folder / "clip.txt").read_text())
    go_to(frame * frame_time * bpy.context.scene.render.fps)
    bvh = max((place - from_bvh[name]).length for name, place in joints().items() if name in from_bvh)
    go_to(seconds * bpy.context.scene.render.fps)
    from_glb = vertices()
    render(from_glb, folder / "blender.png")

    errors = {"three.js": three, "Blender": distance(ours, from_glb), "OBJ": distance(from_obj, from_glb), "BVH": bvh}
    overlaps = {name: overlap(folder / "kugutsu.png", folder / f"{name}.png") for name in ("three", "blender")}
    allowed = dict.fromkeys(errors, POSE_ERROR) | {"three.js": FOUR_WEIGHTS_ERROR}
    agrees = all(errors[name] <= allowed[name] * size for name in errors) and min(overlaps.values()) >= LEAST_OVERLAP
    figures = [f"{name} {error / size:.4%}" for name, error in errors.items()]
    figures += [f"{name}.png {share:.0%}" for name, share in overlaps.items()]
    print("ok    " if agrees else "FAILED", f"{folder.name}:", ", ".join(figures), flush=True)
    return agrees


if __name__ == "__main__":
    results = [compare(Path(folder), float(sys.argv[1])) for folder in sys.argv[2:]]
    sys.exit(not all(results))
