//! The faces, edges, pictures and files of an assembly, or of the model that a drawing shows.

use std::rc::Rc;

use glam::{DAffine3, DVec3};
use plaintool::{Context, Error, Result};

use super::loader::Loader;
use super::model::{Leaf, Model, split_id};
use crate::kernel::Kernel;
use crate::kernel::composite::Item;
use crate::kernel::naming::FeatureId;
use crate::kernel::protocol::Request;
use crate::kernel::protocol::query::{Instance, Product, Query, frame_of};
use crate::model::geometry::{Axis, rounded, triple};
use crate::model::output::{Export, Format, Labels, Legend, Shot};
use crate::model::topology::{EdgeInfo, FaceInfo, unknown_id};
use crate::sheet;

/// How a part's measurements read in the model that it is placed in.
impl Leaf<'_> {
    fn id(&self, own: &str) -> String {
        format!("{}{own}", self.prefix)
    }

    fn point(&self, at: [f64; 3]) -> [f64; 3] {
        triple(self.place.transform_point3(at.into()))
    }

    fn normal(&self, way: [f64; 3]) -> [f64; 3] {
        triple(self.place.transform_vector3(way.into()))
    }

    fn axis(&self, way: [f64; 3]) -> [f64; 3] {
        triple(Axis::undirected(DVec3::ZERO, self.normal(way).into()).direction)
    }
}

/// Adds a model to a list of products after all that it is made of, unless it is there or has no
/// body. Returns its place.
fn list_product<'a>(model: &'a Model, products: &mut Vec<(&'a str, Product)>) -> Option<usize> {
    if let Some(index) = products.iter().position(|(path, _)| *path == model.path) {
        return Some(index);
    }
    let listed = model.children.iter().filter_map(|child| {
        Some((
            child.name.clone(),
            list_product(&child.model, products)?,
            frame_of(child.place),
        ))
    });
    let components: Vec<_> = listed.collect();
    let part = model
        .part
        .as_ref()
        .filter(|(_, size)| size.bodies > 0)
        .map(|(source, _)| source.key);
    (part.is_some() || !components.is_empty()).then(|| {
        products.push((
            &model.path,
            Product {
                name: model.name.clone(),
                part,
                components,
            },
        ));
        products.len() - 1
    })
}

impl Kernel {
    /// The active assembly, or the model of the active drawing's latest view.
    fn shown_model(&self, context: &Context) -> Result<Rc<Model>> {
        let tree = self.tree()?;
        let Some(sheet) = &tree.sheet else {
            return self.assembly(context).map(Rc::new);
        };
        let shown = tree.live().filter_map(|entry| {
            if let Item::View(view) = &entry.item {
                Some(&view.model)
            } else {
                None
            }
        });
        let path = shown.last().or(sheet.model.as_ref());
        let path = path.ok_or_else(|| {
            Error::precondition("The drawing shows no model yet. Use `create_drawing_view` first.")
        })?;
        Loader::new(self, Some(context)).file(path)
    }

    pub(in crate::kernel::adapter) fn placed_faces(
        &self,
        context: &Context,
    ) -> Result<Vec<FaceInfo>> {
        let model = self.shown_model(context)?;
        let mut all = Vec::new();
        for leaf in model.leaves() {
            let faces = self.recall::<Vec<(FeatureId, FaceInfo)>>(
                context,
                &[leaf.source],
                &Request::Faces,
            )?;
            all.extend(faces.iter().map(|(feature, face)| FaceInfo {
                id: leaf.id(&face.id),
                center: leaf.point(face.center),
                normal: face.normal.map(|way| leaf.normal(way)),
                axis: face.axis.map(|way| leaf.axis(way)),
                feature: leaf.id(leaf.source.part.name_of(*feature).unwrap_or_default()),
                ..face.clone()
            }));
        }
        Ok(all)
    }

    pub(in crate::kernel::adapter) fn placed_edges(
        &self,
        context: &Context,
    ) -> Result<Vec<EdgeInfo>> {
        let model = self.shown_model(context)?;
        let mut all = Vec::new();
        for leaf in model.leaves() {
            let edges = self.recall::<Vec<EdgeInfo>>(context, &[leaf.source], &Request::Edges)?;
            all.extend(edges.iter().map(|edge| EdgeInfo {
                id: leaf.id(&edge.id),
                center: leaf.point(edge.center),
                direction: edge.direction.map(|way| leaf.axis(way)),
                axis: edge.axis.map(|way| leaf.axis(way)),
                faces: edge.faces.iter().map(|face| leaf.id(face)).collect(),
                ..edge.clone()
            }));
        }
        Ok(all)
    }

    pub(in crate::kernel::adapter) fn placed_distance(
        &self,
        context: &Context,
        a: &str,
        b: &str,
    ) -> Result<f64> {
        let model = self.shown_model(context)?;
        let [a, b] = [a, b].map(|id| {
            let (path, own) = split_id(id);
            let reached = model.reach(path)?;
            let (source, _) = reached.model.part.as_ref().ok_or_else(|| unknown_id(id))?;
            Ok::<_, Error>((
                source,
                (
                    Instance {
                        part: source.key,
                        place: frame_of(reached.place),
                    },
                    own.to_owned(),
                ),
            ))
        });
        let (a, b) = (a?, b?);
        Ok(rounded(
            self.ask_about(
                context,
                [a.0, b.0],
                &Request::Scene(Query::Distance([a.1, b.1])),
            )?
            .0,
            9,
        ))
    }

    pub(in crate::kernel::adapter) fn composite_picture(
        &self,
        context: &Context,
        shot: Shot,
    ) -> Result<(Legend, Vec<u8>)> {
        if self.tree()?.sheet.is_some() {
            if shot.labels != Labels::None {
                return Err(Error::invalid_input(
                    "A drawing's picture has no `labels`. Open its model to see ids on it.",
                ));
            }
            return Ok((
                Legend::default(),
                sheet::write::png(
                    &self.finished_sheet(context, false)?,
                    shot.width,
                    shot.height,
                ),
            ));
        }
        let model = self.assembly(context)?;
        let leaves = model.solid_leaves()?;
        let instances = leaves
            .iter()
            .map(|leaf| (leaf.instance(DAffine3::IDENTITY), leaf.prefix.clone()))
            .collect();
        self.ask_about(
            context,
            leaves.iter().map(|leaf| leaf.source),
            &Request::Scene(Query::Draw(instances, shot)),
        )
    }

    pub(in crate::kernel::adapter) fn export_assembly(
        &self,
        context: &Context,
        format: Format,
    ) -> Result<Export> {
        let model = self.assembly(context)?;
        let leaves = model.solid_leaves()?;
        let instances = leaves
            .iter()
            .map(|leaf| leaf.instance(DAffine3::IDENTITY))
            .collect();
        let query = match format {
            Format::Stl(fineness) => Query::Stl(instances, fineness),
            Format::Glb(fineness) => Query::Glb(instances, fineness, model.name.clone()),
            Format::Step => {
                let mut products = Vec::new();
                list_product(&model, &mut products);
                Query::Step(products.into_iter().map(|(_, product)| product).collect())
            }
        };
        let (triangles, bytes) = self.ask_about(
            context,
            leaves.iter().map(|leaf| leaf.source),
            &Request::Scene(query),
        )?;
        Ok(Export { bytes, triangles })
    }
}
