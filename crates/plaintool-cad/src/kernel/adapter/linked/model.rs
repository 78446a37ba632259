//! A part or an assembly with its references followed and its components placed.

use std::rc::Rc;

use glam::DAffine3;
use plaintool::{Context, Error, Result};

use super::library::Source;
use crate::kernel::Kernel;
use crate::kernel::composite::{EntryId, Pick};
use crate::kernel::naming::is_id;
use crate::kernel::part::Link;
use crate::kernel::protocol::Request;
use crate::kernel::protocol::query::{Instance, Query, frame_of};
use crate::locus::Locus;
use crate::model::assembly::PlacedComponent;
use crate::model::geometry::{Bounds, tidy};
use crate::model::report::{DocumentKind, Size};
use crate::model::topology::unknown_id;
use crate::suggest::nearest;

#[derive(Default)]
pub(super) struct Model {
    /// Its file; empty for an assembly that has none yet.
    pub path: String,
    pub name: String,
    /// What a part is, and how large.
    pub part: Option<(Source, Size)>,
    /// An assembly's components that are not suppressed, in the order of their ids.
    pub children: Vec<Child>,
    /// How many components it has at every depth.
    pub descendants: usize,
}

pub(super) struct Child {
    pub id: EntryId,
    pub name: String,
    pub model: Rc<Model>,
    pub place: DAffine3,
    pub fixed: bool,
    pub freedom: u8,
}

/// A part with a body, somewhere in a model.
pub(super) struct Leaf<'a> {
    /// The names of the components that lead to it, each followed by a slash.
    pub prefix: String,
    pub source: &'a Source,
    pub volume: f64,
    pub place: DAffine3,
}

/// A component at any depth, or a model itself.
pub(super) struct Reached<'a> {
    pub path: Vec<EntryId>,
    pub model: &'a Model,
    pub place: DAffine3,
}

impl Leaf<'_> {
    pub(super) fn name(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    /// This part, after a further motion.
    pub(super) fn instance(&self, then: DAffine3) -> Instance {
        Instance {
            part: self.source.key,
            place: frame_of(then * self.place),
        }
    }
}

impl Child {
    pub(super) fn info(&self) -> PlacedComponent {
        PlacedComponent {
            name: self.name.clone(),
            file_path: self.model.path.clone(),
            kind: if self.model.part.is_some() {
                DocumentKind::Part
            } else {
                DocumentKind::Assembly
            },
            pose: self.place.into(),
            fixed: self.fixed,
            degrees_of_freedom: Some(self.freedom),
        }
    }
}

impl Model {
    pub(super) fn index_of(&self, id: EntryId) -> Option<usize> {
        self.children
            .binary_search_by_key(&id, |child| child.id)
            .ok()
    }

    pub(super) fn child(&self, id: EntryId) -> Option<&Child> {
        self.index_of(id).map(|index| &self.children[index])
    }

    pub(super) fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.gather(String::new(), DAffine3::IDENTITY, &mut leaves);
        leaves
    }

    fn gather<'a>(&'a self, prefix: String, place: DAffine3, leaves: &mut Vec<Leaf<'a>>) {
        for child in &self.children {
            child.model.gather(
                format!("{prefix}{}/", child.name),
                place * child.place,
                leaves,
            );
        }
        if let Some((source, size)) = self.part.as_ref().filter(|(_, size)| size.bodies > 0) {
            leaves.push(Leaf {
                prefix,
                source,
                volume: size.volume,
                place,
            });
        }
    }

    /// The leaves, or an error if there are none.
    pub(super) fn solid_leaves(&self) -> Result<Vec<Leaf<'_>>> {
        Some(self.leaves())
            .filter(|leaves| !leaves.is_empty())
            .ok_or_else(|| self.no_body())
    }

    fn no_body(&self) -> Error {
        let advice = if self.part.is_some() {
            "Model one in it first."
        } else {
            "Use `insert_component` to give it one."
        };
        Error::precondition(format!("{:?} has no solid body. {advice}", self.name)).code("NO_BODY")
    }

    /// The material that all its parts are made of, if there is one.
    pub(super) fn material(&self) -> Option<&str> {
        let mut names = self
            .leaves()
            .into_iter()
            .map(|leaf| Some(leaf.source.part.material.as_ref()?.name.as_str()));
        let first = names.next()??;
        names.all(|name| name == Some(first)).then_some(first)
    }

    /// The [prefix](Leaf::prefix) of the parts in the component that these ids lead to.
    pub(super) fn prefix_of(&self, path: &[EntryId]) -> String {
        match path.first().and_then(|id| self.child(*id)) {
            Some(child) => format!("{}/{}", child.name, child.model.prefix_of(&path[1..])),
            None => String::new(),
        }
    }

    /// The component at a caller's path. An empty one is the model itself.
    pub(super) fn reach(&self, path: &str) -> Result<Reached<'_>> {
        let mut reached = Reached {
            path: Vec::new(),
            model: self,
            place: DAffine3::IDENTITY,
        };
        for name in path
            .split('/')
            .map(str::trim)
            .filter(|name| !name.is_empty())
        {
            let Model {
                children,
                name: owner,
                ..
            } = reached.model;
            let child = children.iter().find(|child| child.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let hint = nearest(name, children.iter().map(|child| &*child.name));
                let message = format!("{owner:?} has no component {name:?}, or it is suppressed.{hint} Use `list_features` to see them.");
                Error::not_found(message).code("COMPONENT_NOT_FOUND")
            })?;
            reached.path.push(child.id);
            (reached.model, reached.place) = (&child.model, reached.place * child.place);
        }
        Ok(reached)
    }
}

/// Splits an id such as "hinge-1/pin-1/F-3K9QD" into its component's path and its own id.
pub(super) fn split_id(id: &str) -> (&str, &str) {
    id.rsplit_once('/').unwrap_or(("", id))
}

impl Kernel {
    /// The exact box around a part, after a further motion.
    pub(super) fn bounds_of(
        &self,
        context: &Context,
        leaf: &Leaf,
        then: DAffine3,
    ) -> Result<Bounds> {
        // Only a turn needs the kernel, so instances that are turned alike share an answer.
        let place = then * leaf.place;
        let turned = Instance {
            part: leaf.source.key,
            place: frame_of(DAffine3::from_mat3(place.matrix3)),
        };
        let bounds = self.recall::<Bounds>(
            context,
            &[leaf.source],
            &Request::Scene(Query::Bounds(turned)),
        )?;
        Ok(Bounds {
            min: bounds.min + place.translation,
            max: bounds.max + place.translation,
        })
    }

    /// The box around a model after a motion, if it has a body.
    fn extent(&self, context: &Context, model: &Model, then: DAffine3) -> Result<Option<Bounds>> {
        let boxes = model
            .leaves()
            .iter()
            .map(|leaf| self.bounds_of(context, leaf, then))
            .collect::<Result<Vec<_>>>()?;
        Ok(boxes.into_iter().reduce(Bounds::union))
    }

    /// The box around a model after a motion, or an error if it has no body.
    pub(super) fn solid_extent(
        &self,
        context: &Context,
        model: &Model,
        then: DAffine3,
    ) -> Result<Bounds> {
        self.extent(context, model, then)?
            .ok_or_else(|| model.no_body())
    }

    pub(super) fn size_of(&self, context: &Context, model: &Model) -> Result<Size> {
        fn bodies(model: &Model) -> usize {
            let own = model.part.as_ref().map_or(0, |(_, size)| size.bodies);
            own + model
                .children
                .iter()
                .map(|child| bodies(&child.model))
                .sum::<usize>()
        }
        Ok(Size {
            volume: tidy(
                model
                    .leaves()
                    .iter()
                    .fold(0.0, |sum, leaf| sum + leaf.volume),
            ),
            bounding_box: self
                .extent(context, model, DAffine3::IDENTITY)?
                .map(Into::into),
            bodies: bodies(model),
        })
    }

    /// Binds a caller's word to the face, edge or datum of a component that it means now.
    pub(super) fn pick(&self, context: &Context, owner: Reached, word: &str) -> Result<Pick> {
        let word = word.trim();
        let name = &owner.model.name;
        let link = match &owner.model.part {
            _ if Locus::standard(word).is_some() => None,
            Some((source, _)) if is_id(word) => {
                let found = self.recall::<Vec<Option<Link>>>(
                    context,
                    &[source],
                    &Request::Identify(vec![word.to_owned()]),
                )?;
                Some(found[0].clone().ok_or_else(|| unknown_id(word))?)
            }
            Some((Source { part, .. }, _)) => {
                let index = part.position(word).ok_or_else(|| {
                    Error::not_found(format!(
                        "{name:?} has nothing called {word:?}. Give an id from `list_faces` or `list_edges`, \
                         Front, Top, Right, X, Y, Z, Origin, or the name of a reference plane or axis."
                    ))
                    .code("ENTITY_NOT_FOUND")
                })?;
                Some(Link::Feature(part.features[index].id))
            }
            None => {
                return Err(Error::invalid_input(format!(
                    "{name:?} is an assembly, so {word:?} does not say which part it is on. Give the \
                     whole id from `list_faces` or `list_edges`, which starts with a component's name."
                )));
            }
        };
        Ok(Pick {
            path: owner.path,
            entity: word.to_owned(),
            link,
        })
    }

    /// Where a pick is now, in the coordinates of the model that `path` starts from.
    pub(super) fn locate(
        &self,
        context: &Context,
        model: &Model,
        path: &[EntryId],
        pick: &Pick,
    ) -> Result<Locus> {
        let lost = |what: &str| {
            Error::precondition(format!("{what} is gone or suppressed.")).code("REFERENCE_LOST")
        };
        if let [first, rest @ ..] = path {
            let child = model
                .child(*first)
                .ok_or_else(|| lost(&format!("The component of {:?} that it is on", model.name)))?;
            return Ok(self
                .locate(context, &child.model, rest, pick)?
                .moved(child.place));
        }
        let locus = match (&pick.link, &model.part) {
            (None, _) => Locus::standard(&pick.entity),
            (Some(link), Some((source, _))) => {
                let request = Request::Scene(Query::Locus(source.key, link.clone()));
                Option::clone(&*self.recall(context, &[source], &request)?)
            }
            (Some(_), None) => None,
        };
        locus.ok_or_else(|| {
            lost(&format!(
                "The face, edge, plane or axis {:?} of {:?}",
                pick.entity, model.name
            ))
        })
    }
}
