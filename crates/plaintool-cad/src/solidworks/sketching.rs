//! Opening, drawing in and closing sketches.

use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::{self, *};
use super::change::taking_back;
use super::references::Pick;
use super::segments::{self, ID_SEPARATOR};
use super::session::{Model, refused};
use super::tree::{Entry, SKETCH, rename};
use crate::adapter::{OpenSketch, Sketching};
use crate::model::definition::Role;
use crate::model::geometry::Frame;
use crate::model::report::{DocumentKind, MeasuredChange};
use crate::model::sketch::{Figure, Sketch};

pub(super) fn no_sketch() -> Error {
    Error::precondition("No sketch is open. Use `create_sketch` for a new one, or `edit_sketch` for one that exists.")
        .code("NO_OPEN_SKETCH")
}

impl Entry {
    pub(super) fn sketch(&self) -> Result<api::Sketch> {
        Ok(self.feature.GetSpecificFeature2()?.cast())
    }

    fn describe_sketch(&self) -> Result<OpenSketch> {
        let sketch = self.sketch()?;
        Ok(OpenSketch {
            name: self.name.clone(),
            plane: frame_of(&sketch)?.into(),
            sketch: segments::read(&sketch)?,
        })
    }
}

/// Where a sketch lies, with the axes that SolidWorks chose for it.
pub(super) fn frame_of(sketch: &api::Sketch) -> Result<Frame> {
    let placement = sketch.ModelToSketchTransform()?.read()?.inverse();
    Ok(Frame {
        origin: placement.translation,
        x: placement.matrix3.x_axis,
        normal: placement.matrix3.z_axis,
    })
}

impl Model<'_> {
    /// The sketch that is being drawn in. A drawing always has one, which is not meant.
    fn active_sketch(&self) -> Result<Option<api::Sketch>> {
        if self.kind == DocumentKind::Drawing {
            Ok(None)
        } else {
            self.doc.SketchManager()?.ActiveSketch()
        }
    }

    pub(super) fn sketch_in_hand(&self) -> Result<api::Sketch> {
        self.active_sketch()?.ok_or_else(no_sketch)
    }

    /// The open sketch's entry in the tree.
    pub(super) fn open_sketch(&self) -> Result<Option<Entry>> {
        let Some(active) = self.active_sketch()? else {
            return Ok(None);
        };
        for entry in self
            .tree()?
            .entries
            .into_iter()
            .rev()
            .filter(|entry| entry.kind == SKETCH)
        {
            if self.session.is_same(&entry.sketch()?, &active)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    pub(super) fn close_sketch(&self) -> Result<()> {
        if self.active_sketch()?.is_none() {
            return Ok(());
        }
        // One call both opens and closes.
        self.doc.SketchManager()?.InsertSketch(true)?;
        self.active_sketch()?.map_or(Ok(()), |_| {
            Err(refused("SolidWorks did not close the open sketch."))
        })
    }

    /// Adds a sketch on a plane, and leaves it open.
    pub(super) fn begin_sketch(&self, plane: &str, name: Option<&str>) -> Result<Entry> {
        let tree = self.tree()?;
        let name = name.map_or_else(
            || Ok(tree.free_name("Sketch")),
            |name| tree.check_new_name(name, None),
        )?;
        self.select([(self.plane(&tree, plane)?.0, 0)])?;
        self.doc.SketchManager()?.InsertSketch(true)?;
        let entry = self
            .open_sketch()?
            .ok_or_else(|| refused(format!("SolidWorks did not start a sketch on {plane:?}.")))?;
        rename(&entry.feature, &name)?;
        Ok(Entry { name, ..entry })
    }

    fn reopen(&self, entry: &Entry) -> Result<()> {
        self.select([(Pick::Feature(entry.feature.clone()), 0)])?;
        self.doc.EditSketch()?;
        match self.open_sketch()? {
            Some(open) if open.id == entry.id => Ok(()),
            _ => Err(refused(format!("SolidWorks did not open {}.", entry.name))),
        }
    }

    fn remember_size(&self) -> Result<()> {
        self.session
            .size_before_sketch
            .replace(Some((self.doc.clone(), self.size()?)));
        Ok(())
    }

    /// Draws all of the figures or none, and returns the ids of the segments that each became.
    fn draw(&self, figures: &[Figure], construction: bool) -> Result<Vec<String>> {
        let manager = self.doc.SketchManager()?;
        let mut drawn = Vec::new();
        let mut ids = Vec::new();
        for figure in figures {
            let segments = match segments::draw(&manager, figure, construction) {
                Ok(segments) => segments,
                Err(error) if drawn.is_empty() => return Err(error),
                Err(error) => return Err(taking_back(error, self.erase(drawn))),
            };
            let names: Vec<_> = segments
                .iter()
                .map(Segment::GetName)
                .collect::<Result<_>>()?;
            ids.push(names.join(ID_SEPARATOR));
            drawn.extend(segments);
        }
        Ok(ids)
    }

    pub(super) fn erase(&self, segments: Vec<Segment>) -> Result<()> {
        self.select(
            segments
                .into_iter()
                .map(|segment| (Pick::Segment(segment), 0)),
        )?;
        let deleted = self.doc.Extension()?.DeleteSelection2(Default::default())?;
        if deleted {
            Ok(())
        } else {
            Err(refused("SolidWorks did not erase the entities."))
        }
    }

    fn exit_sketch(&self) -> Result<(OpenSketch, MeasuredChange)> {
        let entry = self.open_sketch()?.ok_or_else(no_sketch)?;
        // SolidWorks drops a sketch that is closed empty, so it is described first.
        let described = entry.describe_sketch()?;
        let remembered = self
            .session
            .size_before_sketch
            .borrow()
            .clone()
            .filter(|(doc, _)| *doc == self.doc);
        let before = remembered.map_or_else(|| self.size(), |(_, size)| Ok(size))?;
        let broken = self.tree()?.ids_where(Entry::is_broken)?;
        self.close_sketch()?;
        self.check_unbroken(&broken)
            .map_err(|error| taking_back(error, self.reopen(&entry)))?;
        self.session.size_before_sketch.take();
        Ok((described, MeasuredChange::new(before, self.size()?)))
    }
}

impl Sketching for SolidWorks {
    fn create_sketch(
        &mut self,
        context: &Context,
        plane: &str,
        name: Option<&str>,
    ) -> Result<OpenSketch> {
        let plane = plane.to_owned();
        let name = name.map(str::to_owned);
        self.on_model(context, move |model| {
            model.require(DocumentKind::Part)?;
            model.change(|_| {
                model.remember_size()?;
                model
                    .begin_sketch(&plane, name.as_deref())?
                    .describe_sketch()
            })
        })
    }

    fn edit_sketch(&mut self, context: &Context, name: &str) -> Result<OpenSketch> {
        let name = name.to_owned();
        self.on_model(context, move |model| {
            model.require(DocumentKind::Part)?;
            model.change(|change| {
                let entry = change.tree.usable(&name, Role::Sketch)?;
                model.remember_size()?;
                model.reopen(entry)?;
                entry.describe_sketch()
            })
        })
    }

    fn draw(
        &mut self,
        context: &Context,
        figures: Vec<Figure>,
        construction: bool,
    ) -> Result<Vec<String>> {
        // The same figures are refused on every adapter.
        Sketch {
            plane: String::new(),
            entities: Vec::new(),
        }
        .add_all(figures.clone(), construction)?;
        self.on_model(context, move |model| {
            model.sketch_in_hand()?;
            model.step(|| model.draw(&figures, construction))
        })
    }

    fn erase(&mut self, context: &Context, ids: &[String]) -> Result<Sketch> {
        let mut ids: Vec<_> = ids
            .iter()
            .flat_map(|ids| ids.split(ID_SEPARATOR))
            .map(|id| id.trim().to_owned())
            .collect();
        // Selecting a segment twice would deselect it.
        ids.sort_by_key(|id| id.to_ascii_lowercase());
        ids.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        self.on_model(context, move |model| {
            let sketch = model.sketch_in_hand()?;
            let doomed = ids
                .iter()
                .map(|id| segments::find(&sketch, id))
                .collect::<Result<_>>()?;
            model.step(|| model.erase(doomed))?;
            segments::read(&sketch)
        })
    }

    fn exit_sketch(&mut self, context: &Context) -> Result<(OpenSketch, MeasuredChange)> {
        self.on_model(context, |model| model.step(|| model.exit_sketch()))
    }
}
