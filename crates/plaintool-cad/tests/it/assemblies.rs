//! Components, what is measured of them, and the files that they come from.

use std::fs;
use std::time::Duration;

use plaintool::ErrorType;

use crate::bolted::*;
use crate::support::*;

fn total_volume() -> f64 {
    let [base, cover, bolt, nut] = volumes();
    base + cover + 2. * (bolt + nut)
}

/// Checks the bolted assembly, for a base of this thickness.
#[track_caller]
fn assert_bolted(cad: &Session, base: f64) {
    for (name, position, freedom) in [
        ("base-1", [0., 0., 0.], 0),
        ("cover-1", [0., base, 0.], 0),
        ("bolt-1", [-30., base + 6., 0.], 1),
        ("bolt-2", [30., base + 6., 0.], 1),
        ("nut-1", [-30., -5., 0.], 1),
        ("nut-2", [30., -5., 0.], 1),
    ] {
        let component = cad.component(name);
        assert_at(&component["position"], position);
        assert_eq!(component["degrees_of_freedom"], freedom, "{name}");
    }
    let found = cad.call("check_interference", json!({}));
    let engaged = (18. - base).min(5.);
    assert_eq!(found["count"], 2, "{found}");
    assert_close(&found["total_volume"], 2. * thread() * engaged / 5.);
    for (overlap, (number, x)) in found["interferences"]
        .as_array()
        .unwrap()
        .iter()
        .zip([(1, -30.), (2, 30.)])
    {
        assert_eq!(
            overlap["components"],
            json!([format!("bolt-{number}"), format!("nut-{number}")])
        );
        assert_close(&overlap["volume"], thread() * engaged / 5.);
        assert_at(&overlap["center"], [x, -engaged / 2., 0.]);
    }
}

#[test]
fn a_bolted_assembly_has_analytic_positions_interferences_and_mass() {
    let cad = Session::new();
    build(&cad);
    assert_bolted(&cad, 10.);
    assert_at(&cad.component("cover-1")["rotation"], [0.; 3]);
    cad.spans([-40., -8., -25.], [40., 24., 25.]);

    let [base, cover, bolt, nut] = volumes();
    let boss = (disc(16.) - disc(10.)) * 8.;
    let light = base * 5. + (cover - boss) * 13. + boss * 20.;
    let heavy = disc(3.) * 24. * 4. + disc(5.) * 4. * 18. - nut * 2.5;
    let mass = (base + cover) * ALUMINUM + 2. * (bolt + nut) * STEEL;
    let measured = cad.call("get_mass_properties", json!({}));
    assert_close(&measured["volume"], total_volume());
    assert_close(&measured["mass"], mass);
    assert_at(
        &measured["center_of_mass"],
        [0., (light * ALUMINUM + 2. * heavy * STEEL) / mass, 0.],
    );
    assert_eq!(measured["bodies"], 6);

    let faces = [
        cad.face_on("bolt-1", json!({"radius": 3})),
        cad.hole("base-1", -30.),
    ];
    assert_close(
        &cad.call("measure_entities", json!({"entities": faces}))["distance"],
        0.3,
    );
    let some = cad.call(
        "check_interference",
        json!({"components": ["NUT-2", "cover-1"]}),
    );
    assert_eq!(some["count"], 1);
    assert_eq!(
        cad.call("check_interference", json!({"offset": 1}))["interferences"],
        some["interferences"]
    );
    cad.refuses(
        "check_interference",
        json!({"components": ["nut-3"]}),
        "Did you mean",
    );
}

/// The fixtures must never be edited.
#[test]
fn a_version_1_assembly_follows_its_parts_open_or_on_disk() {
    let cad = Session::bolted("bolted.assembly.json");
    assert_bolted(&cad, 10.);
    cad.edit_part(
        "base",
        "set_dimension",
        json!({"name": "D1@Boss-Extrude1", "value": 15}),
    );
    assert_bolted(&cad, 15.);
    assert_eq!(cad.call("get_model_info", json!({}))["modified"], false);

    cad.edit_part("base", "close_model", json!({}));
    assert_bolted(&cad, 10.);
    let file = cad.path("base.part.json");
    let thinner = fs::read_to_string(&file)
        .unwrap()
        .replace("\"depth\": 10.0", "\"depth\": 7.5");
    fs::write(file, format!("\u{feff}{}", thinner.replace('\n', "\r\n"))).unwrap();
    assert_bolted(&cad, 7.5);
}

#[test]
fn overlaps_are_exact_for_turned_nested_and_identical_parts() {
    let cad = Session::block();
    cad.call("save_as", json!({"file_path": "block"}));
    cad.call("export_step", json!({"file_path": "bought"}));
    cad.call("create_assembly", json!({"name": "blocks"}));
    assert_eq!(cad.insert("block.part.json", [0.; 3])["fixed"], true);
    let second = cad.insert("bought.step", [40., 0., 0.]);
    assert_eq!(
        (&second["name"], &second["fixed"]),
        (&json!("bought-1"), &json!(false))
    );
    assert_close(&second["measured_change"]["volume_change"], 12000.);
    assert_eq!(
        cad.call("check_interference", json!({}))["interferences"],
        json!([])
    );
    for (place, volume) in [
        (json!({"x": 30, "y": 5, "z": 2}), 10. * 25. * 8.),
        (json!({"x": 0, "y": 0, "z": 0}), 12000.),
        (
            json!({"x": 30, "y": 15, "rotation": [0, 0, -45]}),
            10. * 10. * 10.,
        ),
    ] {
        cad.call(
            "move_component",
            with(place, json!({"component": "bought-1"})),
        );
        assert_close(
            &cad.call("check_interference", json!({}))["total_volume"],
            volume,
        );
    }
}

/// Two of the bolted assembly, one on its side, and a loose nut.
fn nested(cad: &Session) {
    cad.call("create_assembly", json!({"name": "machine"}));
    cad.insert("bolted.assembly.json", [0.; 3]);
    cad.call("insert_component", json!({"file_path": "bolted.assembly.json", "x": 100, "rotation": [0, 0, 90], "fixed": true}));
    cad.insert("nut.part.json", [0., 50., 0.]);
}

#[test]
fn an_assembly_has_no_mass_while_a_part_has_no_material() {
    let cad = Session::block();
    cad.call("save_as", json!({"file_path": "bare"}));
    cad.call("set_material", json!({"material": "steel"}));
    cad.call("save_as", json!({"file_path": "steel"}));
    cad.call("create_assembly", json!({"name": "pair"}));
    cad.insert("steel.part.json", [0.; 3]);
    cad.insert("bare.part.json", [100., 0., 0.]);

    let measured = cad.call("get_mass_properties", json!({}));
    assert_eq!(
        (measured.get("mass"), measured.get("density")),
        (None, None)
    );
    assert_at(&measured["center_of_mass"], [70., 15., 5.]);
    let bill = cad.call("get_bill_of_materials", json!({}));
    assert_close(&bill["items"][0]["total_mass"], 12000. * STEEL);
    assert_eq!(bill["items"][1].get("total_mass"), None);
}

#[test]
fn sub_assemblies_are_listed_counted_and_mated_through() {
    let cad = Session::assembly_of(&[]);
    nested(&cad);
    cad.has_volume(2. * total_volume() + volumes()[3]);
    cad.spans([-40., -40., -25.], [108., 55., 25.]);
    let tree = |depth: u32| {
        cad.call("list_features", json!({"max_assembly_depth": depth}))["assembly_tree"].clone()
    };
    assert_eq!(column(&tree(1), "name"), ["bolted-1", "bolted-2", "nut-1"]);
    assert_eq!(tree(2).as_array().unwrap().len(), 15);
    assert_eq!(
        tree(2)[8],
        json!({"name": "base-1", "file_path": "base.part.json", "depth": 2})
    );

    let bill = cad.call("get_bill_of_materials", json!({}));
    assert_eq!(
        column(&bill["items"], "name"),
        ["base", "cover", "bolt", "nut"]
    );
    assert_eq!(
        (&bill["items"][3]["quantity"], &bill["items"][3]["material"]),
        (&json!(5), &json!("steel"))
    );
    assert_close(&bill["items"][3]["total_mass"], 5. * volumes()[3] * STEEL);
    let top = cad.call("get_bill_of_materials", json!({"top_level_only": true}));
    assert_eq!(
        (column(&top["items"], "name"), &top["items"][0]["quantity"]),
        (vec!["bolted".into(), "nut".into()], &json!(2))
    );

    // The loose nut locks one in the turned sub-assembly, on the 3 mm of bolt that is left.
    let inner = cad.face_on("bolted-2/nut-2", json!({"side": "right"}));
    cad.mate("concentric", "bolted-2/bolt-2/Y", "nut-1/Y");
    cad.mate(
        "coincident",
        &inner,
        &cad.face_on("nut-1", json!({"side": "left"})),
    );
    let found = cad.call("check_interference", json!({"components": ["nut-1"]}));
    assert_eq!(
        found["interferences"][0]["components"],
        json!(["bolted-2/bolt-2", "nut-1"])
    );
    assert_close(&found["total_volume"], thread() * 3. / 5.);
    cad.refuses(
        "add_mate",
        mate("parallel", "bolted-1/nut-1/Top", "bolted-1/nut-2/Top"),
        "open that",
    );
    cad.refuses(
        "move_component",
        json!({"component": "bolted-1/nut-1", "x": 1}),
        "open that",
    );
}

#[test]
fn exports_keep_the_structure_and_hold_every_part() {
    let cad = Session::assembly_of(&[]);
    nested(&cad);
    cad.call("export_step", json!({"file_path": "machine"}));
    let step = fs::read_to_string(cad.path("machine.step")).unwrap();
    let counts = [
        "= PRODUCT(",
        "MANIFOLD_SOLID_BREP",
        "NEXT_ASSEMBLY_USAGE_OCCURRENCE",
    ]
    .map(|kind| step.matches(kind).count());
    assert_eq!(counts, [6, 4, 9]);
    assert!(
        ["'machine'", "'bolted'", "'bolted-2'", "'nut-2'"]
            .iter()
            .all(|name| step.contains(name))
    );
    let triangles = ["export_stl", "export_glb"]
        .map(|tool| cad.call(tool, json!({"file_path": "machine"}))["triangles"].clone());
    assert_eq!(triangles[0], triangles[1]);
    let labelled = cad.call(
        "export_image",
        json!({"labels": "faces", "view_orientation": "top", "width": 900}),
    )["labelled"]
        .clone();
    assert!(labelled.as_array().unwrap().contains(&json!(cad.face_on(
        "bolted-1/cover-1",
        json!({"facing": "top", "side": "bottom"})
    ))));

    cad.open("machine.step");
    cad.has_volume(2. * total_volume() + volumes()[3]);
    cad.spans([-40., -40., -25.], [108., 55., 25.]);
}

#[test]
fn a_missing_file_is_named_and_its_components_can_be_dropped() {
    let cad = Session::bolted("bolted.assembly.json");
    cad.refuses(
        "insert_component",
        json!({"file_path": "washer.part.json"}),
        "has no file \"washer.part.json\"",
    );
    cad.refuses(
        "insert_component",
        json!({"file_path": "bolted.drawing.json"}),
        "not a part or an assembly",
    );
    fs::remove_file(cad.path("nut.part.json")).unwrap();
    for tool in [
        "list_components",
        "list_features",
        "check_interference",
        "get_mass_properties",
    ] {
        let error = cad.refuses(
            tool,
            json!({}),
            "nut-1: The workspace has no file \"nut.part.json\"",
        );
        assert_eq!(error.error_type(), ErrorType::NotFound);
    }
    cad.call(
        "delete_feature",
        json!({"name": "nut-1", "delete_dependents": true}),
    );
    cad.call("suppress_feature", json!({"name": "nut-2"}));
    cad.has_volume(total_volume() - 2. * volumes()[3]);
    cad.refuses(
        "suppress_feature",
        json!({"name": "nut-2", "suppress": false}),
        "has no file",
    );
    cad.call("close_model", json!({}));
    for file in ["bolted.assembly.json", "bolted.drawing.json"] {
        cad.refuses(
            "open_model",
            json!({"file_path": file}),
            "nut-1: The workspace has no file",
        );
    }
}

#[test]
fn an_assembly_can_never_contain_itself() {
    let cad = Session::bolted("bolted.assembly.json");
    let cycle = |tool: &str, file: &str, chain: &str| {
        assert_eq!(
            cad.refuses(tool, json!({"file_path": file}), chain)
                .error_code(),
            "CYCLIC_REFERENCE"
        );
    };
    let direct = "bolted.assembly.json contains bolted.assembly.json";
    cycle("insert_component", "bolted.assembly.json", direct);
    nested(&cad);
    cad.call("save_as", json!({"file_path": "machine"}));
    cad.open("bolted.assembly.json");
    cycle(
        "insert_component",
        "machine.assembly.json",
        "bolted.assembly.json contains machine.assembly.json contains bolted",
    );
    cad.call("close_model", json!({}));
    cycle("save_as", "bolted.assembly.json", direct);
    let file = cad.path("bolted.assembly.json");
    fs::write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replace("nut.part.json", "bolted.assembly.json"),
    )
    .unwrap();
    cycle("open_model", "bolted.assembly.json", direct);
}

#[test]
fn a_project_opens_after_it_is_moved_and_cannot_reach_out_of_the_workspace() {
    let cad = Session::assembly_of(&["nut"]);
    cad.call("save_as", json!({"file_path": "units/one"}));
    cad.call("close_model", json!({}));
    fs::create_dir(cad.path("archive")).unwrap();
    for name in ["units", "nut.part.json"] {
        fs::rename(cad.path(name), cad.path("archive").join(name)).unwrap();
    }
    cad.open("archive/units/one.assembly.json");
    assert_eq!(cad.component("nut-1")["file_path"], "archive/nut.part.json");
    fs::copy(
        cad.path("archive/units/one.assembly.json"),
        cad.path("one.assembly.json"),
    )
    .unwrap();
    cad.refuses(
        "open_model",
        json!({"file_path": "one.assembly.json"}),
        "outside the workspace",
    );
}

#[test]
fn an_edited_file_is_refused_with_its_cause() {
    let cad = Session::assembly_of(&[]);
    for (kind, from, to, words) in [
        (
            "assembly",
            "\"version\": 1",
            "\"version\": 99",
            "Update plaintool-cad",
        ),
        (
            "assembly",
            "\"name\": \"nut-2\"",
            "\"name\": \"NUT-1\"",
            "Two entries have this name",
        ),
        (
            "assembly",
            "\"last_id\": 17",
            "\"last_id\": 3",
            "at most `last_id`",
        ),
        (
            "assembly",
            "\"fixed\": true",
            "\"fix\": true",
            "unknown field `fix`",
        ),
        (
            "assembly",
            "\"assembly\": {",
            "\"drawing\": {",
            "does not suit its kind",
        ),
        (
            "drawing",
            "\"scale\": 1.0",
            "\"scale\": 0",
            "Drawing View1: Its scale must be",
        ),
        (
            "drawing",
            "\"view\": 1,",
            "\"view\": 9,",
            "does not come before it",
        ),
    ] {
        let good = fs::read_to_string(cad.path(&format!("bolted.{kind}.json"))).unwrap();
        assert!(good.contains(from), "{from}");
        let name = format!("bad.{kind}.json");
        fs::write(cad.path(&name), good.replacen(from, to, 1)).unwrap();
        cad.refuses("open_model", json!({"file_path": name}), words);
    }
}

#[test]
fn unsaved_assemblies_and_drawings_survive_a_restart() {
    let cad = Session::assembly_of(&["base", "nut"]);
    cad.call(
        "add_mate",
        with(
            mate("distance", "base-1/Top", "nut-1/Top"),
            json!({"distance": 25}),
        ),
    );
    cad.call(
        "create_drawing",
        json!({"name": "sheet", "model_path": "nut.part.json"}),
    );
    cad.call(
        "create_drawing_view",
        json!({"position_x": 100, "position_y": 150}),
    );
    cad.call("update_title_block", json!({"revision": "C"}));
    let folder = cad.folder.clone();
    drop(cad);

    let cad = Session::start(folder, launch(), Duration::from_secs(600));
    cad.call("activate_document", json!({"name": "sheet"}));
    assert_eq!(cad.features(), ["Drawing View1"]);
    let block = cad.call("update_title_block", json!({}));
    assert_eq!([&block["title"], &block["revision"]], ["sheet", "C"]);
    assert!(text(&block["warning"]).ends_with("It is in: sheet."));
    cad.call("activate_document", json!({"name": "trial"}));
    assert_at(&cad.component("nut-1")["position"], [0., 25., 0.]);
    assert_eq!(
        cad.call("undo", json!({}))["features"],
        json!(["Distance1"])
    );
    assert_at(&cad.component("nut-1")["position"], [0.; 3]);
}

#[test]
fn a_tool_for_another_kind_of_document_says_so() {
    let cad = Session::assembly_of(&[]);
    cad.refuses("get_mass_properties", json!({}), "Use `insert_component`");
    cad.refuses(
        "create_sketch",
        json!({"plane": "Front"}),
        "active assembly",
    );
    cad.refuses(
        "export_pdf",
        json!({"file_path": "sheet"}),
        "use `create_drawing`",
    );
    cad.refuses(
        "save_as",
        json!({"file_path": "trial.part.json"}),
        "must end in .assembly.json",
    );
    cad.call("create_part", json!({"name": "empty"}));
    cad.call("save_as", json!({"file_path": "empty"}));
    cad.refuses("list_components", json!({}), "use `create_assembly`");
    cad.call("activate_document", json!({"name": "trial"}));
    cad.refuses(
        "insert_component",
        json!({"file_path": "empty.part.json"}),
        "has no solid body",
    );
}
