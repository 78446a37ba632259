//! Which of an assembly's parts overlap, and how many of each it has.

use plaintool::Result;

use super::api::*;
use super::material::have_densities;
use super::session::Model;
use crate::model::assembly::{BillItem, Interference};
use crate::model::geometry::tidy;
use crate::model::report::DocumentKind;

impl Model<'_> {
    pub(super) fn interferences(&self, names: &[String]) -> Result<Vec<Interference>> {
        self.require(DocumentKind::Assembly)?;
        let paths: Vec<_> = names
            .iter()
            .map(|name| Ok(self.instance(name)?.name))
            .collect::<Result<_>>()?;
        let is_named = |part: &String| {
            paths
                .iter()
                .any(|path| format!("{part}/").starts_with(&format!("{path}/")))
        };
        // With something selected, only that would be checked.
        self.doc.ClearSelection2(true)?;
        let detector = self.doc.cast::<Assembly>().InterferenceDetectionManager()?;
        let detect = || {
            detector.SetTreatCoincidenceAsInterference(false)?;
            detector.SetTreatSubAssembliesAsComponents(false)?;
            detector.SetIncludeMultibodyPartInterferences(false)?;
            detector.SetIgnoreHiddenBodies(false)?;
            // SolidWorks reports each separate lump of an overlap.
            let mut found: Vec<Interference> = Vec::new();
            for overlap in detector.GetInterferences()? {
                let [a, b] = &overlap.Components()?[..] else {
                    continue;
                };
                let mut components = [a.Name2()?, b.Name2()?];
                let volume = overlap.Volume()?.0;
                components.sort();
                match found
                    .iter_mut()
                    .find(|known| known.components == components)
                {
                    Some(known) => known.volume = tidy(known.volume + volume),
                    None => found.push(Interference {
                        components,
                        volume: tidy(volume),
                        center: None,
                    }),
                }
            }
            found.retain(|overlap| paths.is_empty() || overlap.components.iter().any(is_named));
            Ok(found)
        };
        let found = detect();
        detector.Done()?;
        found
    }

    pub(super) fn bill(&self, top_level_only: bool) -> Result<Vec<BillItem>> {
        let mut bill: Vec<(String, BillItem)> = Vec::new();
        for instance in self.instances(top_level_only)? {
            if instance.component.ExcludeFromBOM()?
                || !(top_level_only || instance.model.kind == DocumentKind::Part)
            {
                continue;
            }
            let path = instance.component.GetPathName()?;
            let index = bill
                .iter()
                .position(|(own, _)| *own == path)
                .unwrap_or(bill.len());
            if index == bill.len() {
                let model = &instance.model;
                let solids = model.solids()?;
                let unit_mass = if solids.is_empty() {
                    Some(0.0)
                } else if have_densities(&solids)? {
                    Some(tidy(model.weigh()?.plain(5)))
                } else {
                    None
                };
                let name = model.name()?;
                let file_path = instance.file_path()?;
                let material = model.material()?;
                bill.push((
                    path,
                    BillItem {
                        item: index + 1,
                        name,
                        file_path,
                        quantity: 0,
                        material,
                        unit_mass,
                        total_mass: None,
                    },
                ));
            }
            let item = &mut bill[index].1;
            item.quantity += 1;
            item.total_mass = item.unit_mass.map(|mass| tidy(mass * item.quantity as f64));
        }
        Ok(bill.into_iter().map(|(_, item)| item).collect())
    }
}
