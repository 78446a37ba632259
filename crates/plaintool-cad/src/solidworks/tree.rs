//! The feature tree, read without relying on the names that a language gives its entries.

use std::collections::HashSet;

use plaintool::{Error, Result};

use super::api::*;
use super::session::{Model, refused};
use super::topology::is_id;
use crate::model::definition::check_name;
use crate::model::report::DocumentKind;
use crate::suggest::nearest;

pub(super) const SKETCH: &str = "ProfileFeature";
pub(super) const PLANE: &str = "RefPlane";
pub(super) const AXIS: &str = "RefAxis";

/// What follows a hole's name in that of its counterbore or countersink, a cut of its own.
pub(super) const RECESS: &str = "-Recess";

/// A feature, with what is most often asked of it.
#[derive(Clone)]
pub(super) struct Entry {
    pub feature: Feature,
    /// Its number in the document, which lasts through edits.
    pub id: i32,
    pub name: String,
    /// Its type, which is the same in every language.
    pub kind: String,
}

impl Entry {
    fn read(feature: Feature) -> Result<Self> {
        Ok(Self {
            id: feature.GetID()?,
            name: feature.Name()?,
            kind: feature.GetTypeName2()?,
            feature,
        })
    }

    pub(super) fn is_suppressed(&self) -> Result<bool> {
        Ok(self
            .feature
            .IsSuppressed2(swThisConfiguration, Unused)?
            .contains(&true))
    }

    /// Whether it failed to rebuild. A warning is not a failure.
    pub(super) fn is_broken(&self) -> Result<bool> {
        let mut is_warning = false;
        Ok(self.feature.GetErrorCode2(&mut is_warning)? != swFeatureErrorNone && !is_warning)
    }

    /// Its type in the words that the tools use, where they have one.
    pub(super) fn label(&self) -> &str {
        match &*self.kind {
            SKETCH => "Sketch",
            PLANE => "Plane",
            AXIS => "Axis",
            "Boss" | "Extrusion" => "Boss-Extrude",
            "Cut" => "Cut-Extrude",
            // Instant3D's one type for both.
            "ICE" if self.name.starts_with("Cut-Extrude") => "Cut-Extrude",
            "ICE" if self.name.starts_with("Boss-Extrude") => "Boss-Extrude",
            "ICE" => "Extrude",
            "Revolution" => "Revolve",
            "RevCut" => "Cut-Revolve",
            "SweepCut" => "Cut-Sweep",
            "Blend" => "Loft",
            "BlendCut" => "Cut-Loft",
            "MirrorPattern" | "MirrorSolid" => "Mirror",
            "Reference" => "Component",
            other => other,
        }
    }

    fn children(&self) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        let mut next = self.feature.GetFirstSubFeature()?;
        while let Some(feature) = next {
            next = feature.GetNextSubFeature()?;
            children.push(Self::read(feature)?);
        }
        Ok(children)
    }
}

/// A document's features at one moment.
#[derive(Default)]
pub(super) struct Tree {
    /// The planes that every part and assembly starts with.
    pub standard_planes: Vec<Feature>,
    pub origin: Option<Feature>,
    /// What has been added, in order: features, or components and mates, or views.
    pub entries: Vec<Entry>,
}

impl Tree {
    pub(super) fn get(&self, name: &str) -> Option<&Entry> {
        let name = name.trim().to_lowercase();
        self.entries
            .iter()
            .find(|entry| entry.name.to_lowercase() == name)
    }

    pub(super) fn find(&self, name: &str) -> Result<&Entry> {
        self.get(name).ok_or_else(|| {
            let message = format!(
                "No feature is named {name:?}.{} Use `list_features` to see them.",
                self.hint(name)
            );
            Error::not_found(message).code("FEATURE_NOT_FOUND")
        })
    }

    pub(super) fn hint(&self, name: &str) -> String {
        nearest(name, self.entries.iter().map(|entry| &*entry.name))
    }

    /// The feature with this name and, if it is a hole, its recess.
    pub(super) fn group(&self, name: &str) -> Result<Vec<&Entry>> {
        let entry = self.find(name)?;
        Ok([entry]
            .into_iter()
            .chain(self.get(&format!("{}{RECESS}", entry.name)))
            .collect())
    }

    /// The label with the lowest number that no feature has.
    pub(super) fn free_name(&self, label: &str) -> String {
        let taken: HashSet<_> = self
            .entries
            .iter()
            .map(|entry| entry.name.to_lowercase())
            .collect();
        let mut names = (1..).map(|number: u32| format!("{label}{number}"));
        names
            .find(|name| !taken.contains(&name.to_lowercase()))
            .unwrap_or_default()
    }

    /// A name for a feature, which is new or is `owner`, if it may have it.
    pub(super) fn check_new_name(&self, name: &str, owner: Option<&Entry>) -> Result<String> {
        let name = name.trim();
        check_name(name, is_id(name))?;
        if self
            .get(name)
            .is_some_and(|holder| owner.is_none_or(|owner| owner.id != holder.id))
        {
            return Err(Error::invalid_input(format!(
                "The model already has a feature named {name:?}. Choose another name."
            )));
        }
        Ok(name.to_owned())
    }

    /// The entries that `other` does not have.
    pub(super) fn without(&self, other: &Self) -> Vec<Entry> {
        let known: HashSet<_> = other.entries.iter().map(|entry| entry.id).collect();
        self.entries
            .iter()
            .filter(|entry| !known.contains(&entry.id))
            .cloned()
            .collect()
    }

    /// The ids of the entries that pass a test.
    pub(super) fn ids_where(&self, test: impl Fn(&Entry) -> Result<bool>) -> Result<HashSet<i32>> {
        let passed = |entry: &Entry| {
            test(entry)
                .map(|passed| passed.then_some(entry.id))
                .transpose()
        };
        self.entries.iter().filter_map(passed).collect()
    }

    /// The names of the entries with these ids, in the tree's order.
    pub(super) fn names(&self, ids: &HashSet<i32>) -> Vec<String> {
        self.entries
            .iter()
            .filter(|entry| ids.contains(&entry.id))
            .map(|entry| entry.name.clone())
            .collect()
    }

    /// The ids of the named feature and of all that are built on it.
    pub(super) fn with_dependents(&self, name: &str) -> Result<HashSet<i32>> {
        let mut waiting: Vec<_> = self
            .group(name)?
            .into_iter()
            .map(|entry| entry.feature.clone())
            .collect();
        let mut found = HashSet::new();
        while let Some(feature) = waiting.pop() {
            if found.insert(feature.GetID()?) {
                waiting.extend(feature.GetChildren()?);
            }
        }
        Ok(found)
    }
}

impl Model<'_> {
    pub(super) fn tree(&self) -> Result<Tree> {
        let mut tree = Tree::default();
        let mut next = self.doc.FirstFeature()?;
        while let Some(feature) = next {
            next = feature.GetNextFeature()?;
            let entry = Entry::read(feature)?;
            match &*entry.kind {
                "DrSheet" => tree.entries.extend(
                    entry
                        .children()?
                        .into_iter()
                        .filter(|child| child.kind.ends_with("View")),
                ),
                _ if self.kind == DocumentKind::Drawing => {}
                "OriginProfileFeature" => tree.origin = Some(entry.feature),
                // Before the origin come folders of settings, and the standard planes.
                PLANE if tree.origin.is_none() => tree.standard_planes.push(entry.feature),
                _ if tree.origin.is_none() => {}
                "MateGroup" => tree.entries.extend(entry.children()?),
                "FtrFolder" => {}
                _ => tree.entries.push(entry),
            }
        }
        Ok(tree)
    }
}

/// Gives a feature a name, and checks that it took it.
pub(super) fn rename(feature: &Feature, name: &str) -> Result<()> {
    feature.SetName(name)?;
    if feature.Name()? == name {
        return Ok(());
    }
    Err(refused(format!(
        "SolidWorks did not accept the name {name:?}. It may be taken, or hold a character such as / or @."
    )))
}
