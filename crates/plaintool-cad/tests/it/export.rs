//! STEP, STL and GLB.

use std::fs;

use plaintool::ErrorType;

use crate::support::*;

#[test]
fn an_imported_step_body_takes_new_features_and_stands_alone() {
    let cad = Session::block();
    cad.drill(10., 10., 4.);
    assert_eq!(
        cad.call("export_step", json!({"file_path": "out/plate"}))["file_path"],
        "out/plate.step"
    );
    assert_eq!(
        cad.call("open_model", json!({"file_path": "out\\plate.step"}))["name"],
        "plate"
    );
    assert_eq!(cad.features(), ["Imported1"]);
    cad.call(
        "add_fillet",
        json!({"radius": 2, "edges": cad.edges(json!({"parallel_to": "Z"}))}),
    );
    cad.call("save_as", json!({"file_path": "plate"}));
    cad.call("close_model", json!({}));
    fs::remove_file(cad.path("out/plate.step")).unwrap();
    cad.call("open_model", json!({"file_path": "plate.part.json"}));
    cad.set("D1@Fillet1", 3.);
    cad.has_volume(12000. - 10. * (disc(2.) + 4. * corner_area(3.)));
}

#[test]
fn a_step_file_is_read_in_its_own_unit_however_it_was_saved() {
    let cad = Session::block();
    cad.call("export_step", json!({"file_path": "block.step"}));
    let step = fs::read_to_string(cad.path("block.step")).unwrap();
    fs::write(
        cad.path("BLOCK.STP"),
        format!(
            "\u{feff}{}",
            step.replace(".MILLI.", ".CENTI.").replace('\n', "\r\n")
        ),
    )
    .unwrap();
    cad.call("open_model", json!({"file_path": "BLOCK.STP"}));
    cad.spans([0.; 3], [400., 300., 100.]);
    let comment = b"DATA; /* Latin-1: \xd8 */";
    let (head, rest) = step.split_once("DATA;").unwrap();
    fs::write(
        cad.path("latin.step"),
        [head.as_bytes(), comment, rest.as_bytes()].concat(),
    )
    .unwrap();
    cad.call("create_assembly", json!({"name": "both"}));
    cad.insert("BLOCK.STP", [0.; 3]);
    cad.insert("latin.step", [500., 0., 0.]);
    cad.spans([0.; 3], [540., 300., 100.]);
    for (name, text) in [
        ("half.step", &step[..step.len() / 2]),
        ("empty.step", ""),
        ("other.step", "solid cube"),
    ] {
        fs::write(cad.path(name), text).unwrap();
        cad.refuses("open_model", json!({"file_path": name}), "was not opened");
    }
}

#[test]
fn finer_tolerances_give_more_triangles() {
    let cad = Session::part();
    cad.boss("Front", [circle(0., 0., 20.)], 5.);
    for tool in ["export_stl", "export_glb"] {
        let triangles = |tolerance: f64, angle: f64| {
            let mesh =
                json!({"file_path": "disc", "tolerance": tolerance, "angle_tolerance": angle});
            cad.call(tool, mesh)["triangles"].as_u64().unwrap()
        };
        let close = triangles(0.01, 40.);
        let smooth = triangles(1., 5.);
        let coarse = triangles(1., 40.);
        assert!(
            close > 2 * coarse && smooth > 2 * coarse,
            "{close} {smooth} {coarse}"
        );
    }
}

fn stl_volume(cad: &Session, name: &str) -> f64 {
    let stl = fs::read(cad.path(name)).unwrap();
    let cone = |facet: &[u8]| {
        let numbers: Vec<_> = facet
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f64::from(f32::from_le_bytes(*bytes)))
            .collect();
        glam::DMat3::from_cols_slice(&numbers[3..]).determinant() / 6.
    };
    stl[84..].chunks(50).map(cone).sum()
}

#[test]
fn a_tilted_plate_with_many_holes_gives_a_closed_stl_of_its_volume() {
    let cad = Session::part();
    cad.call(
        "create_reference_plane",
        json!({"reference": "Top", "angle": 30}),
    );
    let corners = (0..24).map(|hole| (f64::from(hole % 6 * 10), f64::from(hole / 6 * 10)));
    let holes =
        corners.flat_map(|(x, y)| [rectangle(x, y, x + 3., y + 3.), circle(x + 6., y + 6., 2.)]);
    cad.boss("Plane1", holes.chain([rectangle(-5., -5., 65., 45.)]), 2.);
    let fine = json!({"file_path": "plate", "angle_tolerance": 4});
    cad.call("export_stl", fine);
    let exact = 2. * (70. * 50. - 24. * (9. + disc(2.)));
    // The holes' chords leave a little more material.
    let excess = stl_volume(&cad, "plate.stl") - exact;
    assert!((0.0..0.5).contains(&excess), "{excess}");
}

#[test]
fn holes_that_a_coarse_outline_would_cross_still_give_a_closed_stl() {
    let cad = Session::part();
    let places = (0..20).map(|hole| glam::DVec2::from_angle(f64::from(hole) * 0.3) * 48.9);
    let holes = places.map(|at| circle(at.x, at.y, 1.));
    cad.boss("Front", holes.chain([circle(0., 0., 50.)]), 2.);
    let coarse = json!({"file_path": "disc", "tolerance": 0.5, "angle_tolerance": 30});
    cad.call("export_stl", coarse);
    let share = stl_volume(&cad, "disc.stl") / (2. * (disc(50.) - 20. * disc(1.)));
    assert!((0.98..1.0).contains(&share), "{share}");
}

#[test]
fn an_stl_encloses_the_volume_and_a_glb_is_in_metres() {
    let cad = Session::block();
    assert_eq!(
        cad.call("export_stl", json!({"file_path": "block"})),
        json!({"file_path": "block.stl", "bytes": 684, "triangles": 12})
    );
    assert_close(&json!(stl_volume(&cad, "block.stl")), 12000.);

    cad.call("export_glb", json!({"file_path": "block"}));
    let glb = fs::read(cad.path("block.glb")).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let scene: Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
    assert_at(&scene["accessors"][0]["max"], [0.04, 0.03, 0.01]);
}

#[test]
fn only_replacing_a_file_is_asked_about() {
    let cad = Session::block();
    let wary = cad.client.declining();
    for tool in ["export_step", "export_stl", "export_glb", "export_image"] {
        let write = || wary.call(tool, arguments(json!({"file_path": "block"})));
        write().unwrap();
        assert_eq!(write().unwrap_err().error_type(), ErrorType::NotConfirmed);
    }
    wary.call("export_image", json!({})).unwrap();
}

#[test]
fn a_step_file_is_ascii_whatever_the_part_is_called() {
    let cad = Session::new();
    cad.call(
        "create_part",
        json!({"name": format!("Écrou d'{}", "支架".repeat(30))}),
    );
    cad.boss("Front", [circle(0., 0., 5.)], 2.);
    cad.call("export_step", json!({"file_path": "nut"}));
    let step = std::fs::read_to_string(cad.path("nut.step")).unwrap();
    assert!(step.is_ascii());
    assert!(
        step.replace('\n', "")
            .contains(r"'\X2\00C9\X0\crou d''\X2\652F"),
        "{}",
        &step[..1500]
    );
    cad.call("open_model", json!({"file_path": "nut.step"}));
    cad.has_volume(disc(5.) * 2.);
}

#[test]
fn a_damaged_step_file_is_refused_rather_than_read_in_part() {
    let cad = Session::block();
    cad.call("create_shell", json!({"thickness": 1, "remove_faces": []}));
    cad.boss("Front", [circle(100., 0., 5.)], 2.);
    cad.call("export_step", json!({"file_path": "whole"}));
    cad.call("open_model", json!({"file_path": "whole.step"}));
    cad.has_volume(12000. - 38. * 28. * 8. + disc(5.) * 2.);

    let step = std::fs::read_to_string(cad.path("whole.step")).unwrap();
    let face = step.rfind("ADVANCED_FACE").unwrap();
    let faceless = format!("{}UNKNOWN_{}", &step[..face], &step[face..]);
    for (text, words) in [
        (&*faceless, "left out"),
        (&step[..face], "cut short"),
        ("", "empty"),
    ] {
        std::fs::write(cad.path("damaged.step"), text).unwrap();
        cad.refuses("open_model", json!({"file_path": "damaged.step"}), words);
    }
}

#[test]
fn an_import_says_when_it_leaves_open_surfaces_out() {
    let cad = Session::block();
    cad.call("export_step", json!({"file_path": "block"}));
    let opened = cad.call("open_model", json!({"file_path": "block.step"}));
    assert_eq!(opened.get("left_out"), None);

    let step = std::fs::read_to_string(cad.path("block.step")).unwrap();
    let (before, _) = step.split_once(" = ADVANCED_FACE").unwrap();
    let face = before.lines().last().unwrap();
    let end = step.rfind("ENDSEC").unwrap();
    let sheet = format!(
        "#9001 = OPEN_SHELL('',({face}));\n#9002 = SHELL_BASED_SURFACE_MODEL('',(#9001));\n"
    );
    std::fs::write(
        cad.path("mixed.step"),
        [&step[..end], &sheet, &step[end..]].concat(),
    )
    .unwrap();
    let opened = cad.call("open_model", json!({"file_path": "mixed.step"}));
    assert!(
        opened["left_out"]
            .as_str()
            .unwrap()
            .ends_with("left out: 1.")
    );
    cad.has_volume(12000.);
}
