//! Adding, arranging and describing the views on a sheet.

use super::drawings::OWN_MODEL;
use glam::{DVec2, DVec3, Vec3Swizzles};
use plaintool::{Error, Result};

use super::annotations::describe_dimension;
use super::api::{self, *};
use super::change::taking_back;
use super::references::Pick;
use super::segments;
use super::session::{Model, refused};
use crate::model::drawing::{NewSection, NewView, ViewChange, ViewInfo};
use crate::model::geometry::{rounded, tidy};
use crate::model::output::View;
use crate::model::sketch::Figure;
use crate::suggest::nearest;
use crate::workspace::FilePath;

/// Each standard view, and its place among a model's named views.
const VIEWS: [(View, swStandardViews_e); 7] = [
    (View::Front, swFrontView),
    (View::Back, swBackView),
    (View::Left, swLeftView),
    (View::Right, swRightView),
    (View::Top, swTopView),
    (View::Bottom, swBottomView),
    (View::Isometric, swIsometricView),
];

/// A direction of a view's sheet, as one of its model.
fn in_model(view: &api::View, direction: DVec3) -> Result<DVec3> {
    Ok(view
        .ModelToViewTransform()?
        .read()?
        .inverse()
        .transform_vector3(direction)
        .normalize())
}

/// Where a view is seen from. It is measured, since the names of views depend on the language.
fn orientation(view: &api::View) -> Result<Option<View>> {
    let eye = in_model(view, DVec3::Z)?;
    Ok(VIEWS
        .into_iter()
        .map(|(view, _)| view)
        .find(|view| (view.axes() * eye).z > 1.0 - 1e-6))
}

impl<'a> Model<'a> {
    pub(super) fn view(&self, name: &str) -> Result<api::View> {
        let views = self.sheet()?.GetViews()?;
        let names: Vec<_> = views
            .iter()
            .map(api::View::GetName2)
            .collect::<Result<_>>()?;
        let index = names
            .iter()
            .position(|own| own.to_lowercase() == name.trim().to_lowercase())
            .ok_or_else(|| {
                let hint = nearest(name, names.iter().map(String::as_str));
                Error::not_found(format!(
                    "The sheet has no view {name:?}.{hint} Use `list_drawing_views` to see them."
                ))
                .code("VIEW_NOT_FOUND")
            })?;
        Ok(views[index].clone())
    }

    /// The model that a view shows. A section's is its parent's.
    pub(super) fn shown_in(&self, view: &api::View) -> Result<Model<'a>> {
        match (view.ReferencedDocument()?, view.GetBaseView()?) {
            (Some(doc), _) => self.session.model(doc),
            (None, Some(parent)) => self.shown_in(&parent),
            (None, None) => {
                Err(Error::precondition("The view's model is not loaded.")
                    .code("MISSING_REFERENCE"))
            }
        }
    }

    pub(super) fn latest_view_model(&self) -> Result<Model<'a>> {
        let view = self.sheet()?.GetViews()?.pop();
        self.shown_in(&view.ok_or_else(|| {
            Error::precondition("The drawing has no view yet. Use `create_drawing_view` first.")
        })?)
    }

    pub(super) fn describe_view(&self, view: &api::View) -> Result<ViewInfo> {
        let pair = |place: DVec2| place.to_array().map(|value| rounded(value, 6));
        let outline = view.GetOutline()?;
        let is_section = view.Type()? == swDrawingSectionView;
        let ([left, bottom], [right, top]) = (pair(outline.place(0)), pair(outline.place(2)));
        Ok(ViewInfo {
            name: view.GetName2()?,
            model_path: self.session.shown(&view.GetReferencedModelName()?),
            orientation: orientation(view)?.filter(|_| !is_section),
            parent_view: view
                .GetBaseView()?
                .filter(|_| is_section)
                .map(|parent| parent.GetName2())
                .transpose()?,
            position: pair(view.Position()?.place(0)),
            scale: tidy(view.ScaleDecimal()?),
            outline: Some([left, bottom, right, top]),
            origin: Some(pair(view.ModelToViewTransform()?.read()?.translation.xy())),
            section_area: None,
            dimensions: view
                .GetDisplayDimensions()?
                .iter()
                .map(describe_dimension)
                .collect::<Result<_>>()?,
            problem: None,
        })
    }

    /// Sets a view's place and scale, checks that it took them, and then sets its style.
    fn arrange(
        &self,
        view: &api::View,
        place: DVec2,
        scale: Option<f64>,
        hidden_lines: Option<bool>,
    ) -> Result<ViewInfo> {
        scale.map_or(Ok(()), |scale| view.SetScaleDecimal(scale))?;
        view.SetPosition(Numbers::of_lengths(place.to_array()))?;
        self.doc.EditRebuild3()?;
        let now = view.ScaleDecimal()?;
        if !view.Position()?.place(0).abs_diff_eq(place, 1e-3)
            || scale.is_some_and(|scale| (now / scale - 1.0).abs() > 1e-6)
        {
            return Err(refused(
                "SolidWorks did not give the view that place or scale. It may be aligned with another view.",
            ));
        }
        if let Some(dashed) = hidden_lines {
            view.SetDisplayMode3(
                false,
                if dashed { swHIDDEN_GREYED } else { swHIDDEN },
                false,
                false,
            )?;
        }
        self.describe_view(view)
    }

    pub(super) fn add_view(&self, file: Option<&FilePath>, new: &NewView) -> Result<ViewInfo> {
        self.leave_view()?;
        let shown = match (file, self.property(OWN_MODEL)?) {
            (Some(file), _) => self.load_reference(file)?,
            (None, Some(path)) => self.load_reference(&self.session.workspace.resolve(&path)?)?,
            (None, None) => self.latest_view_model().map_err(|_| {
                Error::invalid_input("The drawing has no model yet. Give `model_path`.")
            })?,
        };
        let standard = VIEWS.into_iter().find(|(view, _)| *view == new.orientation);
        let (_, number) = standard.ok_or_else(|| {
            Error::not_supported("SolidWorks has no standard view from that side. Use `isometric`.")
        })?;
        // The list starts with "Normal To", and goes on in the order of the views' numbers.
        let name = shown
            .doc
            .GetModelViewNames()?
            .into_iter()
            .nth(i32::from(number) as usize)
            .unwrap_or_default();
        let place = DVec2::new(new.position_x, new.position_y);
        self.change(|_| {
            let view = self.doc.cast::<Drawing>().CreateDrawViewFromModelView3(&shown.doc.GetPathName()?, &name, Mm(place.x), Mm(place.y), Mm(0.0))?;
            let view = view.ok_or_else(|| refused("SolidWorks made no view of the model. It must be saved, and hold a solid."))?;
            if orientation(&view)? != Some(new.orientation) {
                return Err(refused(format!("The model's view {name:?} is not from that side. Its standard views may have been redefined.")));
            }
            self.arrange(&view, place, new.scale, new.hidden_lines.or(Some(new.orientation != View::Isometric)))
        })
    }

    fn section_label(&self, wanted: Option<&String>) -> Result<String> {
        let mut taken = Vec::new();
        for view in self.sheet()?.GetViews()? {
            if view.Type()? == swDrawingSectionView {
                taken.push(view.GetSection()?.GetLabel()?);
            }
        }
        let mut candidates = wanted
            .map_or_else(
                || ('A'..='Z').map(String::from).collect(),
                |label| vec![label.clone()],
            )
            .into_iter();
        candidates
            .find(|label| !taken.contains(label))
            .ok_or_else(|| Error::invalid_input("Give a `label` that no other section has."))
    }

    pub(super) fn add_section(&self, new: &NewSection) -> Result<ViewInfo> {
        let parent = self.view(&new.parent_view)?;
        let label = self.section_label(new.label.as_ref())?;
        let start = DVec2::from(new.section_line_start);
        let along = (DVec2::from(new.section_line_end) - start).try_normalize();
        let along = along.ok_or_else(|| {
            Error::invalid_input("The two points of the cutting line must differ.")
        })?;
        // SolidWorks cuts only as far as the line goes, so it is drawn across the whole view.
        let outline = parent.GetOutline()?;
        let (low, high) = (outline.place(0), outline.place(2));
        let middle = start + (low.midpoint(high) - start).project_onto(along);
        let reach = along * (high - low).dot(along.abs()) / 2.0;
        let to_sketch = parent.GetSketch()?.ModelToSketchTransform()?.read()?;
        let [start, end] = [middle - reach, middle + reach]
            .map(|place| to_sketch.transform_point3(place.extend(0.0)).xy());
        let eye = in_model(&parent, -along.perp().extend(0.0))?;
        let place = DVec2::new(new.view_position_x, new.view_position_y);
        let added = self.change(|_| {
            self.enter_view(&parent)?;
            let line = segments::draw(
                &self.doc.SketchManager()?,
                &Figure::Line { start, end },
                false,
            )?;
            self.select(
                line.iter()
                    .map(|segment| (Pick::Segment(segment.clone()), 0)),
            )?;
            let drawing = self.doc.cast::<Drawing>();
            let zero = Mm(0.0);
            let Some(view) = drawing.CreateSectionViewAt5(
                Mm(place.x),
                Mm(place.y),
                zero,
                &label,
                swCreateSectionView_NotAligned,
                Unused,
                zero,
            )?
            else {
                return Err(taking_back(
                    refused("SolidWorks made no section there. The line must cross the model."),
                    self.erase(line),
                ));
            };
            if in_model(&view, DVec3::Z)?.dot(eye) < 0.0 {
                let section = view.GetSection()?;
                section.SetReversedCutDirection(!section.GetReversedCutDirection()?)?;
            }
            self.arrange(&view, place, new.scale, None)
        });
        self.leave_view().and(added)
    }

    pub(super) fn change_view(&self, change: &ViewChange) -> Result<ViewInfo> {
        let view = self.view(&change.view)?;
        let own = view.Position()?.place(0);
        let own_scale = view.ScaleDecimal()?;
        let place = DVec2::new(
            change.position_x.unwrap_or(own.x),
            change.position_y.unwrap_or(own.y),
        );
        self.step(|| {
            let arranged = self.arrange(&view, place, change.scale, change.hidden_lines);
            arranged.map_err(|error| {
                taking_back(
                    error,
                    self.arrange(&view, own, change.scale.map(|_| own_scale), None)
                        .map(drop),
                )
            })
        })
    }
}
