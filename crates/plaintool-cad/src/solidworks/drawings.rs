//! Setting up a sheet, and the tools for drawings.

use glam::DVec2;
use plaintool::{Context, Result};

use super::SolidWorks;
use super::api::{self, *};
use super::change::taking_back;
use super::documents::paper;
use super::session::{Model, Session, plain, refused};
use crate::adapter::Drawings;
use crate::model::drawing::{
    DrawnDimension, NewDimension, NewDrawing, NewNote, NewSection, NewView, Projection,
    SheetFormat, TitleBlock, ViewChange, ViewInfo,
};
use crate::model::output::View;
use crate::model::report::{DocumentInfo, DocumentKind};
use crate::workspace::FilePath;

/// The custom property of a drawing that holds the path, in the workspace, of its own model.
pub(super) const OWN_MODEL: &str = "plaintool model";

impl Session {
    fn create_drawing(&self, shown: Option<&FilePath>, new: &NewDrawing) -> Result<DocumentInfo> {
        let drawing = self.create(DocumentKind::Drawing, &new.name, new.sheet_format)?;
        drawing
            .set_up(shown, new)
            .map_err(|error| taking_back(error, drawing.close().map(drop)))?;
        drawing.info()
    }
}

impl<'a> Model<'a> {
    pub(super) fn sheet(&self) -> Result<Sheet> {
        self.require(DocumentKind::Drawing)?;
        self.doc.cast::<Drawing>().GetCurrentSheet()
    }

    /// Makes sure that what is added next belongs to the sheet, and not to a view.
    pub(super) fn leave_view(&self) -> Result<()> {
        self.doc
            .cast::<Drawing>()
            .ActivateSheet(&self.sheet()?.GetName()?)
    }

    pub(super) fn enter_view(&self, view: &api::View) -> Result<()> {
        let entered = self.doc.cast::<Drawing>().ActivateView(&view.GetName2()?)?;
        if entered {
            Ok(())
        } else {
            Err(refused("SolidWorks could not activate the view."))
        }
    }

    fn set_up(&self, shown: Option<&FilePath>, new: &NewDrawing) -> Result<()> {
        let sheet = self.sheet()?;
        let extent = new.sheet_format.extent();
        let own = sheet.GetProperties2()?;
        let is_first_angle = new.projection == Projection::FirstAngle;
        let format = own.plain(1) as i32;
        let scale = [own.plain(2), own.plain(3)];
        sheet.SetProperties2(
            paper(new.sheet_format),
            format,
            scale[0],
            scale[1],
            is_first_angle,
            Mm(extent.x),
            Mm(extent.y),
            own.plain(7) != 0.0,
        )?;
        if !sheet.GetProperties2()?.place(5).abs_diff_eq(extent, 0.5) {
            return Err(refused(
                "SolidWorks kept the paper size of its default drawing template. Ask for that size.",
            ));
        }
        self.update_title_block(TitleBlock {
            title: Some(new.name.clone()),
            ..Default::default()
        })?;
        let Some(file) = shown else { return Ok(()) };
        self.load_reference(file)?;
        self.set_property(OWN_MODEL, file.shown())?;
        if new.standard_views {
            let lay_out = if is_first_angle {
                Drawing::Create1stAngleViews2
            } else {
                Drawing::Create3rdAngleViews2
            };
            if !lay_out(&self.doc.cast(), &plain(file.full()))? {
                return Err(refused(format!(
                    "SolidWorks made no views of {:?}.",
                    file.shown()
                )));
            }
            // The three views leave one corner free, and the title block has the lower right.
            let DVec2 { x, y } = extent
                * if is_first_angle {
                    DVec2::new(0.75, 0.4)
                } else {
                    DVec2::splat(0.75)
                };
            let orientation = View::Isometric;
            let scale = None;
            let hidden_lines = None;
            self.add_view(
                shown,
                &NewView {
                    model_path: None,
                    orientation,
                    position_x: x,
                    position_y: y,
                    scale,
                    hidden_lines,
                },
            )?;
        }
        Ok(())
    }
}

impl Drawings for SolidWorks {
    fn create_drawing(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        drawing: &NewDrawing,
    ) -> Result<DocumentInfo> {
        let file = model.cloned();
        let drawing = drawing.clone();
        self.run(context, move |session| {
            session.create_drawing(file.as_ref(), &drawing)
        })
    }

    fn views(&self, context: &Context) -> Result<Vec<ViewInfo>> {
        self.on_model(context, |model| {
            model
                .sheet()?
                .GetViews()?
                .iter()
                .map(|view| model.describe_view(view))
                .collect()
        })
    }

    fn add_view(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        view: &NewView,
    ) -> Result<ViewInfo> {
        let file = model.cloned();
        let view = view.clone();
        self.on_model(context, move |model| model.add_view(file.as_ref(), &view))
    }

    fn add_section(&mut self, context: &Context, section: &NewSection) -> Result<ViewInfo> {
        let section = section.clone();
        self.on_model(context, move |model| model.add_section(&section))
    }

    fn change_view(&mut self, context: &Context, change: &ViewChange) -> Result<ViewInfo> {
        let change = change.clone();
        self.on_model(context, move |model| model.change_view(&change))
    }

    fn add_dimension(&mut self, context: &Context, new: &NewDimension) -> Result<DrawnDimension> {
        let new = new.clone();
        self.on_model(context, move |model| model.add_dimension(&new))
    }

    fn add_note(&mut self, context: &Context, note: &NewNote) -> Result<String> {
        let note = note.clone();
        self.on_model(context, move |model| model.add_note(&note))
    }

    fn update_title_block(&mut self, context: &Context, change: TitleBlock) -> Result<TitleBlock> {
        self.on_model(context, |model| model.update_title_block(change))
    }

    fn export_sheet(&self, context: &Context, format: SheetFormat) -> Result<Vec<u8>> {
        self.on_model(context, move |model| {
            model.require(DocumentKind::Drawing)?;
            model.translate(format.endings()[0], &[])
        })
    }
}
