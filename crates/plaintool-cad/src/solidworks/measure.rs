//! The bodies of a part or an assembly, and their size.

use glam::{DAffine3, DVec3};
use plaintool::{Error, Result};

use super::api::*;
use super::session::Model;
use crate::model::geometry::{Bounds, tidy};
use crate::model::report::{DocumentKind, Size};

/// A body, and where it is in the model that was asked for it.
pub(super) struct Solid<'a> {
    pub body: Body,
    /// The part that it belongs to, whose coordinates its geometry is in.
    pub part: Model<'a>,
    /// In an assembly, the path of its component.
    pub component: Option<String>,
    pub placement: DAffine3,
}

impl Solid<'_> {
    /// Its exact box. The one that SolidWorks offers is only approximate.
    fn bounds(&self) -> Result<Bounds> {
        let furthest = |direction: DVec3| -> Result<f64> {
            let DVec3 { x, y, z } = self.placement.inverse().transform_vector3(direction);
            let [mut at_x, mut at_y, mut at_z] = [Mm::default(); 3];
            if !self
                .body
                .GetExtremePoint(x, y, z, &mut at_x, &mut at_y, &mut at_z)?
            {
                return Err(Error::unavailable("SolidWorks could not measure a body."));
            }
            Ok(self
                .placement
                .transform_point3(DVec3::new(at_x.0, at_y.0, at_z.0))
                .dot(direction.abs()))
        };
        let corner = |sign: f64| -> Result<DVec3> {
            let [x, y, z] = DVec3::AXES.map(|axis| furthest(axis * sign));
            Ok(DVec3::new(x?, y?, z?))
        };
        Ok(Bounds {
            min: corner(-1.0)?,
            max: corner(1.0)?,
        })
    }
}

impl<'a> Model<'a> {
    /// Every solid body. A drawing has none.
    pub(super) fn solids(&self) -> Result<Vec<Solid<'a>>> {
        let mut solids = Vec::new();
        match self.kind {
            DocumentKind::Part => {
                let bodies = self
                    .doc
                    .cast::<Part>()
                    .GetBodies2(swSolidBody, false)?
                    .into_iter();
                solids.extend(bodies.map(|body| Solid {
                    body,
                    part: self.clone(),
                    component: None,
                    placement: DAffine3::IDENTITY,
                }));
            }
            DocumentKind::Assembly => {
                for instance in self
                    .instances(false)?
                    .into_iter()
                    .filter(|instance| instance.model.kind == DocumentKind::Part)
                {
                    let placement = instance.placement()?;
                    let bodies = instance
                        .component
                        .GetBodies3(swSolidBody, &mut Unused)?
                        .into_iter();
                    let component = Some(instance.name);
                    solids.extend(bodies.map(|body| Solid {
                        body,
                        part: instance.model.clone(),
                        component: component.clone(),
                        placement,
                    }));
                }
            }
            DocumentKind::Drawing => {}
        }
        Ok(solids)
    }

    /// The [`solids`](Self::solids) of a model that must have some.
    pub(super) fn some_solids(&self) -> Result<Vec<Solid<'a>>> {
        let solids = self.solids()?;
        if solids.is_empty() {
            let message = "The model has no solid body yet. Make one with `create_extrusion`, or add one with `insert_component`.";
            return Err(Error::precondition(message).code("NO_BODY"));
        }
        Ok(solids)
    }

    pub(super) fn size(&self) -> Result<Size> {
        let solids = self.solids()?;
        let mut volume = 0.0;
        let mut bounds = None;
        for solid in &solids {
            volume += solid.body.GetMassProperties(1.0)?.volume(3);
            let own = solid.bounds()?;
            bounds = Some(bounds.map_or(own, |others| own.union(others)));
        }
        Ok(Size {
            volume: tidy(volume),
            bounding_box: bounds.map(Into::into),
            bodies: solids.len(),
        })
    }

    /// The centre of mass, volume, area and mass, with each body's own density.
    pub(super) fn weigh(&self) -> Result<Numbers<12>> {
        const HIGHEST_ACCURACY: i32 = 2;
        self.doc
            .Extension()?
            .GetMassProperties2(HIGHEST_ACCURACY, &mut 0, false)
    }
}

/// The centre of some bodies' volume, whatever they are made of.
pub(super) fn center_of_volume(solids: &[Solid]) -> Result<DVec3> {
    let mut moment = DVec3::ZERO;
    let mut total = 0.0;
    for solid in solids {
        let measured = solid.body.GetMassProperties(1.0)?;
        moment += solid.placement.transform_point3(measured.point(0)) * measured.volume(3);
        total += measured.volume(3);
    }
    Ok(moment / total)
}

/// The centre of a face's area.
pub(super) fn face_center(face: &Face) -> Result<DVec3> {
    Ok(face.CreateSheetBody()?.GetMassProperties(1.0)?.point(0))
}

/// The centre of several faces' area, unless they have none.
pub(super) fn center_of(faces: &[Face]) -> Result<Option<DVec3>> {
    let mut moment = DVec3::ZERO;
    let mut total = 0.0;
    for face in faces {
        let area = face.GetArea()?.0;
        moment += face_center(face)? * area;
        total += area;
    }
    Ok((total > 0.0).then(|| moment / total))
}
