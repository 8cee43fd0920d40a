"""Builds the sample marionette in Blender, and exports it as assets/puppet.fbx.

Run it with a Python that has Blender as a module (`pip install bpy==5.0.1`): python assets/source/puppet.py
The puppet stands on the origin, one metre tall, facing -Y with Z up.
"""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import cos, pi, radians, sin, tau
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Vector
from numpy.typing import NDArray

Point = tuple[float, float, float]
Weights = dict[str, float]
Field = NDArray[np.float64]

# The texture: the head fills its upper half, and eight swatches the lower.

ATLAS = 512
SWATCHES = ("wood", "walnut", "tunic", "stripes", "red", "cream", "gold", "sleeve")
WOOD, WALNUT, HAIR, INK = (250, 214, 168), (140, 88, 50), (92, 52, 34), (44, 28, 28)
RED, CREAM, GOLD, BLUE, ROSE = (208, 54, 50), (248, 240, 222), (240, 182, 62), (40, 134, 166), (240, 128, 112)


class Canvas:
    """Paints shapes that are given as a signed distance in pixels, negative inside."""

    def __init__(self, width: int, height: int, color: Point) -> None:
        self.y, self.x = np.mgrid[:height, :width] + 0.5
        self.pixels = np.full((height, width, 3), color, dtype=np.float64)

    def paint(self, distance: Field, color: Point, softness: float = 1.0, opacity: float = 1.0) -> None:
        cover = np.clip(0.5 - distance / softness, 0, 1)[..., None] * opacity
        self.pixels += (np.array(color) - self.pixels) * cover

    def oval(self, x: float, y: float, width: float, height: float) -> Field:
        distance: Field = (np.hypot((self.x - x) / width, (self.y - y) / height) - 1) * min(width, height)
        return distance

    def arc(self, x: float, y: float, reach: float, sag: float, thickness: float) -> Field:
        along = np.clip((self.x - x) / reach, -1, 1)
        distance: Field = np.hypot(self.x - x - along * reach, self.y - y - sag * (1 - along**2)) - thickness
        return distance

    def grain(self, lines: int) -> None:
        turn = self.x / self.pixels.shape[1] * tau
        wave = np.sin(turn * lines + 1.6 * np.sin(self.y / 31 + 3 * turn) + 2.5 * np.sin(5 * turn))
        self.paint((0.6 - wave) * 3, HAIR, softness=2.5, opacity=0.06)


def paint_head() -> Canvas:
    head = Canvas(ATLAS, ATLAS // 2, WOOD)
    head.grain(44)
    middle = ATLAS / 2
    away = np.abs(head.x - middle)
    hairline = 82 + 13 * np.abs(np.sin(away * pi / 34)) + 86 * np.clip((away - 96) / 70, 0, 1)
    head.paint(head.y - hairline, HAIR)
    for side in (-1, 1):
        eye = middle + side * 35
        head.paint(head.oval(middle + side * 60, 154, 16, 12), ROSE, softness=7, opacity=0.8)
        head.paint(head.oval(eye, 129, 11, 15), INK)
        head.paint(head.oval(eye - 3.5, 123, 4, 4.6), (255, 255, 255))
        head.paint(head.oval(eye + 4, 136, 1.8, 1.8), (255, 255, 255))
        head.paint(head.arc(eye + side * 2, 107, 10, -3.5, 1.5), HAIR)
    mouth = np.maximum(head.oval(middle, 161, 21, 20), 161 - head.y)
    head.paint(mouth, (120, 30, 36))
    head.paint(np.maximum(mouth + 1.5, head.oval(middle, 181, 13, 9)), ROSE)
    return head


def paint_swatch(name: str) -> Canvas:
    grounds = {"wood": WOOD, "walnut": WALNUT, "tunic": BLUE, "sleeve": BLUE, "cream": CREAM, "gold": GOLD}
    swatch = Canvas(ATLAS // 4, ATLAS // 4, grounds.get(name, RED))
    x, y = swatch.x, swatch.y
    if name in ("wood", "walnut"):
        swatch.grain(9)
    elif name == "stripes":
        swatch.paint(np.abs((y + 4) % 30 - 15) - 6, CREAM)
    elif name == "sleeve":
        swatch.paint(np.abs(x % 20 - 4) - 3, CREAM)
    elif name == "tunic":
        swatch.paint(94 - y, CREAM)
        swatch.paint(103 + np.abs(x % 10 - 4) * 1.6 - y, RED)
        swatch.paint(np.abs(y - 73) - 6, HAIR)
        swatch.paint(np.abs(np.maximum(np.abs(x - 64) * 1.8, np.abs(y - 73)) - 6) - 1.6, GOLD)
    return swatch


def save_texture(path: Path) -> bpy.types.Image:
    rows = [np.hstack([paint_swatch(name).pixels for name in row]) for row in (SWATCHES[:4], SWATCHES[4:])]
    colors = np.vstack([paint_head().pixels, *rows])[::-1] / 255
    image = bpy.data.images.new(path.stem, ATLAS, ATLAS)
    image.pixels.foreach_set(np.dstack([colors, np.ones((ATLAS, ATLAS))]).astype(np.float32).ravel())
    image.filepath_raw, image.file_format = str(path), "PNG"
    image.save()
    return image


def atlas_uv(paint: str, across: float, up: float) -> tuple[float, float]:
    if paint == "head":
        return across, 0.52 + up * 0.46
    row, column = divmod(SWATCHES.index(paint), 4)
    # The margin keeps the neighbouring swatches out of the smaller mipmaps.
    return (column + (4 + across * 120) / 128) / 4, (1 - row + (4 + up * 120) / 128) / 4


# The skeleton: each bone's parent, head and tail.


def skeleton() -> dict[str, tuple[str | None, Point, Point]]:
    bones: dict[str, tuple[str | None, Point, Point]] = {
        "Hips": (None, (0, 0, 0.40), (0, 0, 0.48)),
        "Spine": ("Hips", (0, 0, 0.48), (0, 0, 0.56)),
        "Chest": ("Spine", (0, 0, 0.56), (0, 0, 0.67)),
        "Head": ("Chest", (0, 0, 0.67), (0, 0, 0.98)),
        "Cap": ("Head", (0, 0.03, 0.98), (0.05, 0.05, 1.12)),
        "CapTip": ("Cap", (0.05, 0.05, 1.12), (0.19, 0.06, 1.10)),
        "Cross": (None, (0, 0, 1.27), (0, 0, 1.35)),
    }
    for side, x in (("L", 1), ("R", -1)):
        chains = (
            ("Chest", ("Arm", "Forearm", "Hand"), ((0.115, 0, 0.6), (0.2, 0, 0.5), (0.26, 0, 0.41), (0.3, 0, 0.35))),
            (
                "Hips",
                ("Thigh", "Shin", "Foot"),
                ((0.06, 0, 0.39), (0.065, 0, 0.23), (0.07, 0, 0.08), (0.07, -0.1, 0.03)),
            ),
        )
        for parent, names, joints in chains:
            for name, (head, tail) in zip(names, pairwise((x * a, b, c) for a, b, c in joints), strict=True):
                bones[f"{name}.{side}"] = (parent, head, tail)
                parent = f"{name}.{side}"
    return bones


BONES = skeleton()


# The body: every piece is turned on a lathe.


@dataclass
class Body:
    """One mesh, with the weights of each vertex and the UVs of each corner."""

    positions: list[Vector] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)
    uvs: list[tuple[float, float]] = field(default_factory=list)

    def turn(
        self,
        paint: str,
        bones: Sequence[str],
        rings: Sequence[tuple[Vector, float]],
        sides: int = 12,
        outline: Callable[[float], float] = lambda _: 1.0,
    ) -> None:
        """Adds a surface through `rings`, each a centre and a radius. The weight passes along `bones` meanwhile."""
        starts, last = [], len(rings) - 1
        for index, (centre, radius) in enumerate(rings):
            axis = (rings[min(index + 1, last)][0] - rings[max(index - 1, 0)][0]).normalized()
            back = (Vector((0, 1, 0)) if abs(axis.y) < 0.9 else Vector((0, 0, 1))).cross(axis).cross(-axis).normalized()
            angles = [side / sides * tau for side in range(sides if radius else 1)]
            starts.append(len(self.positions))
            self.positions += [
                centre + (back * cos(a) + axis.cross(back) * sin(a)) * radius * outline(a) for a in angles
            ]
            place = index / last * (len(bones) - 1)
            shares = {bone: 1 - abs(place - rank) for rank, bone in enumerate(bones) if abs(place - rank) < 1}
            self.weights += [shares] * len(angles)
        for ring in range(last):
            for side in range(sides):
                corners = ((ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side))
                # A ring of no radius is one vertex, which makes the face a triangle.
                face = {starts[r] + (s % sides if rings[r][1] else 0): (s / sides, r / last) for r, s in corners}
                self.faces.append(list(face))
                self.uvs += [atlas_uv(paint, *uv) for uv in face.values()]

    def ball(self, paint: str, bone: str, centre: Sequence[float], radii: float | Point, sides: int = 12) -> None:
        first, steps = len(self.positions), sides * 2 // 3
        arc = [step / steps * pi for step in range(steps + 1)]
        self.turn(paint, [bone], [(Vector((0, 0, -cos(a))), round(sin(a), 6)) for a in arc], sides)
        self.positions[first:] = [Vector(centre) + it * vector_of(radii) for it in self.positions[first:]]

    def rod(
        self, paint: str, bones: Sequence[str], ends: Sequence[Sequence[float]], radii: Sequence[float], sides: int = 12
    ) -> None:
        start, end = map(Vector, ends)
        rings = [(start.lerp(end, index / (len(radii) - 1)), radius) for index, radius in enumerate(radii)]
        self.turn(paint, bones, rings, sides)


def vector_of(size: float | Point) -> Vector:
    return Vector(size if isinstance(size, tuple) else (size,) * 3)


def upright(*profile: tuple[float, float]) -> list[tuple[Vector, float]]:
    return [(Vector((0, 0, height)), radius) for height, radius in profile]


def add_trunk(body: Body) -> None:
    heights = (0.355, 0.35, 0.39, 0.425, 0.46, 0.495, 0.53, 0.565, 0.6, 0.635, 0.66)
    radii = (0.0, 0.158, 0.144, 0.128, 0.112, 0.11, 0.116, 0.118, 0.112, 0.088, 0.04)
    tunic = upright(*zip(heights, radii, strict=True))
    body.turn("tunic", ["Hips", "Hips", "Spine", "Chest", "Chest"], tunic, 24, lambda a: 1 - 0.12 * cos(a) ** 2)
    for height, bone in ((0.53, "Spine"), (0.58, "Chest")):
        body.ball("gold", bone, (0, -0.103, height), (0.014, 0.009, 0.014), 9)
    ruff = upright((0.625, 0.06), (0.626, 0.12), (0.642, 0.142), (0.664, 0.125), (0.685, 0.05))
    body.turn("cream", ["Chest"], ruff, 48, lambda a: 0.92 + 0.1 * abs(sin(6 * a)))


def add_head(body: Body) -> range:
    """Gives the vertices of the nose."""
    body.ball("head", "Head", (0, 0, 0.825), (0.182, 0.168, 0.162), 30)
    for x in (-1, 1):
        body.ball("wood", "Head", (x * 0.18, -0.005, 0.81), (0.026, 0.018, 0.034), 9)
    brim = [(-0.02, 0.13), (-0.016, 0.156), (0.004, 0.164), (0.024, 0.15), (0.03, 0.12)]
    lean, seat = Vector((0.08, 0.22, 1)).normalized(), Vector((0.008, 0.022, 0.93))
    body.turn("cream", ["Head"], [(seat + lean * rise, radius) for rise, radius in brim], 24)
    bend, tip = Vector((0.03, 0.08, 1.25)), Vector((0.2, 0.06, 1.085))
    steps = [step / 12 for step in range(13)]
    cone = [(seat.lerp(bend, t).lerp(bend.lerp(tip, t), t), 0.135 * (1 - t) ** 1.35 + 0.011) for t in steps]
    body.turn("stripes", ["Head", "Cap", "CapTip", "CapTip"], cone, 18)
    body.ball("gold", "CapTip", tip, 0.034)
    first = len(body.positions)
    nose = ((-0.15, 0.024), (-0.175, 0.023), (-0.194, 0.02), (-0.204, 0.013), (-0.208, 0.0))
    body.turn("wood", ["Head"], [(Vector((0, y, 0.795)), radius) for y, radius in nose])
    return range(first, len(body.positions))


def add_limbs(body: Body, side: str, x: int) -> None:
    arm, forearm, hand, thigh, shin, foot = (
        f"{it}.{side}" for it in ("Arm", "Forearm", "Hand", "Thigh", "Shin", "Foot")
    )
    body.ball("sleeve", arm, (x * 0.128, 0, 0.585), 0.052)
    for bone, girth in ((arm, 0.025), (forearm, 0.026), (shin, 0.032)):
        body.rod("wood", [bone], BONES[bone][1:], [girth * it for it in (0.5, 0.98, 1.05, 0.97, 0.85, 0.5)])
    body.rod("red", [thigh], BONES[thigh][1:], (0.04, 0.054, 0.056, 0.05, 0.038, 0.012))
    for bone, radius in ((forearm, 0.024), (hand, 0.019), (shin, 0.03), (foot, 0.025)):
        body.ball("walnut", bone, BONES[bone][1], radius, 9)
    body.ball("cream", hand, (x * 0.285, 0, 0.372), (0.039, 0.031, 0.042))
    body.ball("cream", hand, (x * 0.25, -0.016, 0.372), 0.017, 9)
    body.ball("walnut", foot, (x * 0.073, -0.035, 0.038), (0.05, 0.088, 0.038), 15)
    body.ball("gold", foot, (x * 0.073, -0.095, 0.068), 0.016, 9)
    body.rod("cream", [hand, "Cross"], ((x * 0.29, 0, 0.39), (x * 0.29, 0, 1.27)), (0.002, 0.002), 4)


def add_cross(body: Body) -> None:
    for end in (Vector((0.31, 0, 0)), Vector((0, 0.19, 0))):
        ends = [Vector(BONES["Cross"][1]) + end * way for way in (-1, 1)]
        body.rod("walnut", ["Cross"], ends, (0.011, 0.015, 0.011), 9)
        for knob in ends:
            body.ball("red", "Cross", knob, 0.02, 9)
    body.rod("cream", ["Head", "Cross"], ((0, 0.16, 0.86), (0, 0.17, 1.27)), (0.002, 0.002), 4)


def make_rig() -> bpy.types.Object:
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    rig["fib"] = 0.0
    return rig


def make_puppet(rig: bpy.types.Object, image: bpy.types.Image) -> None:
    body = Body()
    add_trunk(body)
    nose = add_head(body)
    add_limbs(body, "L", 1)
    add_limbs(body, "R", -1)
    add_cross(body)

    mesh = bpy.data.meshes.new("Puppet")
    mesh.from_pydata(body.positions, [], body.faces, shade_flat=False)
    mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", np.ravel(body.uvs))
    material = bpy.data.materials.new("Paint")
    shader, texture = material.node_tree.nodes["Principled BSDF"], material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image, shader.inputs["Roughness"].default_value = image, 0.45
    material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    mesh.materials.append(material)

    puppet = bpy.data.objects.new("Puppet", mesh)
    bpy.context.collection.objects.link(puppet)
    puppet.parent = puppet.modifiers.new("Skin", "ARMATURE").object = rig
    groups = {name: puppet.vertex_groups.new(name=name) for name in BONES}
    for vertex, weights in enumerate(body.weights):
        for name, weight in weights.items():
            groups[name].add([vertex], weight, "ADD")

    # The nose grows. The rig drives it, so that one action holds a whole clip.
    puppet.shape_key_add(name="Basis")
    fib = puppet.shape_key_add(name="Fib")
    for vertex in nose:
        fib.data[vertex].co.y -= 0.16 * min((-0.15 - body.positions[vertex].y) / 0.044, 1)
    driver = fib.driver_add("value").driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = rig, '["fib"]'


# The clips: each is a function from the phase of its cycle, in radians, to a pose.


@dataclass
class Pose:
    """Turns of bones in degrees about the puppet's axes, the shift of its hips, and the weight of its blend shape."""

    turns: dict[str, Point]
    shift: Point = (0, 0, 0)
    fib: float = 0.0


def wave(phase: float) -> Pose:
    sway, flap = sin(phase), sin(3 * phase)
    turns: dict[str, Point] = {
        "Spine": (0, 3 + 2 * sway, 4),
        "Head": (-3, 5 + 4 * sin(phase - 0.6), 10),
        "Cap": (0, 5 * sin(phase - 1.2), 0),
        "CapTip": (0, 12 * sin(phase - 1.8), 0),
        "Arm.R": (-18, 62 + 5 * flap, 0),
        "Forearm.R": (0, 42 + 20 * flap, 0),
        "Hand.R": (0, 18 * sin(3 * phase - 0.8), 0),
        "Arm.L": (4 * sway, 6, 0),
        "Forearm.L": (-16, 4 + 4 * sway, 0),
        "Foot.L": (0, 0, 14),
        "Foot.R": (0, 0, -14),
        "Cross": (0, 9 + 3 * flap, 0),
    }
    return Pose(turns)


def walk(phase: float) -> Pose:
    turns: dict[str, Point] = {
        "Hips": (0, 3 * cos(phase), 7 * sin(phase)),
        "Chest": (2, -3 * cos(phase), -13 * sin(phase)),
        "Head": (3 * sin(2 * phase), 4 * cos(phase - 0.7), 6 * sin(phase)),
        "Cap": (7 * sin(2 * phase - 1), 0, 0),
        "CapTip": (0, 14 * sin(2 * phase - 2), 0),
        "Cross": (0, 7 * sin(phase), -10 * sin(phase)),
    }
    for side, x, step in (("L", 1, phase), ("R", -1, phase + pi)):
        turns[f"Thigh.{side}"] = (30 * sin(step) - 10, 0, 0)
        turns[f"Shin.{side}"] = (8 + 55 * max(0, -cos(step + 0.35)) ** 2, 0, 0)
        turns[f"Foot.{side}"] = (8 * sin(step - 0.6), 0, x * 6)
        turns[f"Arm.{side}"] = (-32 * sin(step), x * 8, 0)
        turns[f"Forearm.{side}"] = (-26 - 16 * sin(step - 0.5), 0, 0)
    return Pose(turns, (0, 0, 0.008 * cos(2 * phase) - 0.006))


def dance(phase: float) -> Pose:
    beat = 2 * phase
    turns: dict[str, Point] = {
        "Hips": (0, -7 * sin(beat), 14 * sin(phase)),
        "Spine": (0, 5 * sin(beat - 0.4), 0),
        "Chest": (0, 7 * sin(beat - 0.6), 0),
        "Head": (-4, 9 * sin(beat - 1), 12 * sin(phase)),
        "Cap": (0, 10 * sin(beat - 1.7), 0),
        "CapTip": (0, 22 * sin(beat - 2.4), 0),
        "Cross": (0, 12 * sin(beat), 10 * sin(phase)),
    }
    for side, x, step in (("L", 1, beat), ("R", -1, beat + pi)):
        kick = max(0, sin(step)) ** 2
        turns[f"Thigh.{side}"] = (-62 * kick, -x * (3 + 14 * kick), 0)
        turns[f"Shin.{side}"] = (66 * max(0, sin(step + 0.4)) ** 2, 0, 0)
        turns[f"Foot.{side}"] = (14 * kick, 0, x * 12)
        turns[f"Arm.{side}"] = (-16, -x * (30 - 30 * sin(step)), 0)
        turns[f"Forearm.{side}"] = (-12, -x * (22 - 34 * sin(step - 0.6)), 0)
        turns[f"Hand.{side}"] = (0, x * 22 * sin(step - 1.2), 0)
    return Pose(turns, (-0.025 * sin(beat), 0, 0.025 * sin(beat) ** 2), sin(phase / 2) ** 4)


def add_clip(rig: bpy.types.Object, name: str, frames: int, pose_at: Callable[[float], Pose]) -> None:
    animation = rig.animation_data_create()
    animation.action = bpy.data.actions.new(name)
    for frame in range(frames + 1):
        pose = pose_at(frame / frames * tau)
        for bone in rig.pose.bones:
            rest = bone.bone.matrix_local.to_quaternion()
            turn = Euler([radians(it) for it in pose.turns.get(bone.name, (0, 0, 0))]).to_quaternion()
            bone.rotation_quaternion = rest.inverted() @ turn @ rest
            bone.location = rest.inverted() @ Vector(pose.shift if bone.parent is None else (0, 0, 0))
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            bone.keyframe_insert("location", frame=frame)
        rig["fib"] = pose.fib
        rig.keyframe_insert('["fib"]', frame=frame)
    strip = animation.nla_tracks.new().strips.new(name, 0, animation.action)
    strip.extrapolation, animation.action = "NOTHING", None


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 24
    with tempfile.TemporaryDirectory() as folder:
        rig = make_rig()
        make_puppet(rig, save_texture(Path(folder) / "puppet.png"))
        for name, frames, pose_at in (("Wave", 48, wave), ("Walk", 24, walk), ("Dance", 60, dance)):
            add_clip(rig, name, frames, pose_at)
        # After the last clip has ended, the puppet is at rest: the file's default pose.
        scene.frame_set(100)
        # The exporter records where it wrote, which should not be anybody's home folder.
        exported = Path(folder) / "puppet.fbx"
        bpy.ops.export_scene.fbx(
            filepath=str(exported),
            path_mode="COPY",
            embed_textures=True,
            add_leaf_bones=False,
            use_mesh_modifiers=False,
            bake_anim_use_all_actions=False,
        )
        shutil.copy(exported, Path(__file__).resolve().parents[1])


if __name__ == "__main__":
    main()
