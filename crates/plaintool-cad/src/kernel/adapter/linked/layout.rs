//! Lays out a drawing from its models as they are now.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine3, DVec2};
use plaintool::{Context, Error, Result};

use super::Problems;
use super::loader::Loader;
use super::model::Model;
use super::viewport::Viewport;
use crate::kernel::Kernel;
use crate::kernel::composite::{Dimension, Entry, EntryId, Eye, Item, Note, Pick, Setup, Tree};
use crate::locus::Locus;
use crate::model::drawing::{DrawnDimension, ViewInfo};
use crate::model::geometry::rounded;
use crate::model::report::DocumentKind;
use crate::sheet::measure::{Figure, Measurement, measure};
use crate::sheet::room::Room;
use crate::sheet::{Area, Ink, Sheet, Text, annotate, frame};

const OFF_SHEET: &str = "OFF_SHEET";

pub(super) struct Layout<'a> {
    tree: &'a Tree,
    setup: &'a Setup,
    pub viewports: BTreeMap<EntryId, Viewport<'a>>,
    pub measurements: BTreeMap<EntryId, Measurement>,
    /// The annotations, each with the view that it is on.
    inks: Vec<(Option<EntryId>, Ink)>,
    pub problems: Problems,
}

pub(super) fn setup_of(tree: &Tree) -> Result<&Setup> {
    tree.sheet
        .as_ref()
        .ok_or_else(|| Error::internal("a drawing has no sheet"))
}

fn corners(area: Area) -> [f64; 4] {
    [area.min.x, area.min.y, area.max.x, area.max.y].map(|value| rounded(value, 3))
}

impl Kernel {
    /// A drawing without the entries that have problems, so that it can still be mended.
    pub(super) fn lay_out<'a>(&self, context: &Context, tree: &'a Tree) -> Result<Layout<'a>> {
        let viewports = BTreeMap::new();
        let measurements = BTreeMap::new();
        let mut layout = Layout {
            tree,
            setup: setup_of(tree)?,
            viewports,
            measurements,
            inks: Vec::new(),
            problems: Problems::default(),
        };
        let mut loader = Loader::new(self, Some(context));
        for entry in tree.live() {
            if !entry
                .item
                .parents()
                .iter()
                .all(|view| layout.viewports.contains_key(view))
            {
                let blocked = Error::precondition("The view that it is on cannot be drawn.");
                layout.problems.note::<()>(entry, Err(blocked))?;
                continue;
            }
            let added = match &entry.item {
                Item::View(view) => loader
                    .file(&view.model)
                    .and_then(|model| self.viewport(context, view, model))
                    .and_then(|viewport| layout.add_view(entry, viewport)),
                Item::Dimension(dimension) => self
                    .measure(context, &layout.viewports[&dimension.view], dimension)
                    .map(|found| drop(layout.measurements.insert(entry.id, found))),
                Item::Note(note) => self
                    .note(context, &layout, note)
                    .and_then(|ink| layout.annotate(note.view, ink)),
                Item::Component(_) | Item::Mate(_) => Ok(()),
            };
            layout.problems.note(entry, added)?;
        }
        layout.place_dimensions()?;
        Ok(layout)
    }

    /// Lays out a changed copy of the active drawing, and refuses it if `subject` has a problem,
    /// or anything else has one that it did not have.
    pub(super) fn lay_out_change<'a>(
        &self,
        context: &Context,
        changed: &'a Tree,
        subject: Option<EntryId>,
    ) -> Result<Layout<'a>> {
        let layout = self.lay_out(context, changed)?;
        if layout.problems.refuse().is_err() {
            let known = self.lay_out(context, self.tree()?)?.problems;
            layout
                .problems
                .refuse_if(|id, _| Some(id) == subject || known.of(id).is_none())?;
        }
        Ok(layout)
    }

    /// The active drawing with nothing missing and, if it `must_fit`, nothing off its sheet.
    pub(super) fn finished_sheet(&self, context: &Context, must_fit: bool) -> Result<Sheet> {
        let mut layout = self.lay_out(context, self.tree_of(DocumentKind::Drawing)?)?;
        layout
            .problems
            .0
            .retain(|(.., error)| must_fit || error.error_code() != OFF_SHEET);
        layout.problems.refuse_until_mended()?;
        Ok(layout.into_sheet())
    }

    /// Where a pick is, in a view's axes.
    fn seen(
        &self,
        context: &Context,
        model: &Rc<Model>,
        to_view: DAffine3,
        pick: &Pick,
    ) -> Result<Locus> {
        Ok(self
            .locate(context, model, &pick.path, pick)?
            .moved(to_view))
    }

    pub(super) fn measure(
        &self,
        context: &Context,
        viewport: &Viewport,
        dimension: &Dimension,
    ) -> Result<Measurement> {
        let entities = dimension
            .entities
            .iter()
            .map(|pick| self.seen(context, &viewport.model, viewport.to_view, pick));
        let measured = measure(
            dimension.kind,
            &entities.collect::<Result<Vec<_>>>()?,
            &viewport.seen,
        );
        let measured =
            measured.map_err(|message| Error::invalid_input(message).code("INVALID_DIMENSION"))?;
        Ok(Measurement {
            figure: measured.figure.placed(viewport.view.scale, viewport.origin),
            ..measured
        })
    }

    fn note(&self, context: &Context, layout: &Layout, note: &Note) -> Result<Ink> {
        let viewport = note.view.map(|view| &layout.viewports[&view]);
        let mut targets = Vec::new();
        if let Some((viewport, pick)) = viewport.zip(note.leader.as_ref()) {
            let locus = self.seen(context, &viewport.model, viewport.to_view, pick)?;
            targets.extend(
                locus
                    .samples
                    .iter()
                    .map(|at| viewport.on_sheet(at.truncate())),
            );
        }
        let at = viewport.map_or(DVec2::ZERO, |viewport| viewport.view.position) + note.offset;
        Ok(annotate::note(
            &note.text,
            at,
            Text::height_of(note.font_size),
            &targets,
        ))
    }
}

impl<'a> Layout<'a> {
    fn add_view(&mut self, entry: &Entry, viewport: Viewport<'a>) -> Result<()> {
        let outline = viewport.outline();
        let size = self.setup.size;
        let view = viewport.view;
        self.viewports.insert(entry.id, viewport);
        if let Eye::Section(cut) = &view.eye {
            let line = self.viewports[&cut.parent].cutting_line(cut);
            self.inks.push((Some(cut.parent), line));
        }
        let border = frame::border(size);
        let block = frame::title_block(size);
        if border.contains(&outline) && !block.overlaps(&outline) {
            return Ok(());
        }
        Err(Error::precondition(format!(
            "It covers {:?}, and must stay inside the border {:?} and off the title block {:?} (left, \
             bottom, right, top). Give it another position or a smaller `scale`; `update_drawing_view` changes a view that exists.",
            corners(outline),
            corners(border),
            corners(block)
        ))
        .code(OFF_SHEET))
    }

    fn annotate(&mut self, view: Option<EntryId>, ink: Ink) -> Result<()> {
        let area = ink.area();
        let paper = Area {
            min: DVec2::ZERO,
            max: self.setup.size.extent(),
        };
        self.inks.push((view, ink));
        if paper.contains(&area) {
            return Ok(());
        }
        let message = format!(
            "It covers {:?} (left, bottom, right, top), which runs off the {} by {} mm sheet.",
            corners(area),
            paper.max.x,
            paper.max.y
        );
        Err(Error::precondition(message).code(OFF_SHEET))
    }

    fn place_dimensions(&mut self) -> Result<()> {
        let tree = self.tree;
        let size = self.setup.size;
        let blocks = self
            .viewports
            .values()
            .map(Viewport::outline)
            .chain([frame::title_block(size)]);
        let mut room = Room::new(frame::border(size), blocks.collect());
        self.inks.iter().for_each(|(_, ink)| room.avoid(ink));
        let measured = tree.entries.iter().filter_map(|entry| match &entry.item {
            Item::Dimension(dimension) => {
                Some((entry, dimension, self.measurements.get(&entry.id)?.clone()))
            }
            _ => None,
        });
        let mut order: Vec<_> = measured.collect();
        order.sort_by(|a, b| a.2.value.total_cmp(&b.2.value));
        order.sort_by_key(|(_, dimension, measured)| {
            (
                dimension.offset.is_none(),
                !matches!(measured.figure, Figure::Span { .. }),
            )
        });
        for (entry, dimension, measured) in order {
            let figure = &measured.figure;
            let text = measured.text(dimension.precision);
            let view = dimension.view;
            let at = dimension.offset.map(|offset| figure.anchor() + offset);
            let ink = room.draw(self.viewports[&view].outline(), figure, &text, at);
            let placed = self.annotate(Some(view), ink);
            self.problems.note(entry, placed)?;
        }
        Ok(())
    }

    /// The sheet's scale, which is its first view's.
    pub(super) fn scale(&self) -> Option<f64> {
        self.viewports
            .values()
            .next()
            .map(|viewport| viewport.view.scale)
    }

    fn into_sheet(self) -> Sheet {
        let Setup {
            size,
            projection,
            title_block,
            ..
        } = self.setup;
        let material = self
            .viewports
            .values()
            .next()
            .and_then(|viewport| viewport.model.material());
        let scale = self.scale();
        let mut ink = frame::draw(
            title_block,
            &frame::Facts {
                size: *size,
                projection: *projection,
                scale,
                material,
            },
        );
        let mut groups: BTreeMap<_, _> = self
            .viewports
            .iter()
            .map(|(id, viewport)| (Some(*id), viewport.lines()))
            .collect();
        self.inks
            .into_iter()
            .for_each(|(view, own)| groups.entry(view).or_default().0.extend(own.0));
        for (view, mut group) in groups {
            if let Some(viewport) = view.map(|view| &self.viewports[&view]) {
                annotate::caption(&mut group, viewport.outline(), &viewport.caption(scale));
            }
            ink.0.extend(group.0);
        }
        Sheet::new(
            title_block.title.as_deref().unwrap_or_default(),
            size.extent(),
            scale.unwrap_or(1.0),
            ink,
        )
    }

    fn problem(&self, id: EntryId) -> Option<String> {
        self.problems.of(id).map(|error| error.message().to_owned())
    }

    pub(super) fn dimension_info(&self, entry: &Entry) -> Option<DrawnDimension> {
        let Item::Dimension(dimension) = &entry.item else {
            return None;
        };
        let measured = self.measurements.get(&entry.id);
        Some(DrawnDimension {
            name: entry.name.clone(),
            value: measured.map(|measured| measured.value),
            text: measured.map(|measured| measured.text(dimension.precision)),
            problem: self.problem(entry.id),
        })
    }

    pub(super) fn view_info(&self, entry: &Entry) -> Option<ViewInfo> {
        let Item::View(view) = &entry.item else {
            return None;
        };
        let viewport = self.viewports.get(&entry.id);
        let pair = |at: DVec2| at.to_array().map(|value| rounded(value, 6));
        let (orientation, cut) = match &view.eye {
            Eye::Standard(orientation) => (Some(*orientation), None),
            Eye::Section(cut) => (None, Some(cut)),
        };
        let own = self
            .tree
            .live()
            .filter(|other| other.item.parents() == [entry.id]);
        Some(ViewInfo {
            name: entry.name.clone(),
            model_path: view.model.clone(),
            orientation,
            parent_view: cut.map(|cut| self.tree.names([cut.parent]).concat()),
            position: pair(view.position),
            scale: view.scale,
            outline: viewport.map(|viewport| corners(viewport.outline())),
            origin: viewport.map(|viewport| pair(viewport.origin)),
            section_area: viewport
                .filter(|_| cut.is_some())
                .map(|viewport| rounded(viewport.lines.cut_area, 6)),
            dimensions: own.filter_map(|other| self.dimension_info(other)).collect(),
            problem: self.problem(entry.id),
        })
    }
}
