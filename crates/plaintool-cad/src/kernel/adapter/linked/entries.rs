//! Listing and editing the entries of an assembly or a drawing, as a part's features are.

use std::sync::Arc;

use plaintool::{Context, Error, Result};

use super::assemblies::record_places;
use super::loader::Loader;
use super::model::Model;
use crate::adapter::Edit;
use crate::kernel::Kernel;
use crate::kernel::adapter::suppressed;
use crate::kernel::composite::{Entry, Item, Tree};
use crate::kernel::process::is_out_of_time;
use crate::kernel::setback::out_of_time;
use crate::model::dimension::{Dimension, DimensionInfo, split_name};
use crate::model::report::{ComponentInfo, FeatureInfo, MeasuredChange, Size};

fn list_components(model: &Model, depth: u32, max_depth: u32, list: &mut Vec<ComponentInfo>) {
    for child in model.children.iter().filter(|_| depth <= max_depth) {
        list.push(ComponentInfo {
            name: child.name.clone(),
            file_path: child.model.path.clone(),
            depth,
        });
        list_components(&child.model, depth + 1, max_depth, list);
    }
}

/// The place of a dimension's mate in the tree, and the dimension.
fn find_dimension(tree: &Tree, name: &str) -> Result<(usize, Dimension)> {
    let unknown = || {
        Error::not_found(format!(
            "{name:?} is not the dimension of a distance or angle mate, such as \"D1@Distance1\". To \
             resize a part, open it; what uses it will follow."
        ))
        .code("DIMENSION_NOT_FOUND")
    };
    let (number, mate) = split_name(name).ok_or_else(unknown)?;
    let index = tree.find(mate).map_err(|_| unknown())?;
    let dimension = tree.entries[index]
        .item
        .driving_dimension()
        .filter(|dimension| dimension.number == number);
    Ok((index, dimension.ok_or_else(unknown)?))
}

impl Kernel {
    pub(in crate::kernel::adapter) fn entries(&self) -> Result<Vec<FeatureInfo>> {
        let tree = self.tree()?;
        let left_out = tree.left_out();
        let describe = |entry: &Arc<Entry>| FeatureInfo {
            name: entry.name.clone(),
            kind: entry.item.label().to_owned(),
            suppressed: left_out.contains(&entry.id),
            depends_on: tree.names(entry.item.parents()),
        };
        Ok(tree.entries.iter().map(describe).collect())
    }

    pub(in crate::kernel::adapter) fn component_tree(
        &self,
        max_depth: u32,
    ) -> Result<Option<Vec<ComponentInfo>>> {
        let (tree, (path, name)) = (self.tree()?, self.identity()?);
        if tree.sheet.is_some() {
            return Ok(None);
        }
        let (model, problems) = Loader::new(self, None).assembly(path, name, tree, None)?;
        problems.refuse_until_mended()?;
        let mut list = Vec::new();
        list_components(&model, 1, max_depth, &mut list);
        Ok(Some(list))
    }

    pub(in crate::kernel::adapter) fn rename_entry(
        &mut self,
        context: &Context,
        name: &str,
        new_name: &str,
    ) -> Result<String> {
        let mut tree = self.tree()?.clone();
        let index = tree.find(name)?;
        let new_name = tree.free_name(new_name, Some(index))?;
        if tree.entries[index].name != new_name {
            tree.edit(index).name.clone_from(&new_name);
        }
        self.keep(context, tree).map(|()| new_name)
    }

    pub(in crate::kernel::adapter) fn suppress_entry(
        &mut self,
        context: &Context,
        name: &str,
        suppress: bool,
    ) -> Result<Edit> {
        let tree = self.tree()?;
        let index = tree.find(name)?;
        let before = tree.left_out();
        let parents = tree.entries[index]
            .item
            .parents()
            .into_iter()
            .filter(|parent| before.contains(parent));
        if let (false, Some(parent)) = (suppress, tree.names(parents).first()) {
            return Err(suppressed(parent));
        }
        let change = self.revise(context, !suppress, |tree| {
            if tree.entries[index].suppressed != suppress {
                tree.edit(index).suppressed = suppress;
            }
        })?;
        let tree = self.tree()?;
        Ok(Edit {
            features: tree.names(tree.left_out().symmetric_difference(&before).copied()),
            change,
        })
    }

    pub(in crate::kernel::adapter) fn entry_with_dependents(
        &self,
        name: &str,
    ) -> Result<Vec<String>> {
        let tree = self.tree()?;
        let id = tree.entries[tree.find(name)?].id;
        Ok(tree.names(tree.with_dependents(|entry| entry.id == id)))
    }

    pub(in crate::kernel::adapter) fn delete_entry(
        &mut self,
        context: &Context,
        name: &str,
    ) -> Result<Edit> {
        let features = self.entry_with_dependents(name)?;
        let change = self.revise(context, false, |tree| {
            tree.entries.retain(|entry| !features.contains(&entry.name))
        })?;
        Ok(Edit { features, change })
    }

    pub(in crate::kernel::adapter) fn mate_dimensions(
        &self,
        mate: Option<&str>,
    ) -> Result<Vec<DimensionInfo>> {
        let tree = self.tree()?;
        let range = match mate {
            Some(name) => tree.find(name).map(|index| index..index + 1)?,
            None => 0..tree.entries.len(),
        };
        Ok(tree.entries[range]
            .iter()
            .filter_map(|entry| Some(entry.item.driving_dimension()?.describe(&entry.name)))
            .collect())
    }

    pub(in crate::kernel::adapter) fn mate_dimension(&self, name: &str) -> Result<DimensionInfo> {
        let tree = self.tree()?;
        find_dimension(tree, name)
            .map(|(index, dimension)| dimension.describe(&tree.entries[index].name))
    }

    pub(in crate::kernel::adapter) fn set_mate_dimension(
        &mut self,
        context: &Context,
        name: &str,
        value: f64,
    ) -> Result<MeasuredChange> {
        let (index, dimension) = find_dimension(self.tree()?, name)?;
        dimension.check(value)?;
        self.revise(context, true, |tree| {
            if dimension.value != value
                && let Item::Mate(mate) = &mut tree.edit(index).item
            {
                mate.value = Some(value);
            }
        })
    }

    pub(in crate::kernel::adapter) fn entries_added_since(
        &self,
        count: usize,
    ) -> Result<Vec<String>> {
        let now = self.tree()?;
        let then = self.active()?.earlier(count)?.tree();
        let ids = now.entries.iter().map(|entry| entry.id);
        Ok(now.names(ids.filter(|id| then.and_then(|then| then.get(*id)).is_none())))
    }

    pub(in crate::kernel::adapter) fn undo_entries(
        &mut self,
        context: &Context,
        count: usize,
    ) -> Result<Edit> {
        let size = |tree: Option<&Tree>| match tree.filter(|tree| tree.sheet.is_none()) {
            Some(tree) => self.size_of(context, &self.assemble(context, tree)?.0),
            None => Ok(Size::default()),
        };
        let change = MeasuredChange::new(
            size(Some(self.tree()?))?,
            size(self.active()?.earlier(count)?.tree())?,
        );
        let features = self.entries_added_since(count)?;
        if is_out_of_time(context) {
            return Err(out_of_time());
        }
        let journals = self.workspace.state_folder();
        self.active_mut()?.undo(&journals, count)?;
        Ok(Edit { features, change })
    }

    /// Changes a copy of the tree, and keeps it. An edit that only takes entries away is never
    /// refused for what is wrong with the rest, or a document with two faults could not be mended.
    fn revise(
        &mut self,
        context: &Context,
        adds_demands: bool,
        edit: impl FnOnce(&mut Tree),
    ) -> Result<MeasuredChange> {
        let mut tree = self.tree()?.clone();
        if tree.sheet.is_some() {
            edit(&mut tree);
            if adds_demands {
                self.lay_out_change(context, &tree, None)?;
            }
            return self
                .keep(context, tree)
                .map(|()| MeasuredChange::new(Size::default(), Size::default()));
        }
        let (before, _) = self.assemble(context, &tree)?;
        record_places(&mut tree, &before);
        edit(&mut tree);
        let (after, problems) = self.assemble(context, &tree)?;
        if adds_demands {
            problems.refuse()?;
        }
        self.keep_assembly(context, tree, &before, &after)
    }
}
