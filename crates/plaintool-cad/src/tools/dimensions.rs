//! Reading and changing the numbers that drive a model.

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::model::dimension::DimensionInfo;
use crate::model::report::MeasuredChange;

#[data]
struct DimensionQuery {
    /// List only the dimensions of this feature or sketch, such as "Sketch1".
    feature: Option<String>,
    #[arg(flatten)]
    paging: Paging,
}

/// List the numbers that drive the model: depths, radii, counts, and each sketch entity's sizes
/// and coordinates.
///
/// Use it to find the name to give [`set_dimension`]. For one whose name is known, use
/// [`get_dimension`]. Needs: an open part or assembly. Read-only. Returns: `items`, each with
/// `name` (such as "D1@Boss-Extrude1"), `meaning`, `value` and `unit`.
#[tool(reads, stable, family = "editing")]
fn list_model_dimensions(
    cad: &Cad,
    /// Which dimensions to list. Nothing is required.
    input_data: DimensionQuery,
) -> Result<Page<DimensionInfo>> {
    input_data
        .paging
        .page(cad.adapter.dimensions(input_data.feature.as_deref())?)
}

#[data]
struct DimensionName {
    /// The dimension's full name, such as "D1@Boss-Extrude1".
    name: String,
}

/// Read the present value of one named dimension.
///
/// Use it to check a value before changing it. To find names, use [`list_model_dimensions`]; for
/// a distance between faces, use [`measure_entities`]. Needs: an open part or assembly. Read-only.
/// Returns: its `name`, `meaning`, `value` and `unit`.
#[tool(reads, stable, family = "editing")]
fn get_dimension(
    cad: &Cad,
    /// The dimension to read. `name` is required.
    input_data: DimensionName,
) -> Result<DimensionInfo> {
    cad.adapter.dimension(&input_data.name)
}

#[data]
struct NewValue {
    /// The dimension's full name, such as "D1@Boss-Extrude1" or "D2@Sketch1".
    name: String,
    /// Its new value: mm for a length, degrees for an angle, or a count.
    value: f64,
}

#[data]
struct Resized {
    #[serde(flatten)]
    dimension: DimensionInfo,
    /// Its value before the change.
    previous_value: f64,
    /// Volume and bounding box before and after.
    measured_change: MeasuredChange,
}

/// Change one number of a feature, a sketch entity or a mate, and rebuild the model to match.
///
/// Use it to resize or move something instead of modelling it again; names come from
/// [`list_model_dimensions`]. Joined sketch curves stay joined, and later features stay on their
/// faces and edges. Needs: an open part or assembly. Changes: the dimension and every feature after
/// it. Returns: its `meaning`, `value`, `previous_value` and `measured_change`.
#[tool(sets, stable, family = "editing")]
fn set_dimension(
    cad: &mut Cad,
    context: &Context,
    /// The change to make. `name` and `value` are required.
    input_data: NewValue,
) -> Result<Resized> {
    let previous_value = cad.adapter.dimension(&input_data.name)?.value;
    let measured_change = cad
        .adapter
        .set_dimension(context, &input_data.name, input_data.value)?;
    Ok(Resized {
        dimension: cad.adapter.dimension(&input_data.name)?,
        previous_value,
        measured_change,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![list_model_dimensions, get_dimension, set_dimension]
}
