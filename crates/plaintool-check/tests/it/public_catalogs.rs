//! The labelled defects and look-alikes in public servers' tool lists.

use std::collections::HashMap;
use std::path::Path;

use plaintool_catalog::Catalog;
use plaintool_check::Checker;

/// The rows of a label file that `check` reports, and those that it does not.
fn reported_and_not(labels: &str) -> (Vec<String>, Vec<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/catalogs");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let mut by_catalog = HashMap::new();
    read(labels)
        .lines()
        .skip(1)
        .map(str::to_owned)
        .partition(|row| {
            let [catalog, tool, pointer, rule, _] = row.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{row}");
            };
            let findings = by_catalog.entry(catalog.to_owned()).or_insert_with(|| {
                let catalog = Catalog::parse(&read(&format!("{catalog}.json"))).unwrap();
                Checker::default().check(&[catalog.into()], &[]).findings
            });
            findings.iter().any(|finding| {
                let is_within = format!("{}/", finding.pointer).starts_with(&format!("{pointer}/"));
                finding.rule == rule && finding.tool.as_deref() == Some(tool) && is_within
            })
        })
}

#[test]
#[ignore = "needs ../shared/catalogs"]
fn every_labelled_defect_is_found() {
    let (found, missed) = reported_and_not("defects.tsv");
    assert!(!found.is_empty() && missed.is_empty(), "{missed:#?}");
}

#[test]
#[ignore = "needs ../shared/catalogs"]
fn no_look_alike_is_reported() {
    let (reported, spared) = reported_and_not("non-defects.tsv");
    assert!(!spared.is_empty() && reported.is_empty(), "{reported:#?}");
}
