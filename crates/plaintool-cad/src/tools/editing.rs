//! Reading and changing the features that a part already has.

use std::collections::HashMap;

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::adapter::Edit;
use crate::model::report::{ComponentInfo, FeatureInfo, MeasuredChange};
use crate::suggest::some_of;

#[data]
struct TreeQuery {
    /// List suppressed features too.
    #[arg(default)]
    include_suppressed: bool,
    /// For an assembly, how many levels of components to show.
    #[arg(default = 2, range = 1..=20)]
    max_assembly_depth: u32,
    /// The next_offset of an earlier result; by default 0.
    #[arg(default = 0)]
    offset: usize,
}

#[data]
struct Tree {
    /// The features, in the order in which they are built.
    features: Vec<FeatureInfo>,
    /// How many there are in all.
    count: usize,
    /// An assembly's components; null for a part.
    assembly_tree: Option<Vec<ComponentInfo>>,
    /// The offset that lists the rest; absent unless the tree is too long for one result.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

/// List the feature tree of the active document, in order.
///
/// Use it before editing a model, to find a feature's exact name for [`delete_feature`],
/// [`suppress_feature`] or [`rename_feature`]. Read-only. Returns: `features` (`name` and `type` of
/// each entry, and what it `depends_on`), `count`, and for an assembly `assembly_tree`.
#[tool(reads, stable)]
fn list_features(
    cad: &Cad,
    context: &Context,
    /// What to list. Nothing is required.
    input_data: TreeQuery,
) -> Result<Tree> {
    let mut all = cad.adapter.features()?;
    all.retain(|feature| input_data.include_suppressed || !feature.suppressed);
    let components = cad.adapter.components(input_data.max_assembly_depth)?;
    // A component's branch goes on the same page as its entry, so a large assembly can be listed.
    let branches = components
        .iter()
        .flat_map(|list| list.chunk_by(|_, next| next.depth > 1));
    let mut branches: HashMap<_, _> = branches.map(|branch| (&branch[0].name, branch)).collect();
    let with_branch =
        |feature: FeatureInfo| (branches.remove(&feature.name).unwrap_or_default(), feature);
    let count = all.len();
    let (page, next_offset) = super::fitting(
        // The rest is for the components that join the last page.
        context.page_budget() * 3 / 4,
        all.into_iter().map(with_branch).collect(),
        input_data.offset,
    )?;
    let (listed, features): (Vec<_>, _) = page.into_iter().unzip();
    // Components that the adapter does not list as features go on the last page.
    let unlisted = components
        .iter()
        .flatten()
        .filter(|_| next_offset.is_none());
    let mut is_unlisted = false;
    let unlisted = unlisted.filter(|component| {
        if component.depth == 1 {
            is_unlisted = branches.contains_key(&component.name);
        }
        is_unlisted
    });
    let tree = listed
        .into_iter()
        .flatten()
        .chain(unlisted)
        .cloned()
        .collect();
    Ok(Tree {
        features,
        count,
        assembly_tree: components.is_some().then_some(tree),
        next_offset,
    })
}

#[data]
struct Renaming {
    /// The feature's present name.
    name: String,
    /// What to call it from now on.
    #[arg(length = 1..=80)]
    new_name: String,
}

#[data]
struct Renamed {
    /// The feature's new name.
    name: String,
}

/// Give a feature, or any other entry of the tree, a more telling name.
///
/// Use it to make a tree readable. Its dimensions take the new name, as in "D1@Base", and what is
/// built on it stays attached. Changes: the name only; no geometry is rebuilt. Returns: the new
/// `name`.
#[tool(sets, stable)]
fn rename_feature(
    cad: &mut Cad,
    context: &Context,
    /// The renaming to do. `name` and `new_name` are required.
    input_data: Renaming,
) -> Result<Renamed> {
    let name = cad
        .adapter
        .rename_feature(context, &input_data.name, &input_data.new_name)?;
    Ok(Renamed { name })
}

#[data]
struct Edited {
    /// Names of the features that were taken out of the model or put back.
    features: Vec<String>,
    /// Volume and bounding box before and after.
    measured_change: MeasuredChange,
}

impl From<Edit> for Edited {
    fn from(edit: Edit) -> Self {
        Self {
            features: edit.features,
            measured_change: edit.change,
        }
    }
}

#[data]
struct Suppression {
    /// The feature's name, such as "Fillet1".
    name: String,
    /// True leaves it out of the model; false brings it back.
    #[arg(default = true)]
    suppress: bool,
}

/// Switch a feature, component, mate or view off without losing it, or switch it on again.
///
/// Use it to try a part without a feature; those built on it go and come back with it. To remove
/// one for good, use [`delete_feature`]. Changes: whether the feature is built, and rebuilds what
/// follows. Returns: the `features` affected and `measured_change`.
#[tool(sets, stable)]
fn suppress_feature(
    cad: &mut Cad,
    context: &Context,
    /// The feature to switch. `name` is required.
    input_data: Suppression,
) -> Result<Edited> {
    cad.adapter
        .suppress_feature(context, &input_data.name, input_data.suppress)
        .map(Into::into)
}

#[data]
struct Deletion {
    /// The feature's name, such as "Fillet1".
    name: String,
    /// Also delete the features that are built on it. Otherwise having any is an error.
    #[arg(default)]
    delete_dependents: bool,
}

impl Deletion {
    /// The names of the features that would go.
    fn doomed(&self, cad: &Cad) -> Result<Vec<String>> {
        let names = cad.adapter.with_dependents(&self.name)?;
        match names.as_slice() {
            [name, dependents @ ..] if !dependents.is_empty() && !self.delete_dependents => {
                let message = format!(
                    "These are built on {name}: {}. Set `delete_dependents` to delete them too, or use `suppress_feature`.",
                    some_of(dependents)
                );
                Err(Error::precondition(message).code("HAS_DEPENDENTS"))
            }
            _ => Ok(names),
        }
    }
}

fn deleted_features(cad: &Cad, _: &Context, input_data: &Deletion) -> Result<Option<String>> {
    Ok(Some(some_of(&input_data.doomed(cad)?)))
}

/// Remove a feature, sketch, component, mate, view or annotation from the tree for good.
///
/// Use it for one that is no longer wanted. To keep it but leave it out, use [`suppress_feature`];
/// for the latest change, use [`undo`]. Changes: deletes the feature, and rebuilds what follows.
/// Returns: the `features` deleted and `measured_change`.
#[tool(discards, stable, loses = deleted_features)]
fn delete_feature(
    cad: &mut Cad,
    context: &Context,
    /// The feature to remove. `name` is required.
    input_data: Deletion,
) -> Result<Edited> {
    input_data.doomed(cad)?;
    cad.adapter
        .delete_feature(context, &input_data.name)
        .map(Into::into)
}

#[data]
struct Steps {
    /// How many changes to take back. Each call that changed the document is one.
    #[arg(default = 1, range = 1..=200)]
    count: usize,
}

fn undone_features(cad: &Cad, _: &Context, input_data: &Steps) -> Result<Option<String>> {
    let names = cad.adapter.undo_would_remove(input_data.count)?;
    Ok((!names.is_empty()).then(|| some_of(&names)))
}

/// Take back the latest changes to the active document.
///
/// Use it right after a step that gave the wrong shape; a call that failed needs no undoing. For an
/// earlier feature, use [`delete_feature`]. Changes: restores the earlier state; there is no redo.
/// Returns: the `features` removed and `measured_change`.
#[tool(discards, stable, loses = undone_features)]
fn undo(
    cad: &mut Cad,
    context: &Context,
    /// How far to go back. Nothing is required.
    input_data: Steps,
) -> Result<Edited> {
    cad.adapter.undo(context, input_data.count).map(Into::into)
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        list_features,
        rename_feature,
        suppress_feature,
        delete_feature,
        undo
    ]
}
