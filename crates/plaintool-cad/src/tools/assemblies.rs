//! Putting parts together, and checking the result.

use plaintool::Tool;
use plaintool::prelude::*;

use super::Listing;
use super::documents::document_name;
use crate::Cad;
use crate::model::assembly::{
    AddedMate, BillItem, ComponentChange, ComponentMove, Interference, NewComponent, NewMate,
    PlacedComponent,
};
use crate::model::geometry::tidy;
use crate::model::report::{DocumentInfo, DocumentKind};

#[data]
struct NewAssembly {
    /// What to call the assembly, such as "gearbox". A number is added if the name is taken.
    #[arg(length = 1..=80)]
    name: String,
}

/// Start an assembly with no components, in which saved parts are put together.
///
/// Use it once the parts are in files, then call [`insert_component`] for each. To model one solid
/// piece, use [`create_part`]. Changes: adds the active document, with no file until [`save_as`].
/// Returns: the document's `name` and `kind`.
#[tool(adds, stable)]
fn create_assembly(
    cad: &mut Cad,
    /// The assembly to start. `name` is required.
    input_data: NewAssembly,
) -> Result<DocumentInfo> {
    cad.adapter
        .create(DocumentKind::Assembly, document_name(&input_data.name)?)
}

/// Place an instance of a saved part, sub-assembly or STEP file in the active assembly.
///
/// Use it once for each copy, then position the copy with [`add_mate`]. It stays linked to its
/// file, and follows edits to it. Needs: an open assembly, and a file from [`save_as`].
/// Changes: adds a component. Returns: its `name` (such as "bolt-1"), `position`, whether it is
/// `fixed`, and `measured_change`.
#[tool(adds, stable)]
fn insert_component(
    cad: &mut Cad,
    context: &Context,
    /// The component to add. `file_path` is required.
    input_data: NewComponent,
) -> Result<ComponentChange> {
    let file = cad.workspace.resolve(&input_data.file_path)?;
    cad.adapter.insert_component(context, &file, &input_data)
}

#[data]
struct Components {
    /// How many components there are, on all pages.
    count: usize,
    #[serde(flatten)]
    page: Page<PlacedComponent>,
}

/// Show where each top-level component of the assembly is, and how free it still is to move.
///
/// Use it to check positions after mating, or to find a component's name. For nested components
/// and for mates, use [`list_features`]. Needs: an open assembly. Read-only. Returns: `count` and
/// `items`, each with `name`, `file_path`, `position`, `rotation` and `degrees_of_freedom`.
#[tool(reads, stable)]
fn list_components(
    cad: &Cad,
    context: &Context,
    /// Which page to show. Nothing is required.
    input_data: Listing,
) -> Result<Components> {
    let components = cad.adapter.placed_components(context)?;
    Ok(Components {
        count: components.len(),
        page: input_data.paging.page(components)?,
    })
}

/// Put a component at given coordinates or turn it, or fix or free it.
///
/// Use it to set a position outright, or to work a mechanism: what is mated to the component
/// follows, and a place that its mates forbid is an error. For a lasting relation to another
/// component, use [`add_mate`]. Needs: an open assembly. Changes: where components are.
/// Returns: its `position` and `rotation`, what `also_moved`, and `measured_change`.
#[tool(sets, stable)]
fn move_component(
    cad: &mut Cad,
    context: &Context,
    /// Where it goes. `component` is required; whatever is left out stays as it is.
    input_data: ComponentMove,
) -> Result<ComponentChange> {
    cad.adapter.move_component(context, &input_data)
}

/// Constrain two components by their faces, edges, planes or axes, and move them to suit.
///
/// Use it to seat a bolt (concentric, then coincident) or to set a gap. Get ids from
/// [`list_faces`] or [`list_edges`] with `feature` set to the component's name. Mates combine, and
/// one that conflicts is refused. For bare coordinates, use [`move_component`]. Needs: an open
/// assembly with two components. Changes: adds a mate, and moves components that are not fixed.
/// Returns: its `name`, the two `components` as they now are, and which `moved`.
#[tool(adds, stable)]
fn add_mate(
    cad: &mut Cad,
    context: &Context,
    /// The mate to add. `component_a`, `entity_a`, `component_b` and `entity_b` are required.
    input_data: NewMate,
) -> Result<AddedMate> {
    input_data.check()?;
    cad.adapter.add_mate(context, &input_data)
}

#[data]
struct Inspection {
    /// Report only overlaps that involve one of these components; by default, [], all.
    #[arg(default)]
    components: Vec<String>,
    /// The next_offset of an earlier result; by default 0.
    #[arg(default = 0)]
    offset: usize,
}

#[data]
struct Overlaps {
    /// The pairs of parts that overlap, largest first.
    interferences: Vec<Interference>,
    /// How many pairs overlap in all.
    count: usize,
    /// The sum of all their volumes, in mm³.
    total_volume: f64,
    /// The offset that lists the rest; absent unless the list is too long for one result.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

/// Find the parts of the assembly that collide, and measure the volume that each pair shares.
///
/// Use it after mating, to verify that everything fits. Parts that only touch are not reported. For
/// the clearance between two faces, use [`measure_entities`]. Needs: an open assembly. Read-only.
/// Returns: `count`, `total_volume` and `interferences`, each with its two `components`, its
/// `volume` (mm³) and its `center`.
#[tool(reads, stable)]
fn check_interference(
    cad: &Cad,
    context: &Context,
    /// What to check. Nothing is required.
    input_data: Inspection,
) -> Result<Overlaps> {
    let mut all = cad.adapter.interferences(context, &input_data.components)?;
    all.sort_by(|a, b| b.volume.total_cmp(&a.volume));
    let count = all.len();
    let total_volume = tidy(all.iter().fold(0.0, |sum, overlap| sum + overlap.volume));
    let (interferences, next_offset) =
        super::fitting(context.page_budget(), all, input_data.offset)?;
    Ok(Overlaps {
        interferences,
        count,
        total_volume,
        next_offset,
    })
}

#[data]
struct BillQuery {
    /// List each sub-assembly as one item, instead of counting the parts in it.
    #[arg(default)]
    top_level_only: bool,
    #[arg(flatten)]
    paging: Paging,
}

#[data]
struct Bill {
    /// How many different items there are, on all pages.
    count: usize,
    #[serde(flatten)]
    page: Page<BillItem>,
}

/// Count how many of each part the assembly needs, with their materials and masses.
///
/// Use it for a parts list or an order. For where each instance is, use [`list_components`].
/// Needs: an open assembly. Read-only. Returns: `count` and `items`, each with `name`,
/// `file_path`, `quantity`, `material`, `unit_mass` and `total_mass` (kg).
#[tool(reads, stable)]
fn get_bill_of_materials(
    cad: &Cad,
    context: &Context,
    /// How to count. Nothing is required: the default counts parts at every depth.
    input_data: BillQuery,
) -> Result<Bill> {
    let items = cad
        .adapter
        .bill_of_materials(context, input_data.top_level_only)?;
    Ok(Bill {
        count: items.len(),
        page: input_data.paging.page(items)?,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        create_assembly,
        insert_component,
        list_components,
        move_component,
        add_mate,
        check_interference,
        get_bill_of_materials
    ]
}
