//! Dimensions, notes and the title block of a drawing.

use glam::DVec2;
use plaintool::{Error, Result};

use super::api::*;
use super::change::taking_back;
use super::dimensions::describe;
use super::session::{Model, refused};
use crate::model::drawing::{DrawnDimension, NewDimension, NewNote, TitleBlock};
use crate::model::report::DocumentKind;

const MM_PER_POINT: f64 = 25.4 / 72.0;

/// The custom properties behind the fields of a [`TitleBlock`], in their order.
const TITLE_PROPERTIES: [&str; 8] = [
    "Description",
    "DrawingNumber",
    "Revision",
    "CompanyName",
    "DrawnBy",
    "CheckedBy",
    "EngineeringApproval",
    "DrawnDate",
];

/// What SolidWorks would replace in a note or a property: links to properties, and tags such as
/// `<FONT>` and `<MOD-DIAM>`. It has no way to escape them.
fn check_plain(text: &str) -> Result<()> {
    let upper = text.to_uppercase();
    let has_tag = text
        .split('<')
        .skip(1)
        .any(|rest| rest.starts_with(char::is_alphabetic) && rest.contains('>'));
    if has_tag || upper.contains("$PRP") || (text.contains('"') && text.contains('@')) {
        return Err(Error::invalid_input(
            "SolidWorks would read part of the text as a link or a tag. Leave out $PRP, <WORD>, and @ together with double quotes.",
        ));
    }
    Ok(())
}

pub(super) fn describe_dimension(display: &DisplayDimension) -> Result<DrawnDimension> {
    let info = describe(&display.GetDimension2(0)?)?;
    Ok(DrawnDimension {
        name: info.name,
        value: Some(info.value),
        text: None,
        problem: None,
    })
}

impl Model<'_> {
    /// Selects, in a view, the faces and edges of its model that have these ids.
    fn select_in<'i>(&self, view: &View, ids: impl IntoIterator<Item = &'i String>) -> Result<()> {
        let shown = self.shown_in(view)?;
        self.enter_view(view)?;
        self.doc.ClearSelection2(true)?;
        for id in ids {
            if !view.SelectEntity(&shown.entity(id)?, true)? {
                return Err(refused(format!(
                    "SolidWorks could not select {id} in the view. Give an edge that the view shows."
                )));
            }
        }
        Ok(())
    }

    pub(super) fn add_dimension(&self, new: &NewDimension) -> Result<DrawnDimension> {
        let view = self.view(&new.view)?;
        if new.entity1.is_none() {
            return Err(Error::not_supported(
                "SolidWorks dimensions only entities. Give the two outermost edges as `entity1` and `entity2`.",
            ));
        }
        let outline = view.GetOutline()?;
        // Each new one goes a step further out from the view's upper right corner.
        let beside =
            outline.place(2) + DVec2::splat(8.0) * view.GetDisplayDimensions()?.len() as f64;
        let place = new.position()?.unwrap_or(beside);
        let added = self.step(|| {
            self.select_in(&view, new.entity1.iter().chain(&new.entity2))?;
            let display = self.dimension_selection(new.dimension_type, place.extend(0.0))?;
            let keep = swDoNotChangePrecisionSetting;
            display.SetPrecision3(new.precision.into(), keep, keep, keep)?;
            describe_dimension(&display)
        });
        self.leave_view().and(added)
    }

    pub(super) fn add_note(&self, new: &NewNote) -> Result<String> {
        check_plain(&new.text)?;
        self.leave_view()?;
        let added = self.step(|| {
            // A note gets an arrow to whatever is selected.
            match (&new.view, &new.leader_attachment) {
                (Some(view), id) => self.select_in(&self.view(view)?, id)?,
                (None, Some(_)) => {
                    return Err(Error::invalid_input(
                        "`leader_attachment` needs the `view` that shows it.",
                    ));
                }
                (None, None) => self.doc.ClearSelection2(true)?,
            }
            let note = self
                .doc
                .InsertNote(&new.text)?
                .ok_or_else(|| refused("SolidWorks did not add the note."))?;
            let annotation = note.GetAnnotation()?;
            let height = new.font_size * MM_PER_POINT;
            note.SetHeight(Mm(height))?;
            // SolidWorks places a note by its upper left corner.
            if !annotation.SetPosition2(Mm(new.position_x), Mm(new.position_y + height), Mm(0.0))? {
                return Err(taking_back(
                    refused("SolidWorks did not put the note there."),
                    self.remove_annotation(annotation),
                ));
            }
            annotation.GetName()
        });
        self.leave_view().and(added)
    }

    pub(super) fn update_title_block(&self, mut block: TitleBlock) -> Result<TitleBlock> {
        self.require(DocumentKind::Drawing)?;
        block
            .fields()
            .iter()
            .filter_map(|(_, text)| text.as_deref())
            .try_for_each(check_plain)?;
        for ((_, field), property) in block.fields().into_iter().zip(TITLE_PROPERTIES) {
            if let Some(text) = field {
                self.set_property(property, text)?;
            }
            *field = self.property(property)?;
        }
        self.doc.EditRebuild3()?;
        Ok(block)
    }
}
