//! Reading, adding and changing dimensions.

use std::collections::BTreeMap;

use glam::DVec3;
use plaintool::{Error, Result};

use super::api::*;
use super::change::taking_back;
use super::references::Pick;
use super::session::{Model, refused};
use super::tree::Entry;
use crate::model::dimension::{DimensionInfo, Quantity};
use crate::model::drawing::DimensionType;
use crate::model::geometry::tidy;
use crate::model::report::MeasuredChange;

/// How many of a feature's dimensions are looked for by their default names, `D1` onwards.
const NUMBERED: u32 = 8;

fn quantity(dimension: &Dimension) -> Result<(&'static str, Quantity)> {
    Ok(match dimension.GetType()? {
        swDimensionParamTypeDoubleAngular => ("angle", Quantity::Angle(-360.0, 360.0)),
        swDimensionParamTypeInteger => ("count", Quantity::Count(1)),
        _ => ("length", Quantity::Position),
    })
}

pub(super) fn describe(dimension: &Dimension) -> Result<DimensionInfo> {
    let (meaning, quantity) = quantity(dimension)?;
    let system = dimension
        .GetSystemValue3(swThisConfiguration, Unused)?
        .plain(0);
    let value = match quantity {
        Quantity::Angle(..) => Degrees::from_system(system).0,
        Quantity::Count(_) => system,
        _ => Mm::from_system(system).0,
    };
    // A full name ends with the document's, after a second @.
    let name = dimension
        .FullName()?
        .split('@')
        .take(2)
        .collect::<Vec<_>>()
        .join("@");
    Ok(DimensionInfo {
        name,
        meaning: meaning.to_owned(),
        value: tidy(value),
        unit: quantity.unit().to_owned(),
    })
}

/// Sets a dimension, and reads it back.
pub(super) fn assign(dimension: &Dimension, value: f64) -> Result<()> {
    let (meaning, quantity) = quantity(dimension)?;
    quantity.check(meaning, value)?;
    let system = match quantity {
        Quantity::Angle(..) => Degrees(value).to_system(),
        Quantity::Count(_) => value,
        _ => Mm(value).to_system(),
    };
    let status = dimension.SetSystemValue3(system, swSetValue_InThisConfiguration, Unused)?;
    let now = describe(dimension)?;
    if status == swSetValue_DrivenDimension {
        Err(refused(format!(
            "{} is driven: it follows other dimensions, and cannot be set.",
            now.name
        )))
    } else if status != swSetValue_Successful || (now.value - value).abs() > 1e-6 {
        Err(refused(format!(
            "SolidWorks did not accept {value} for {}.",
            now.name
        )))
    } else {
        Ok(())
    }
}

impl Model<'_> {
    pub(super) fn dimension(&self, name: &str) -> Result<Dimension> {
        self.doc.Parameter(name.trim())?.ok_or_else(|| {
            Error::not_found(format!(
                "No dimension is named {name:?}. Use `list_model_dimensions` to see them."
            ))
            .code("DIMENSION_NOT_FOUND")
        })
    }

    /// A feature's own dimensions. Only those on display can be walked, and showing them would
    /// change the document, so the default names are tried as well.
    pub(super) fn dimensions_of(&self, entry: &Entry) -> Result<Vec<DimensionInfo>> {
        let mut found = Vec::new();
        for number in 1..=NUMBERED {
            found.extend(self.doc.Parameter(&format!("D{number}@{}", entry.name))?);
        }
        let mut next = entry.feature.GetFirstDisplayDimension()?;
        while let Some(display) = next {
            found.push(display.GetDimension2(0)?);
            next = entry.feature.GetNextDisplayDimension(&display)?;
        }
        // The walk includes the dimensions of a feature's sketch. D10 sorts after D9.
        let mut own = BTreeMap::new();
        let suffix = format!("@{}", entry.name);
        for dimension in &found {
            let info = describe(dimension)?;
            if info.name.ends_with(&suffix) {
                own.insert((info.name.len(), info.name.clone()), info);
            }
        }
        Ok(own.into_values().collect())
    }

    pub(super) fn set_dimension(&self, name: &str, value: f64) -> Result<MeasuredChange> {
        let dimension = self.dimension(name)?;
        let own = describe(&dimension)?.value;
        if self.open_sketch()?.is_some() {
            // A rebuild would close the sketch. Its features follow when it is closed.
            let size = self.size()?;
            return self
                .step(|| assign(&dimension, value))
                .map(|()| MeasuredChange::new(size, size));
        }
        self.change(|change| {
            let put_back = || {
                if describe(&dimension)?.value != own {
                    assign(&dimension, own)?;
                }
                self.doc.EditRebuild3()
            };
            assign(&dimension, value)
                .and_then(|()| change.measure())
                .map_err(|error| taking_back(error, put_back()))
        })
    }

    /// Dimensions what is selected, with the text at a place in the model or on the sheet.
    pub(super) fn dimension_selection(
        &self,
        kind: DimensionType,
        at: DVec3,
    ) -> Result<DisplayDimension> {
        let add = match kind {
            DimensionType::Linear | DimensionType::Angular => Doc::AddDimension2,
            DimensionType::Horizontal => Doc::AddHorizontalDimension2,
            DimensionType::Vertical => Doc::AddVerticalDimension2,
            DimensionType::Diameter => Doc::AddDiameterDimension2,
            DimensionType::Radius => Doc::AddRadialDimension2,
        };
        let unfit = || refused("SolidWorks cannot put that type of dimension on those entities.");
        let display = add(&self.doc, Mm(at.x), Mm(at.y), Mm(at.z))?.ok_or_else(unfit)?;
        // Whether two lines get a distance or an angle is SolidWorks' choice.
        if matches!(quantity(&display.GetDimension2(0)?)?.1, Quantity::Angle(..))
            != (kind == DimensionType::Angular)
        {
            return Err(taking_back(
                unfit(),
                self.remove_annotation(display.GetAnnotation()?),
            ));
        }
        Ok(display)
    }

    pub(super) fn remove_annotation(&self, annotation: Annotation) -> Result<()> {
        self.select([(Pick::Annotation(annotation), 0)])?;
        let deleted = self.doc.Extension()?.DeleteSelection2(Default::default())?;
        if deleted {
            Ok(())
        } else {
            Err(refused("SolidWorks did not delete the annotation."))
        }
    }
}
