//! What each tool's description says of SolidWorks.

use plaintool::{Level, Tool};

const UNTRIED: &str = "It has never been run on SolidWorks";

/// Where a tool's own description, which is written for the kernel, does not hold.
fn difference(tool: &str) -> Option<&'static str> {
    Some(match tool {
        "create_sketch" => {
            "the origin and axes are SolidWorks' choice, so read them from the result"
        }
        "add_rectangle" | "add_polygon" => "the id is those of the sides, joined by commas",
        "delete_sketch_entities" => "the ids are listed by `check_sketch_fully_defined` instead",
        "list_model_dimensions" => "a sketch has only those that `add_sketch_dimension` added",
        "create_loft" => "a ruled loft takes only two profiles",
        "undo" => "it also takes back changes that were made by hand",
        "export_image" => "it cannot show a drawing",
        "insert_component" => "a STEP file must first be opened and saved as a part",
        "list_components" => "it gives no degrees of freedom",
        "check_interference" => "it gives no centres",
        "create_drawing" => "the border and title block are those of the user's template",
        "create_drawing_view" => "there is no isometric_back view",
        "create_section_view" => "it gives no area",
        "add_dimension" => "it always needs entity1, and gives no text",
        "export_dxf" => "the user's export options decide whether a scaled view is true size",
        _ => return None,
    })
}

pub(super) fn offer(tool: Tool) -> Tool {
    let level = match (tool.name(), difference(tool.name())) {
        ("export_svg", _) => Level::Planned("SolidWorks writes no SVG.".into()),
        (_, Some(difference)) => Level::Experimental(format!("{UNTRIED}, where {difference}.")),
        (_, None) => Level::Experimental(format!("{UNTRIED}.")),
    };
    tool.at_most(level)
}
