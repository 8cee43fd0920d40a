"""Checks what ufbx can only guess against the values set in Blender itself: from_blender.py KUGUTSU

One scene is exported with several of Blender's axis and unit settings, and each file is converted to glTF.
"""

import json
import math
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

EXPORTS: list[dict[str, Any]] = [
    {},
    {"apply_scale_options": "FBX_SCALE_ALL"},
    {"bake_space_transform": True},
    {"axis_up": "Z", "axis_forward": "Y"},
]


def add(name: str, data: Any) -> Any:
    thing = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(thing)
    return thing


def build() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    material = bpy.data.materials.new("glass")
    values = {"Base Color": (0.1, 0.2, 0.4, 1), "Alpha": 0.25, "Metallic": 0.75, "Roughness": 0.3}
    for name, value in {**values, "Emission Color": (0.5, 0, 0, 1), "Emission Strength": 0.5}.items():
        material.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    mesh = bpy.data.meshes.new("pane")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 2)], [], [(0, 1, 2)])
    mesh.materials.append(material)
    mesh.color_attributes.new("paint", "FLOAT_COLOR", "CORNER").data.foreach_set("color", [0.2, 0.2, 0.2, 1] * 3)
    add("pane", mesh).location = (3, 0, 0)

    bpy.context.view_layer.objects.active = add("rig", bpy.data.armatures.new("rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    bone = bpy.data.armatures["rig"].edit_bones.new("hips")
    bone.head, bone.tail = (0, 0, 1), (0, 0, 2)
    bpy.ops.object.mode_set(mode="OBJECT")

    add("camera", bpy.data.cameras.new("camera")).data.angle = math.radians(90)
    bpy.context.scene.render.resolution_x, bpy.context.scene.render.resolution_y = 1000, 500
    add("spot", bpy.data.lights.new("spot", "SPOT")).data.spot_size = math.radians(60)


def expect(what: str, actual: list[float], expected: list[float]) -> None:
    if any(abs(a - e) > 2e-3 for a, e in zip(actual, expected, strict=True)):
        sys.exit(f"{what} is {actual}, not {expected}")


def check(path: Path) -> None:
    gltf = json.loads(path.read_text())
    nodes = {node["name"]: node for node in gltf["nodes"]}
    for name, distance in [("pane", 3), ("rig", 0), ("hips", 1)]:
        node = nodes[name]
        expect(f"the scale of {name}", node.get("scale", [1, 1, 1]), [1, 1, 1])
        x, _, z, _ = node.get("rotation", [0, 0, 0, 1])
        expect(f"the tilt of {name}", [x, z], [0, 0])
        expect(f"the distance of {name}", [math.hypot(*node.get("translation", [0]))], [distance])

    material = gltf["materials"][0]
    pbr = material["pbrMetallicRoughness"]
    expect("the base colour", pbr["baseColorFactor"], [0.1, 0.2, 0.4, 0.25])
    expect("metalness and roughness", [pbr["metallicFactor"], pbr["roughnessFactor"]], [0.75, 0.3])
    expect("the emission", material["emissiveFactor"], [0.25, 0, 0])
    attributes = gltf["meshes"][0]["primitives"][0]["attributes"]
    expect("the height", [gltf["accessors"][attributes["POSITION"]]["max"][1]], [2])
    colors = gltf["accessors"][attributes["COLOR_0"]]
    start = gltf["bufferViews"][colors["bufferView"]].get("byteOffset", 0) + colors.get("byteOffset", 0)
    code, full = {5126: ("<f", 1), 5123: ("<H", 65535), 5121: ("<B", 255)}[colors["componentType"]]
    expect("the vertex colour", [struct.unpack_from(code, path.with_suffix(".bin").read_bytes(), start)[0] / full], [0.2])

    expect("the field of view", [gltf["cameras"][0]["perspective"]["yfov"]], [2 * math.atan(0.5)])
    spot = gltf["extensions"]["KHR_lights_punctual"]["lights"][0]["spot"]
    expect("the cone", [spot["outerConeAngle"]], [math.radians(30)])


def main(kugutsu: str, folder: Path) -> None:
    build()
    for options in EXPORTS:
        print(f"exported with {options}")
        bpy.ops.export_scene.fbx(filepath=str(folder / "scene.fbx"), **options)
        subprocess.run([kugutsu, "convert", folder / "scene.fbx", "-o", folder / "scene.gltf"], check=True)
        check(folder / "scene.gltf")
    print(f"{len(EXPORTS)} passed, 0 failed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
