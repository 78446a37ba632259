"""The CAD server's tools.

A usual part is a plate with 10 holes, each a feature of its own; a usual sketch has 10 circles, and
a usual assembly 10 components. A drawing shows the plate. Each change is undone off the clock.
Through stdio and HTTP, CPU time leaves out the kernel, which runs in a process of its own.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from cad_models import HOLE_AREA, THICKNESS, Cad, plate_volume
from job import Bench, Call, Job, Json, Tool

SIZES = (2, 100)
Verify = Callable[[Json, int], bool]


@dataclass
class Case:
    """One call on a model of some size."""

    tool: str
    fields: Json | Callable[[Cad], Json]
    verify: Verify
    note: str = ""
    alone: bool = False
    """Whether it starts with no document open, and so also suits the command line."""


def has(field: str) -> Verify:
    return lambda result, _: bool(result[field])


def counts(expected: Callable[[int], int]) -> Verify:
    return lambda result, size: bool(result["count"] == expected(size))


def changes_by(volume: float) -> Verify:
    return lambda result, _: math.isclose(
        result["measured_change"]["volume_change"], volume, rel_tol=1e-5
    )


def is_plate(result: Json, holes: int) -> bool:
    return math.isclose(result["volume"], plate_volume(holes))


def is_doubled(result: Json, holes: int) -> bool:
    return math.isclose(
        result["measured_change"]["after"]["volume"], 2 * plate_volume(holes)
    )


def with_edge(fields: Json) -> Callable[[Cad], Json]:
    return lambda cad: {**fields, "edges": [cad.first("list_edges", near=[0, 0, 5])]}


def after(tool: str, before: Json, fields: Json) -> Callable[[Cad], Json]:
    """Makes another call first."""

    def prepare(cad: Cad) -> Json:
        cad(tool, **before)
        return fields

    return prepare


def last_hole(cad: Cad) -> Json:
    features = cad("list_features")["features"]
    return {
        "name": [entry["name"] for entry in features if entry["type"] == "Hole"][-1]
    }


def forgetting(part: str, fields: Json) -> Callable[[Cad], Json]:
    """Changes a part first, though not its shape, so that no answer about it is remembered."""

    def prepare(cad: Cad) -> Json:
        active = cad("get_model_info")
        cad("open_model", file_path=f"{part}.part.json")
        cad("create_axis", reference="X")
        cad("activate_document", name=active["name"])
        cad("list_drawing_views" if active["kind"] == "drawing" else "list_components")
        return fields

    return prepare


HOLE = HOLE_AREA * THICKNESS
ENDS = {"x1": -50, "y1": -50, "x2": -20, "y2": -30}
POINTS = {"points": [{"x": -50, "y": -50}, {"x": -20, "y": -40}, {"x": -30, "y": -20}]}
ARC = {
    "center_x": -9,
    "center_y": 0,
    "start_x": -9,
    "start_y": 1,
    "end_x": -9,
    "end_y": -1,
}
SKETCH = [
    Case("add_line", ENDS, has("id")),
    Case("add_centerline", ENDS, has("id")),
    Case("add_rectangle", ENDS, has("id")),
    Case("add_circle", {"center_x": -9, "center_y": 0, "radius": 1}, has("id")),
    Case("add_arc", ARC, has("id")),
    Case("add_polygon", {"radius": 1}, has("id")),
    Case("add_ellipse", {"major_axis": 2, "minor_axis": 1}, has("id")),
    Case("add_spline", POINTS, has("id")),
    Case("add_polyline", POINTS, has("ids")),
    Case("add_slot", {**ENDS, "width": 3}, has("ids")),
    Case(
        "delete_sketch_entities",
        {"ids": ["Circle1"]},
        lambda r, n: r["closed_profiles"] == n - 1,
    ),
    Case("exit_sketch", {}, lambda r, n: r["closed_profiles"] == n),
]

DRILL = {"plane": "Plane1", "center_x": 100, "center_y": 120, "diameter": 4}
ROW = {"features": ["Hole1"], "direction": "Y", "count": 2, "spacing": 120}
RING = {"features": ["Hole1"], "axis": "Z", "count": 2, "angle": -22}
PART = [
    Case("create_sketch", {"plane": "Front"}, has("name")),
    Case("edit_sketch", {"sketch_name": "Disc"}, has("name")),
    Case(
        "create_extrusion",
        {"sketch_name": "Disc", "depth": 2},
        changes_by(50 * math.pi),
    ),
    Case(
        "create_cut_extrude",
        {"sketch_name": "Disc", "depth": 2},
        changes_by(-50 * math.pi),
    ),
    Case("create_revolve", {"sketch_name": "Section"}, changes_by(250 * math.pi)),
    Case(
        "create_sweep",
        {"sketch_name": "Disc", "path": "Path"},
        changes_by(250 * math.pi),
    ),
    Case("create_loft", {"profiles": ["Disc", "Tip"]}, changes_by(147 * math.pi)),
    Case("create_hole", DRILL, changes_by(-HOLE)),
    Case("add_fillet", with_edge({"radius": 2}), changes_by((math.pi - 4) * THICKNESS)),
    Case("add_chamfer", with_edge({"distance": 2}), changes_by(-2 * THICKNESS)),
    Case(
        "create_shell",
        lambda cad: {
            "thickness": 1,
            "remove_faces": [cad.first("list_faces", side="top")],
        },
        lambda r, n: 0 < r["measured_change"]["after"]["volume"] < plate_volume(n) / 2,
    ),
    Case("pattern_linear", ROW, changes_by(-HOLE)),
    Case("pattern_circular", RING, changes_by(-HOLE)),
    Case("mirror_feature", {"mirror_plane": "Right"}, is_doubled),
    Case("create_reference_plane", {"reference": "Top", "offset": 5}, has("normal")),
    Case("create_axis", {"reference": "X"}, has("direction")),
    Case("rename_feature", {"name": "Hole1", "new_name": "First"}, has("name")),
    Case("suppress_feature", last_hole, changes_by(HOLE), note="the last hole"),
    Case("delete_feature", last_hole, changes_by(HOLE), note="the last hole"),
    Case(
        "set_dimension",
        {"name": "D1@Boss-Extrude1", "value": 20},
        is_doubled,
        note="the first feature's",
    ),
    Case("undo", after("create_hole", DRILL, {}), changes_by(HOLE)),
    Case("set_material", {"material": "steel"}, has("density")),
    Case("list_features", {}, counts(lambda n: n + 9)),
    Case("list_model_dimensions", {}, has("items")),
    Case("get_dimension", {"name": "D1@Hole2"}, lambda r, _: r["value"] == 4),
    Case("get_model_info", {}, is_plate),
    Case("get_mass_properties", {}, is_plate),
    Case("list_faces", {}, counts(lambda n: n + 6)),
    Case("list_edges", {}, counts(lambda n: 2 * n + 12)),
    Case(
        "measure_entities",
        lambda cad: {
            "entities": [
                cad.first("list_faces", side=side) for side in ("front", "back")
            ]
        },
        lambda r, _: r["distance"] == THICKNESS,
    ),
    Case("export_image", {}, has("view_orientation")),
    Case("export_step", {"file_path": "out"}, has("bytes")),
    Case("export_stl", {"file_path": "out"}, has("triangles")),
    Case("export_glb", {"file_path": "out"}, has("triangles")),
    Case("save_as", {"file_path": "plate"}, has("file_path")),
    Case("save_file", {}, has("file_path")),
    Case("list_open_documents", {}, has("items")),
    Case("activate_document", {"name": "plate"}, has("active")),
    Case("close_model", after("create_part", {"name": "spare"}, {}), has("closed")),
    Case("open_model", {"file_path": "plate.part.json"}, has("active"), alone=True),
    Case(
        "open_model",
        {"file_path": "plate.step"},
        has("active"),
        alone=True,
        note="STEP",
    ),
    Case("create_part", {"name": "new"}, has("active"), alone=True),
    Case("create_assembly", {"name": "new"}, has("active"), alone=True),
]

MATE = {
    "component_a": "pin-1",
    "entity_a": "Front",
    "component_b": "pin-2",
    "entity_b": "Front",
}
ASSEMBLY = [
    Case(
        "insert_component",
        {"file_path": "pin.part.json", "z": 50},
        changes_by(180 * math.pi),
    ),
    Case(
        "move_component",
        {"component": "pin-2", "z": 5},
        lambda r, _: r["position"][2] == 5,
    ),
    Case("add_mate", MATE, has("name")),
    Case("list_components", {}, counts(lambda n: n)),
    Case("check_interference", forgetting("pin", {}), counts(lambda n: n - 1)),
    Case("get_bill_of_materials", {}, lambda r, n: r["items"][0]["quantity"] == n),
]

VIEW = "Drawing View1"
SECTION = {
    "parent_view": VIEW,
    "section_line_start": [50, 100],
    "section_line_end": [50, 200],
    "view_position_x": 300,
    "view_position_y": 180,
}
NOTE = {"text": "Break all edges.", "position_x": 30, "position_y": 40}
STANDARD = {"name": "new", "model_path": "plate.part.json", "standard_views": True}
DRAWING = [
    Case(
        "create_drawing_view",
        forgetting(
            "plate", {"orientation": "left", "position_x": 350, "position_y": 180}
        ),
        has("outline"),
    ),
    Case("create_section_view", forgetting("plate", SECTION), has("section_area")),
    Case("update_drawing_view", {"view": VIEW, "scale": 0.5}, has("outline")),
    Case(
        "add_dimension",
        {"view": VIEW, "dimension_type": "horizontal"},
        lambda r, _: r["value"] == 220,
    ),
    Case("add_note", NOTE, has("name")),
    Case("update_title_block", {"revision": "B"}, has("revision")),
    Case("list_drawing_views", {}, has("items")),
    Case("export_pdf", {"file_path": "out"}, has("bytes")),
    Case("export_svg", {"file_path": "out"}, has("bytes")),
    Case("export_dxf", {"file_path": "out"}, has("bytes")),
    Case("create_drawing", forgetting("plate", STANDARD), has("views"), "four views"),
]


@dataclass
class Subject:
    """A kind of model, and the calls that are timed on it."""

    file: str
    unit: str
    make: Callable[[Cad, int], None]
    cases: list[Case]


SUBJECTS = [
    Subject("sketched.part.json", "circles", Cad.circles, SKETCH),
    Subject("plate.part.json", "holes", Cad.plate, PART),
    Subject("pins.assembly.json", "components", Cad.pins, ASSEMBLY),
    Subject("sheet.drawing.json", "holes", Cad.sheet, DRAWING),
]


def tool(bench: Bench, subject: Subject, case: Case, size: int) -> Tool:
    workspace = bench.folder / f"{subject.make.__name__}-{size}"
    workspace.mkdir(exist_ok=True)

    def set_up(call: Call) -> None:
        if not (workspace / subject.file).exists():
            subject.make(Cad(call), size)
            Cad(call)("save_as", file_path=subject.file)

    def arguments(call: Call) -> Json:
        cad = Cad(call)
        cad.return_to(None if case.alone else subject.file)
        fields = case.fields(cad) if callable(case.fields) else case.fields
        return {"input_data": fields} if fields else {}

    return Tool(
        [bench.cad, "--workspace", str(workspace), "--timeout", "600"],
        case.tool,
        arguments,
        lambda result: case.verify(result, size),
        set_up,
        command_line=case.alone,
        keep_server=True,
    )


def jobs(bench: Bench) -> Iterator[Job]:
    for subject in SUBJECTS:
        for case in subject.cases:
            name = f"`{case.tool}`, {case.note}" if case.note else f"`{case.tool}`"
            yield Job(name, subject.unit, SIZES, partial(tool, bench, subject, case))
