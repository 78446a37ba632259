//! Finding, measuring and picturing.

use std::path::Path;

use crate::support::*;

fn bracket() -> Session {
    let cad = Session::new();
    run_script("bracket", |tool, input| cad.call(tool, input));
    cad
}

/// A PNG's colours, row by row.
pub fn pixels(path: &Path) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()))
        .read_info()
        .unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

#[test]
fn the_top_face_and_the_vertical_edges_take_one_call_each() {
    let cad = Session::block();
    let mut top = cad.call("list_faces", json!({"side": "top"}))["items"].clone();
    top[0].as_object_mut().unwrap().shift_remove("id");
    assert_eq!(
        top,
        json!([{"kind": "plane", "center": [20., 30., 5.], "area": 400., "normal": [0., 1., 0.], "feature": "Boss-Extrude1"}])
    );
    let vertical = cad.call("list_edges", json!({"parallel_to": "Y"}));
    assert_eq!(vertical["count"], 4);
    assert!(
        vertical["items"]
            .as_array()
            .unwrap()
            .iter()
            .all(|edge| edge["length"] == 30. && edge["center"][1] == 15.)
    );
}

#[test]
fn each_filter_narrows_the_list() {
    let cad = bracket();
    for (tool, filter, count) in [
        ("list_faces", json!({}), 12),
        ("list_faces", json!({"facing": "top"}), 2),
        ("list_faces", json!({"kind": "cylinder"}), 3),
        ("list_faces", json!({"radius": 4}), 1),
        ("list_faces", json!({"feature": "Hole1"}), 2),
        ("list_edges", json!({}), 26),
        ("list_edges", json!({"side": "top"}), 4),
        ("list_edges", json!({"kind": "arc"}), 2),
        ("list_edges", json!({"corner": "smooth"}), 2),
        ("list_edges", json!({"corner": "convex"}), 24),
        ("list_edges", json!({"radius": 3.3}), 2),
        ("list_edges", json!({"face": cad.side("left")}), 5),
        ("list_edges", json!({"feature": "Hole2"}), 2),
    ] {
        assert_eq!(
            cad.call(tool, filter.clone())["count"],
            count,
            "{tool} {filter}"
        );
    }
    assert_at(
        &cad.call("list_faces", json!({"near": [61, 3, 15]}))["items"][0]["center"],
        [60., 3., 15.],
    );
    cad.refuses(
        "list_faces",
        json!({"feature": "Hole9"}),
        "no feature named",
    );
    cad.refuses("list_edges", json!({"face": "F-00000"}), "No face or edge");
}

#[test]
fn long_lists_come_in_pages() {
    let cad = bracket();
    for tool in ["list_faces", "list_edges", "list_model_dimensions"] {
        let first = cad.call(tool, json!({"limit": 3}));
        let second = cad.call(tool, json!({"limit": 3, "cursor": first["next_cursor"]}));
        assert_eq!(second["items"][0], cad.call(tool, json!({}))["items"][3]);
    }
}

#[test]
fn two_entities_have_a_distance_and_an_angle() {
    let cad = Session::block();
    cad.drill(10., 10., 4.);
    let measure = |a: &str, b: &str| cad.call("measure_entities", json!({"entities": [a, b]}));
    let bore = cad.face(json!({"kind": "cylinder"}));
    let top = cad.side("top");
    let wall = measure(&bore, &top);
    assert_eq!(
        json!([wall["distance"], wall["angle"], wall["center_offset"]]),
        json!([18., 0., [10., 20., 0.]])
    );
    assert_close(&wall["center_distance"], 500f64.sqrt());
    assert_eq!(measure(&top, &cad.side("left"))["angle"], 90.);
    let upright = &cad.edges(json!({"parallel_to": "Y"}))[0];
    assert_eq!(measure(&top, upright)["angle"], 90.);
    assert_eq!(
        cad.call("measure_entities", json!({"entities": [upright]}))["edges"][0]["length"],
        30.
    );
}

#[test]
fn mass_follows_the_material() {
    let cad = Session::block();
    let properties = cad.call("get_mass_properties", json!({}));
    assert_eq!(
        properties,
        json!({
            "volume": 12000., "surface_area": 3800., "center_of_mass": [20., 15., 5.],
            "bounding_box": {"min": [0., 0., 0.], "max": [40., 30., 10.]}, "bodies": 1,
        })
    );
    for (material, mass) in [
        (json!({"material": "Steel"}), 0.0942),
        (json!({"material": "oak", "density": 700}), 0.0084),
    ] {
        cad.call("set_material", material);
        assert_eq!(cad.call("get_mass_properties", json!({}))["mass"], mass);
    }
    cad.refuses("set_material", json!({"material": "oak"}), "Give `density`");
    cad.refuses(
        "set_material",
        json!({"material": "steel", "density": 7.85}),
        "7850",
    );
    Session::part().refuses("get_mass_properties", json!({}), "no solid body");
}

#[test]
fn each_view_shows_the_faces_on_its_side() {
    let cad = Session::block();
    for (view, sides) in [
        ("isometric", &["top", "front", "right"][..]),
        ("isometric_back", &["bottom", "back", "left"]),
        ("front", &["front"]),
        ("back", &["back"]),
        ("top", &["top"]),
        ("bottom", &["bottom"]),
        ("right", &["right"]),
        ("left", &["left"]),
    ] {
        let picture = cad.call(
            "export_image",
            json!({"view_orientation": view, "labels": "faces", "width": 200, "height": 160}),
        );
        let labelled = picture["labelled"].as_array().unwrap();
        assert_eq!(labelled.len(), sides.len(), "{view}");
        assert!(
            sides
                .iter()
                .all(|side| labelled.contains(&json!(cad.side(side)))),
            "{view}"
        );
    }
    let edges = cad.call("export_image", json!({"labels": "edges"}));
    assert_eq!(edges["labelled"].as_array().unwrap().len(), 9);
}

#[test]
fn a_picture_is_small_and_shows_a_hole_as_paper() {
    let cad = Session::block();
    cad.drill(30., 22.5, 8.);
    let shot =
        json!({"view_orientation": "front", "width": 200, "height": 150, "file_path": "front.png"});
    let (_, content) = cad
        .client
        .call_with_content("export_image", arguments(shot))
        .unwrap();
    assert_eq!(content.len(), 1);
    let image = pixels(&cad.path("front.png"));
    assert_eq!(image.len(), 200 * 150);
    // The block is 160 by 120 pixels, about the centre.
    assert_eq!(image[45 * 200 + 140], [255; 3]);
    assert!(image[45 * 200 + 60][0] < 220 && image[105 * 200 + 140][0] < 220);
    cad.call("export_image", json!({"file_path": "default"}));
    assert!(cad.path("default.png").metadata().unwrap().len() < 30_000);
}

#[test]
fn a_section_shows_material_and_voids_where_they_are() {
    let cad = Session::block();
    cad.drill(10., 15., 8.);
    let cut_share = |view: &str, section: bool| {
        let shot = json!({"view_orientation": view, "section": section, "file_path": "cut", "width": 400, "height": 400});
        cad.call("export_image", shot);
        let pixels = pixels(&cad.path("cut.png"));
        let orange = pixels
            .iter()
            .filter(|[red, _, blue]| red / 2 > *blue && *blue > 50);
        // The block's 40 mm fill 320 pixels.
        orange.count() as f64 / 64.
    };
    // From above, the cut runs through the hole. Outlines cover a little of it.
    for (view, area) in [("top", 400. - 80.), ("back", 1200. - disc(4.))] {
        let share = cut_share(view, true) / area;
        assert!((0.93..1.01).contains(&share), "{view}: {share}");
    }
    assert!(cut_share("isometric", true) > 300.);
    assert!(cut_share("top", false) < 1.);
}

#[test]
fn a_metal_is_known_with_its_grade_but_a_filled_plastic_is_not() {
    let cad = Session::block();
    for (name, density) in [
        ("Aluminium 6061-T6", 2700.),
        ("316L stainless steel", 8000.),
    ] {
        let set = cad.call("set_material", json!({"material": name}));
        assert_eq!(set, json!({"material": name, "density": density}));
    }
    for name in ["nylon GF30", "aluminum bronze"] {
        cad.refuses("set_material", json!({"material": name}), "Give `density`");
    }
}

#[test]
fn parallel_faces_are_as_far_apart_as_their_planes_only_where_they_face_each_other() {
    let cad = Session::block();
    let back = cad.side("back");
    let apart = |other: &str| cad.call("measure_entities", json!({"entities": [back, other]}));
    assert_close(&apart(&cad.side("front"))["distance"], 10.);
    cad.boss("Front", [rectangle(45., 0., 50., 5.)], 12.);
    assert_close(&apart(&cad.side("front"))["distance"], 13.);
}

#[test]
fn the_wall_of_a_narrow_ellipse_has_its_exact_area() {
    let cad = Session::part();
    let ellipse = (
        "add_ellipse",
        json!({"major_axis": 60, "minor_axis": 10, "angle": 20}),
    );
    cad.boss("Front", [ellipse], 8.);
    let step = std::f64::consts::TAU / 1000.;
    let speeds = (0..1000).map(|n| (f64::from(n) * step).sin_cos());
    let around: f64 = speeds
        .map(|(sin, cos)| (30. * sin).hypot(5. * cos) * step)
        .sum();
    let area = || cad.call("get_mass_properties", json!({}))["surface_area"].clone();
    assert_close(&area(), around * 8. + 2. * disc(1.) * 150.);
    // A notch through half of its height takes a quarter of the wall, and adds a face 60 by 4.
    let half = [[-50., 0.], [50., 0.], [50., 50.], [-50., 50.], [-50., 0.]];
    let turn = 20f64.to_radians();
    let half = half.map(|[x, y]| {
        [
            x * turn.cos() - y * turn.sin(),
            x * turn.sin() + y * turn.cos(),
        ]
    });
    cad.cut(&cad.side("front"), polyline(&half), 4.);
    assert_close(&area(), around * 6. + 2. * disc(1.) * 150. + 240.);
}
