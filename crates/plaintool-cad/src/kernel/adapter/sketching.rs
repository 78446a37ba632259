//! Drawing in sketches, which needs no geometry until the sketch is closed.

use plaintool::{Context, Error, Result};

use super::{Kernel, suppressed};
use crate::adapter::{OpenSketch, Sketching};
use crate::kernel::part::{Draft, Part};
use crate::kernel::protocol::{Datum, Request};
use crate::model::definition::Definition;
use crate::model::report::MeasuredChange;
use crate::model::sketch::{Figure, Sketch};

fn no_sketch() -> Error {
    Error::precondition("No sketch is open. Use `create_sketch` for a new one, or `edit_sketch` for one that exists.")
        .code("NO_OPEN_SKETCH")
}

impl Kernel {
    /// Describes a sketch of a `part` that has been built.
    fn describe(&self, context: &Context, part: &Part, draft: &Draft) -> Result<OpenSketch> {
        let (datum, _): (Datum, _) = self.ask(context, part, &Request::Locate(draft.feature))?;
        let name = part.name_of(draft.feature).unwrap_or_default();
        let plane = datum.plane.ok_or_else(|| suppressed(name))?.into();
        Ok(OpenSketch {
            name: name.to_owned(),
            plane,
            sketch: draft.sketch.clone(),
        })
    }

    fn open_in(&mut self, context: &Context, mut part: Part, draft: Draft) -> Result<OpenSketch> {
        let described = self.describe(context, &part, &draft)?;
        part.open_sketch = Some(draft);
        self.commit(context, part)?;
        Ok(described)
    }
}

impl Sketching for Kernel {
    fn create_sketch(
        &mut self,
        context: &Context,
        plane: &str,
        name: Option<&str>,
    ) -> Result<OpenSketch> {
        let mut part = self.closed_copy()?;
        let sketch = Sketch {
            plane: plane.to_owned(),
            entities: Vec::new(),
        };
        let recipe = self.bind(context, &part, Definition::Sketch(sketch.clone()))?;
        let feature = part.push(recipe, name)?;
        self.build(context, &part, Some(&feature))?;
        self.open_in(
            context,
            part,
            Draft {
                feature: feature.id,
                sketch,
            },
        )
    }

    fn edit_sketch(&mut self, context: &Context, name: &str) -> Result<OpenSketch> {
        let part = self.closed_copy()?;
        let feature = part.features[part.find(name)?].clone();
        let Definition::Sketch(sketch) = &feature.recipe.definition else {
            let message = format!(
                "{} is not a sketch. Its `depends_on` in `list_features` names its sketches.",
                feature.name
            );
            return Err(Error::invalid_input(message));
        };
        self.build(context, &part, None)?;
        self.open_in(
            context,
            part,
            Draft {
                feature: feature.id,
                sketch: sketch.clone(),
            },
        )
    }

    fn draw(
        &mut self,
        context: &Context,
        figures: Vec<Figure>,
        construction: bool,
    ) -> Result<Vec<String>> {
        let mut part = self.part()?.clone();
        let draft = part.open_sketch.as_mut().ok_or_else(no_sketch)?;
        let ids = draft.sketch.add_all(figures, construction)?;
        self.commit(context, part)?;
        Ok(ids)
    }

    fn erase(&mut self, context: &Context, ids: &[String]) -> Result<Sketch> {
        let mut part = self.part()?.clone();
        let sketch = &mut part.open_sketch.as_mut().ok_or_else(no_sketch)?.sketch;
        let find = |id: &String| {
            let missing = || {
                Error::not_found(format!(
                    "The open sketch has no entity {id:?}. `list_model_dimensions` shows their ids."
                ))
            };
            sketch
                .entity(id)
                .map(|entity| entity.id.clone())
                .ok_or_else(missing)
        };
        let doomed = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        sketch
            .entities
            .retain(|entity| !doomed.contains(&entity.id));
        let left = sketch.clone();
        self.commit(context, part)?;
        Ok(left)
    }

    fn exit_sketch(&mut self, context: &Context) -> Result<(OpenSketch, MeasuredChange)> {
        let draft = self.part()?.open_sketch.as_ref().ok_or_else(no_sketch)?;
        let part = self.closed_copy()?;
        let change = self.build(context, &part, None)?;
        let described = self.describe(context, &part, draft)?;
        self.commit(context, part)?;
        Ok((described, change))
    }
}
