"""Prints what programs other than the server make of the exports in a folder."""

import json
import sys
from pathlib import Path

import trimesh
from OCP.BRepCheck import BRepCheck_Analyzer  # type: ignore[import-untyped]
from OCP.BRepGProp import BRepGProp  # type: ignore[import-untyped]
from OCP.GProp import GProp_GProps  # type: ignore[import-untyped]
from OCP.STEPControl import STEPControl_Reader  # type: ignore[import-untyped]


def read(step):
    reader = STEPControl_Reader()
    reader.ReadFile(str(step))
    reader.TransferRoots()
    properties = GProp_GProps()
    BRepGProp.VolumeProperties_s(reader.OneShape(), properties, 1e-9)
    stl = trimesh.load_mesh(step.with_suffix(".stl"))
    return {
        "step_volume": properties.Mass(),
        "step_valid": BRepCheck_Analyzer(reader.OneShape()).IsValid(),
        "stl_watertight": bool(stl.is_watertight and stl.is_winding_consistent),
        "stl_volume": stl.volume,
        "glb_volume": trimesh.load_mesh(step.with_suffix(".glb")).volume,
    }


print(json.dumps({step.stem: read(step) for step in Path(sys.argv[1]).glob("*.step")}))
