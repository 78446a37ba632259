"""Prints what programs other than the server make of the bolted assembly's exports in a folder."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from ezdxf import recover
from ezdxf.lldxf.encoding import decode_dxf_unicode
from OCP.BRepGProp import BRepGProp  # type: ignore[import-untyped]
from OCP.GProp import GProp_GProps  # type: ignore[import-untyped]
from OCP.STEPControl import STEPControl_Reader  # type: ignore[import-untyped]
from OCP.TopoDS import TopoDS_Iterator  # type: ignore[import-untyped]


def read_step(path):
    """The volume and the origin of each of the root's components."""
    reader = STEPControl_Reader()
    reader.ReadFile(str(path))
    reader.TransferRoots()
    children, components = TopoDS_Iterator(reader.OneShape()), []
    while children.More():
        properties = GProp_GProps()
        BRepGProp.VolumeProperties_s(children.Value(), properties)
        origin = children.Value().Location().Transformation().TranslationPart()
        components.append({"volume": properties.Mass(), "origin": origin.Coord()})
        children.Next()
    return components


def read_dxf(path):
    document, auditor = recover.readfile(path)
    entities = document.modelspace()
    circles = entities.query('CIRCLE[layer=="VISIBLE"]')
    return {
        "faults": [entry.message for entry in auditor.errors + auditor.fixes],
        "units": document.units,
        "hidden_linetype": document.layers.get("HIDDEN").dxf.linetype,
        "circles": sorted(
            [*circle.dxf.center.vec2, circle.dxf.radius] for circle in circles
        ),
        "texts": [decode_dxf_unicode(text.dxf.text) for text in entities.query("TEXT")],
    }


def poppler(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8")


def read_pdf(path):
    text = poppler("pdftotext", path, "-")
    return {
        "faults": text.stderr,
        "text": text.stdout,
        "info": poppler("pdfinfo", path).stdout,
    }


def read_svg(path):
    return [element.text for element in ElementTree.parse(path).findall(".//{*}text")]


readers = {"step": read_step, "dxf": read_dxf, "pdf": read_pdf, "svg": read_svg}
print(
    json.dumps(
        {
            kind: read(Path(sys.argv[1], f"bolted.{kind}"))
            for kind, read in readers.items()
        }
    )
)
