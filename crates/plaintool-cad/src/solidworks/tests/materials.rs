use super::*;

fn weighed(rig: &Rig) -> Json {
    let measured = rig.call("get_mass_properties", json!({}));
    json!([measured["material"], measured["density"], measured["mass"]])
}

#[test]
fn a_name_from_the_template_is_no_material() {
    let rig = Rig::block(|part| drop(part.doc.with("$Material", "Material <not specified>")));
    assert_eq!(weighed(&rig), json!([null, null, null]));
}

#[test]
fn a_material_gives_a_mass_even_if_it_is_as_dense_as_water() {
    let rig = Rig::block(|_| {});
    rig.call("set_material", json!({"material": "steel"}));
    assert_eq!(weighed(&rig), json!(["steel", 7850., 0.0942]));
    rig.call("set_material", json!({"material": "wax", "density": 1000}));
    assert_eq!(weighed(&rig), json!(["wax", 1000., 0.012]));
}

#[test]
fn a_library_material_on_the_part_or_on_its_body_gives_a_mass() {
    let rig = Rig::block(|part| drop(part.doc.with("GetMaterialPropertyName2", "Wasser")));
    assert_eq!(weighed(&rig), json!(["Wasser", 1000., 0.012]));
    let rig = Rig::block(|part| {
        drop(
            part.doc
                .child("body")
                .with("GetMaterialPropertyName", "Wasser"),
        )
    });
    assert_eq!(weighed(&rig), json!([null, 1000., 0.012]));
}
