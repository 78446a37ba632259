//! Adding to a drawing.

use glam::{DAffine3, DVec2, dvec2};
use plaintool::{Context, Error, Result};

use super::layout::{Layout, setup_of};
use super::loader::Loader;
use super::model::split_id;
use super::viewport::Viewport;
use crate::adapter::Drawings;
use crate::kernel::Kernel;
use crate::kernel::composite::{
    Cut, Dimension, Entry, EntryId, Eye, Item, Note, Pick, Setup, Tree, View,
};
use crate::kernel::file::Content;
use crate::kernel::naming::is_id;
use crate::model::drawing::{
    DrawnDimension, NewDimension, NewDrawing, NewNote, NewSection, NewView, SheetFormat,
    TitleBlock, ViewChange, ViewInfo,
};
use crate::model::output;
use crate::model::report::{DocumentInfo, DocumentKind};
use crate::sheet::{frame, write};
use crate::workspace::FilePath;

/// The share of the sheet's width and height that a first view may fill, leaving room for others.
const FIRST_VIEW: f64 = 0.4;

fn add_view(
    tree: &mut Tree,
    model: &str,
    eye: Eye,
    position: DVec2,
    scale: f64,
    hidden_lines: Option<bool>,
) -> Result<EntryId> {
    let hidden_lines = hidden_lines.unwrap_or(!eye.is_pictorial());
    tree.push(
        "Drawing View",
        Item::View(View {
            model: model.to_owned(),
            eye,
            position,
            scale,
            hidden_lines,
        }),
    )
}

/// The view with this name, which must be one that can be drawn.
fn find_view<'a, 'b>(
    tree: &Tree,
    layout: &'a Layout<'b>,
    name: &str,
) -> Result<(EntryId, &'a Viewport<'b>)> {
    let id = tree.entries[tree.find(name)?].id;
    if let Some(viewport) = layout.viewports.get(&id) {
        return Ok((id, viewport));
    }
    layout.problems.refuse_if(|other, _| other == id)?;
    Err(Error::invalid_input(format!(
        "{name:?} is not a view, or is suppressed. Use `list_drawing_views` to see them."
    )))
}

/// The label asked for, or the first of A to ZZ, if no section has it.
fn free_label(tree: &Tree, asked: Option<&String>) -> Result<String> {
    let is_free = |label: &String| {
        !tree.entries.iter().any(|entry| matches!(&entry.item, Item::View(View { eye: Eye::Section(cut), .. }) if cut.label == *label))
    };
    let letters = || ('A'..='Z').map(String::from);
    let mut all = letters()
        .chain(letters().flat_map(|first| letters().map(move |second| format!("{first}{second}"))));
    let label = asked.map_or_else(
        || all.find(is_free),
        |asked| Some(asked.clone()).filter(is_free),
    );
    label.ok_or_else(|| {
        Error::invalid_input(
            "Another section has that `label`. Leave it out for the next free one.",
        )
    })
}

impl Kernel {
    fn drawing(&self) -> Result<&Tree> {
        self.tree_of(DocumentKind::Drawing)
    }

    /// Keeps a changed drawing if `subject` can be drawn, and describes that entry.
    fn keep_drawing<T>(
        &mut self,
        context: &Context,
        tree: Tree,
        subject: EntryId,
        describe: impl Fn(&Layout, &Entry) -> Option<T>,
    ) -> Result<T> {
        let layout = self.lay_out_change(context, &tree, Some(subject))?;
        let info = tree.get(subject).and_then(|entry| describe(&layout, entry));
        let info =
            info.ok_or_else(|| Error::internal("a drawing lacks the entry that was just changed"))?;
        self.keep(context, tree).map(|()| info)
    }

    fn keep_view(&mut self, context: &Context, tree: Tree, id: EntryId) -> Result<ViewInfo> {
        self.keep_drawing(context, tree, id, |layout, entry| layout.view_info(entry))
    }

    fn pick_in(&self, context: &Context, viewport: &Viewport, id: &str) -> Result<Pick> {
        let (path, own) = split_id(id);
        if !is_id(own) {
            return Err(Error::invalid_input(format!(
                "{id:?} is not a face's or an edge's id. Use `list_edges` or `list_faces` to find one."
            )));
        }
        self.pick(context, viewport.model.reach(path)?, own)
    }
}

impl Drawings for Kernel {
    fn create_drawing(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        new: &NewDrawing,
    ) -> Result<DocumentInfo> {
        let size = new.sheet_format;
        let projection = new.projection;
        let name = new.name.trim();
        let title_block = TitleBlock {
            title: Some(name.to_owned()),
            ..TitleBlock::default()
        };
        let setup = Setup {
            size,
            projection,
            model: model.map(|file| file.shown().to_owned()),
            title_block,
        };
        let blank = Tree {
            sheet: Some(setup),
            ..Tree::default()
        };
        let mut tree = blank.clone();
        let model = model
            .map(|file| Loader::new(self, Some(context)).file(file.shown()))
            .transpose()?;
        if let Some(model) = model.filter(|_| new.standard_views) {
            let bounds = self.solid_extent(context, &model, DAffine3::IDENTITY)?;
            let pictorial = self
                .silhouette(context, &model, &Eye::Standard(output::View::Isometric))?
                .size();
            let (scale, views) =
                frame::standard_views(size, projection, bounds.max - bounds.min, pictorial);
            for (orientation, position) in views {
                add_view(
                    &mut tree,
                    &model.path,
                    Eye::Standard(orientation),
                    position,
                    scale,
                    None,
                )?;
            }
            self.lay_out(context, &tree)?.problems.refuse()?;
        }
        self.start_document(name, Content::Drawing(blank));
        if let Err(error) = self.keep(context, tree) {
            self.documents.pop();
            return Err(error);
        }
        Ok(self.active()?.info(true))
    }

    fn views(&self, context: &Context) -> Result<Vec<ViewInfo>> {
        let tree = self.drawing()?;
        let layout = self.lay_out(context, tree)?;
        Ok(tree
            .live()
            .filter_map(|entry| layout.view_info(entry))
            .collect())
    }

    fn add_view(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        new: &NewView,
    ) -> Result<ViewInfo> {
        let mut tree = self.drawing()?.clone();
        let setup = setup_of(&tree)?;
        let first = tree.live().find_map(|entry| {
            if let Item::View(view) = &entry.item {
                Some(view)
            } else {
                None
            }
        });
        let path = model
            .map(FilePath::shown)
            .or(setup.model.as_deref())
            .or(first.map(|view| &*view.model));
        let path = path.ok_or_else(|| {
            Error::invalid_input("The drawing has no model of its own yet, so give `model_path`.")
        })?;
        let model = Loader::new(self, Some(context)).file(path)?;
        let eye = Eye::Standard(new.orientation);
        let fitting = frame::fitting_scale(
            self.silhouette(context, &model, &eye)?.size(),
            frame::field(setup.size).size() * FIRST_VIEW,
        );
        let scale = new
            .scale
            .or(first.map(|view| view.scale))
            .unwrap_or(fitting);
        let id = add_view(
            &mut tree,
            &model.path,
            eye,
            dvec2(new.position_x, new.position_y),
            scale,
            new.hidden_lines,
        )?;
        self.keep_view(context, tree, id)
    }

    fn add_section(&mut self, context: &Context, new: &NewSection) -> Result<ViewInfo> {
        let mut tree = self.drawing()?.clone();
        let layout = self.lay_out(context, self.drawing()?)?;
        let (parent, viewport) = find_view(&tree, &layout, &new.parent_view)?;
        if viewport.seen.is_pictorial {
            return Err(Error::invalid_input(
                "A section cannot be cut from an isometric view. Choose a front, top or side view.",
            ));
        }
        let (start, end) = (
            DVec2::from(new.section_line_start),
            DVec2::from(new.section_line_end),
        );
        let along = (end - start).try_normalize();
        let along = along.ok_or_else(|| {
            Error::invalid_input(
                "`section_line_start` and `section_line_end` must be two different points.",
            )
        })?;
        let label = free_label(&tree, new.label.as_ref())?;
        let name = format!("Section View {label}-{label}");
        let view = View {
            model: viewport.view.model.clone(),
            eye: Eye::Section(Cut {
                parent,
                label,
                plane: viewport.plane_along(start, along),
            }),
            position: dvec2(new.view_position_x, new.view_position_y),
            scale: new.scale.unwrap_or(viewport.view.scale),
            hidden_lines: false,
        };
        let id = tree.push_named(&name, Item::View(view))?;
        self.keep_view(context, tree, id)
    }

    fn change_view(&mut self, context: &Context, change: &ViewChange) -> Result<ViewInfo> {
        let mut tree = self.drawing()?.clone();
        let index = tree.find(&change.view)?;
        let Item::View(old) = &tree.entries[index].item else {
            return Err(Error::invalid_input(format!(
                "{:?} is not a view. Use `list_drawing_views` to see them.",
                change.view
            )));
        };
        let position = dvec2(
            change.position_x.unwrap_or(old.position.x),
            change.position_y.unwrap_or(old.position.y),
        );
        let scale = change.scale.unwrap_or(old.scale);
        let hidden_lines = change.hidden_lines.unwrap_or(old.hidden_lines);
        if (position, scale, hidden_lines) != (old.position, old.scale, old.hidden_lines) {
            let item = Item::View(View {
                position,
                scale,
                hidden_lines,
                ..old.clone()
            });
            item.check()?;
            tree.edit(index).item = item;
        }
        let id = tree.entries[index].id;
        self.keep_view(context, tree, id)
    }

    fn add_dimension(&mut self, context: &Context, new: &NewDimension) -> Result<DrawnDimension> {
        let mut tree = self.drawing()?.clone();
        let layout = self.lay_out(context, self.drawing()?)?;
        let (view, viewport) = find_view(&tree, &layout, &new.view)?;
        let entities = [&new.entity1, &new.entity2]
            .into_iter()
            .flatten()
            .map(|id| self.pick_in(context, viewport, id));
        let entities = entities.collect::<Result<_>>()?;
        let mut dimension = Dimension {
            view,
            kind: new.dimension_type,
            entities,
            offset: None,
            precision: new.precision,
        };
        let anchor = self.measure(context, viewport, &dimension)?.figure.anchor();
        dimension.offset = new.position()?.map(|at| at - anchor);
        let id = tree.push("Dimension", Item::Dimension(dimension))?;
        self.keep_drawing(context, tree, id, |layout, entry| {
            layout.dimension_info(entry)
        })
    }

    fn add_note(&mut self, context: &Context, new: &NewNote) -> Result<String> {
        let mut tree = self.drawing()?.clone();
        let text = new.text.replace("\r\n", "\n").replace('\t', " ");
        let mut note = Note {
            text,
            font_size: new.font_size,
            offset: dvec2(new.position_x, new.position_y),
            view: None,
            leader: None,
        };
        if let Some(name) = &new.view {
            let layout = self.lay_out(context, self.drawing()?)?;
            let (view, viewport) = find_view(&tree, &layout, name)?;
            note.leader = new
                .leader_attachment
                .as_ref()
                .map(|id| self.pick_in(context, viewport, id))
                .transpose()?;
            (note.view, note.offset) = (Some(view), note.offset - viewport.view.position);
        } else if new.leader_attachment.is_some() {
            return Err(Error::invalid_input(
                "`leader_attachment` needs `view`, to say where the arrow points.",
            ));
        }
        let id = tree.push("Note", Item::Note(note))?;
        self.keep_drawing(context, tree, id, |_, entry| Some(entry.name.clone()))
    }

    fn update_title_block(
        &mut self,
        context: &Context,
        mut change: TitleBlock,
    ) -> Result<TitleBlock> {
        let mut tree = self.drawing()?.clone();
        let mut setup = setup_of(&tree)?.clone();
        for ((_, field), (_, given)) in setup.title_block.fields().into_iter().zip(change.fields())
        {
            if let Some(given) = given {
                *field = Some(given.trim().to_owned()).filter(|text| !text.is_empty());
            }
        }
        setup.clone().check()?;
        let fields = tree.sheet.insert(setup).title_block.clone();
        self.keep(context, tree).map(|()| fields)
    }

    fn export_sheet(&self, context: &Context, format: SheetFormat) -> Result<Vec<u8>> {
        write::file(&self.finished_sheet(context, true)?, format)
    }
}
