"""The models that the CAD jobs work on, and a way to make calls on them."""

import math
from dataclasses import dataclass
from typing import Any

from job import Call, Json

WIDTH, DEPTH, THICKNESS = 220, 140, 10
"""The plate lies on the Front plane. Its holes leave y above 105 free."""
HOLE_AREA = math.pi * 2**2


def plate_volume(holes: int) -> float:
    return (WIDTH * DEPTH - holes * HOLE_AREA) * THICKNESS


@dataclass
class Cad:
    """A CAD server, whose tools take their fields as keywords."""

    call: Call

    def __call__(self, tool: str, /, **fields: Any) -> Json:
        return self.call(tool, {"input_data": fields} if fields else {})

    def first(self, tool: str, /, **filters: Any) -> str:
        """The id of the first face or edge that passes the filters."""
        return str(self(tool, **filters)["items"][0]["id"])

    def sketch(self, plane: str, name: str, tool: str, /, **figure: Any) -> None:
        self("create_sketch", plane=plane, sketch_name=name)
        self(tool, **figure)
        self("exit_sketch")

    def return_to(self, file: str | None) -> None:
        """Makes a file active as it was saved, or with no file closes everything."""
        while documents := self("list_open_documents")["items"]:
            if file and documents[0].get("file_path") == file:
                break
            self("close_model")
        if file and self("open_model", file_path=file)["modified"]:
            self("undo")

    def plate(self, holes: int) -> None:
        """A plate in which each hole is a feature of its own."""
        self("create_part", name="plate")
        self.sketch("Front", "Outline", "add_rectangle", x1=0, y1=0, x2=WIDTH, y2=DEPTH)
        self("create_extrusion", sketch_name="Outline", depth=THICKNESS)
        front = self.first("list_faces", side="front")
        for hole in range(holes):
            x, y = 10 + hole % 20 * 10, 10 + hole // 20 * 10
            self("create_hole", plane=front, center_x=x, center_y=y, diameter=4)
        self.tooling()
        self("export_step", file_path="plate")

    def sheet(self, holes: int) -> None:
        """A drawing with the plate's front view."""
        self.plate(holes)
        self("save_as", file_path="plate")
        self("create_drawing", name="sheet", model_path="plate.part.json")
        self("create_drawing_view", position_x=150, position_y=150, scale=1)

    def tooling(self) -> None:
        """Sketches over the plate's free strip, for features to be made from."""
        self("create_reference_plane", reference="Front", offset=THICKNESS)
        self("create_reference_plane", reference="Front", offset=THICKNESS + 9)
        self.sketch("Plane1", "Disc", "add_circle", center_x=30, center_y=120, radius=5)
        self.sketch("Plane2", "Tip", "add_circle", center_x=30, center_y=120, radius=3)
        self("create_reference_plane", reference="Top", offset=120)
        self.sketch("Plane3", "Path", "add_line", x1=30, y1=-10, x2=30, y2=-20)
        self("create_sketch", plane="Plane3", sketch_name="Section")
        self("add_rectangle", x1=60, y1=-10, x2=65, y2=-20)
        self("add_centerline", x1=60, y1=0, x2=60, y2=-20)
        self("exit_sketch")

    def circles(self, count: int) -> None:
        """A part whose open sketch has this many circles."""
        self("create_part", name="sketched")
        self("create_sketch", plane="Front")
        for n in range(count):
            self("add_circle", center_x=n % 20 * 10, center_y=n // 20 * 10, radius=2)

    def pins(self, count: int) -> None:
        """An assembly of a row of pins, each of which overlaps the next."""
        self("create_part", name="pin")
        self.sketch("Front", "Round", "add_circle", center_x=0, center_y=0, radius=3)
        self("create_extrusion", sketch_name="Round", depth=20)
        self("save_as", file_path="pin")
        self("create_assembly", name="pins")
        for n in range(count):
            self("insert_component", file_path="pin.part.json", x=5 * n, y=n * n / 1000)
