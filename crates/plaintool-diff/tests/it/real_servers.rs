//! The tool lists of public servers, respelled and narrowed.

use plaintool_catalog::Catalog;
use plaintool_diff::Class;
use plaintool_schema::pointer::escape;
use serde_json::{Value, json};

use crate::support::of_inputs;

fn input_schemas() -> Vec<Value> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/catalogs");
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let lists = paths.filter(|path| path.extension().is_some_and(|own| own == "json"));
    let catalogs =
        lists.map(|path| Catalog::parse(&std::fs::read_to_string(path).unwrap()).unwrap());
    let schemas: Vec<Value> = (catalogs.flat_map(|catalog| catalog.tools))
        .map(|tool| tool.input_schema().clone())
        .collect();
    assert!(schemas.len() > 500);
    schemas
}

#[test]
#[ignore = "needs ../shared"]
fn moving_each_parameter_into_a_definition_is_cosmetic() {
    for old in input_schemas() {
        let mut new = old.clone();
        for (name, schema) in old["properties"].as_object().into_iter().flatten() {
            new["$defs"][format!("moved-{name}")] = schema.clone();
            new["properties"][name] = json!({ "$ref": format!("#/$defs/moved-{}", escape(name)) });
        }
        // A reference into a parameter would now point at nothing.
        if !old.to_string().contains("\"#/properties/") {
            let changes = of_inputs(&old, &new);
            assert!(
                changes.iter().all(|change| change.class == Class::Cosmetic),
                "{old}\n{changes:#?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_new_required_parameter_nearly_always_comes_with_a_witness() {
    let schemas = input_schemas();
    let witnessed = schemas.iter().filter(|old| {
        let mut new = (*old).clone();
        new["allOf"] = json!([{ "required": ["brand_new"] }]);
        let change = of_inputs(old, &new).remove(0);
        assert_eq!(change.class, Class::Breaking, "{old}\n{change:#?}");
        change.witness.is_some()
    });
    let (witnessed, all) = (witnessed.count(), schemas.len());
    println!("{witnessed} of {all}");
    assert!(witnessed * 100 >= all * 98);
}
