//! Views, sections, dimensions and notes, and the files that a sheet is written to.

use std::fs;

use plaintool::ErrorType;

use crate::bolted::*;
use crate::support::*;

const FRONT: &str = "Drawing View1";

impl Session {
    /// Saves the active part, and starts a drawing with its front view at full size, centred on (100, 150).
    fn draw_part(&self) {
        self.call("save_as", json!({"file_path": "part"}));
        self.call("create_drawing", json!({"name": "sheet"}));
        self.call("create_drawing_view", json!({"model_path": "part.part.json", "position_x": 100, "position_y": 150, "scale": 1}));
    }

    fn exported(&self, format: &str) -> String {
        let file = self.call(&format!("export_{format}"), json!({"file_path": "sheet"}));
        String::from_utf8_lossy(&fs::read(self.path(&text(&file["file_path"]))).unwrap())
            .into_owned()
    }

    /// The SVG elements on one layer.
    fn layer(&self, name: &str) -> Vec<String> {
        let svg = self.exported("svg");
        let start = format!("<g id=\"{name}\"");
        let lines = svg
            .lines()
            .skip_while(|line| !line.starts_with(&start))
            .skip(1);
        lines
            .take_while(|line| *line != "</g>")
            .map(str::to_owned)
            .collect()
    }

    fn views(&self) -> Value {
        self.call("list_drawing_views", json!({}))["items"].clone()
    }

    /// The text of every dimension, view by view.
    fn dimension_texts(&self) -> Vec<String> {
        self.views()
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|view| column(&view["dimensions"], "text"))
            .collect()
    }

    fn edge_near(&self, x: f64, y: f64, z: f64) -> String {
        self.edges(json!({"near": [x, y, z]})).remove(0)
    }
}

/// An SVG line between two places on an A3 sheet.
fn svg_line([x1, y1]: [i32; 2], [x2, y2]: [i32; 2]) -> String {
    format!(
        r#"<polyline points="{x1},{} {x2},{}"/>"#,
        297 - y1,
        297 - y2
    )
}

#[test]
fn a_view_has_exact_visible_and_hidden_lines_and_none_twice() {
    let cad = Session::block();
    cad.drill(10., 10., 4.);
    cad.draw_part();
    let visible = cad.layer("VISIBLE");
    assert_eq!(visible.len(), 5, "{visible:?}");
    assert!(
        visible.contains(&svg_line([80, 135], [120, 135]))
            && visible.contains(&r#"<circle cx="90" cy="152" r="2"/>"#.into())
    );
    assert_eq!(
        (cad.layer("HIDDEN").len(), cad.layer("CENTER").len()),
        (0, 2)
    );

    let top = cad.call(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 100, "position_y": 220, "scale": 2}),
    );
    assert_eq!(
        (&top["outline"], &top["origin"]),
        (&json!([60., 210., 140., 230.]), &json!([60., 230.]))
    );
    assert_eq!(
        cad.layer("HIDDEN"),
        [
            svg_line([84, 210], [84, 230]),
            svg_line([76, 210], [76, 230])
        ]
    );
    assert_eq!(cad.layer("VISIBLE").len(), 9);
    assert!(cad.layer("NOTES")[0].contains("SCALE 2:1"));
    let changed = cad.call("update_drawing_view", json!({"view": "Drawing View2", "hidden_lines": false, "scale": 1, "position_x": 200, "position_y": 100}));
    assert_eq!(changed["outline"], json!([180., 95., 220., 105.]));

    let corner = json!({"orientation": "isometric", "position_x": 300, "position_y": 200});
    cad.call("create_drawing_view", corner.clone());
    assert_eq!(cad.layer("HIDDEN").len(), 0);
    cad.undo();
    cad.call(
        "create_drawing_view",
        with(corner, json!({"hidden_lines": true})),
    );
    assert!(cad.layer("HIDDEN").len() >= 3 + 3);
}

#[test]
fn standard_views_are_arranged_by_either_convention_at_a_scale_that_fits() {
    let cad = Session::assembly_of(&[]);
    for (paper, projection, side, scale, top_is_above) in [
        ("A3", "third_angle", "right", 1., true),
        ("A1", "first_angle", "left", 2., false),
    ] {
        let drawing = json!({"name": "base", "model_path": "base.part.json", "standard_views": true, "sheet_format": paper, "projection": projection});
        let views = cad.call("create_drawing", drawing)["views"].clone();
        assert_eq!(
            column(&views, "orientation"),
            ["front", "top", side, "isometric"]
        );
        let at = |view: usize, axis: usize| views[view]["position"][axis].as_f64().unwrap();
        assert_eq!(
            (at(1, 0), at(2, 1), at(1, 1) > at(0, 1)),
            (at(0, 0), at(0, 1), top_is_above)
        );
        assert!(views[0]["scale"].as_f64().unwrap() >= scale);
        assert!(
            cad.exported("svg")
                .contains(&projection.replace('_', " ").to_uppercase())
        );
    }
    cad.refuses(
        "create_drawing",
        json!({"name": "none", "standard_views": true}),
        "needs `model_path`",
    );
    cad.refuses(
        "create_drawing",
        json!({"name": "none", "model_path": "gone.part.json"}),
        "has no file",
    );
    for (x, y) in [(20, 300), (700, 40)] {
        assert_eq!(
            cad.refuses(
                "create_drawing_view",
                json!({"position_x": x, "position_y": y}),
                "must stay inside"
            )
            .error_code(),
            "OFF_SHEET"
        );
    }
}

#[test]
fn a_section_cuts_where_its_line_is_and_looks_to_the_left() {
    let cad = Session::part();
    cad.boss(
        "Front",
        polyline(&[
            [0., 0.],
            [40., 0.],
            [40., 10.],
            [10., 10.],
            [10., 30.],
            [0., 30.],
            [0., 0.],
        ]),
        8.,
    );
    cad.drill(25., 5., 4.);
    cad.draw_part();
    let cut = |start: [f64; 2], end: [f64; 2]| json!({"parent_view": FRONT, "section_line_start": start, "section_line_end": end, "view_position_x": 200, "view_position_y": 150});
    // Through the hole, towards the upright leg and then away from it.
    let towards = cad.call("create_section_view", cut([105., 100.], [105., 200.]));
    assert_eq!(
        (&towards["name"], &towards["outline"]),
        (&json!("Section View A-A"), &json!([196., 135., 204., 165.]))
    );
    assert_close(&towards["section_area"], (10. - 4.) * 8.);
    assert!(cad.layer("HATCH").len() >= 6 && cad.layer("NOTES").concat().contains("SECTION A-A"));
    assert_eq!(cad.layer("CUTTING"), [svg_line([105, 170], [105, 130])]);
    let away = cad.call(
        "create_section_view",
        with(
            cut([105., 200.], [105., 100.]),
            json!({"label": "K", "scale": 2}),
        ),
    );
    assert_eq!(
        (&away["name"], &away["outline"]),
        (&json!("Section View K-K"), &json!([192., 120., 208., 140.]))
    );
    let slanted = cad.call("create_section_view", cut([80., 135.], [81., 136.]));
    assert_close(&slanted["section_area"], 200f64.sqrt() * 8.);

    cad.refuses(
        "create_section_view",
        cut([300., 0.], [300., 9.]),
        "misses the model",
    );
    cad.refuses(
        "create_section_view",
        cut([10., 0.], [10., 9.]),
        "misses the model",
    );
    cad.refuses(
        "create_section_view",
        cut([90., 9.], [90., 9.]),
        "two different points",
    );
    cad.refuses(
        "create_section_view",
        with(cut([90., 0.], [90., 9.]), json!({"label": "K"})),
        "has that `label`",
    );
    cad.refuses("delete_feature", json!({"name": FRONT}), "Section View A-A");
}

#[test]
fn every_type_of_dimension_is_measured_and_none_is_shortened() {
    let cad = Session::part();
    let outline = polyline(&[[0., 0.], [70., 0.], [30., 30.], [0., 30.], [0., 0.]]);
    cad.boss(
        "Front",
        outline
            .into_iter()
            .chain([circle(10., 10., 4.), circle(22., 15., 2.5)]),
        12.,
    );
    cad.draw_part();
    cad.call(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 100, "position_y": 230, "scale": 2}),
    );
    cad.call(
        "create_drawing_view",
        json!({"orientation": "isometric", "position_x": 280, "position_y": 180}),
    );
    let top = "Drawing View2";
    let corner = "Drawing View3";
    let [slope, foot, large, small] =
        [[50., 15.], [35., 0.], [10., 10.], [22., 15.]].map(|[x, y]| cad.edge_near(x, y, 12.));
    let left = cad.side("left");
    let bore = cad.face(json!({"radius": 4}));
    let depth = cad.edge_near(70., 0., 6.);
    let input = |view: &str, kind: &str, entities: &[&String]| json!({"view": view, "dimension_type": kind, "entity1": entities.first(), "entity2": entities.get(1)});
    for (view, kind, entities, value, shown) in [
        (FRONT, "linear", &[&slope][..], 50., "50"),
        (FRONT, "horizontal", &[&slope], 40., "40"),
        (FRONT, "vertical", &[], 30., "30"),
        (FRONT, "linear", &[&large, &small], 13., "13"),
        (FRONT, "vertical", &[&large, &small], 5., "5"),
        (FRONT, "linear", &[&left, &bore], 10., "10"),
        (FRONT, "diameter", &[&large], 8., "Ø8"),
        (FRONT, "radius", &[&small], 2.5, "R2.5"),
        (
            FRONT,
            "angular",
            &[&slope, &foot],
            0.75f64.atan().to_degrees(),
            "36.87°",
        ),
        (top, "diameter", &[&bore], 8., "Ø8"),
        (top, "horizontal", &[], 70., "70"),
        (corner, "linear", &[&depth], 12., "12"),
    ] {
        let dimension = cad.call("add_dimension", input(view, kind, entities));
        assert_close(&dimension["value"], value);
        assert_eq!(dimension["text"], shown);
    }
    let placed = json!({"precision": 0, "position_x": 60, "position_y": 100});
    assert_eq!(
        cad.call(
            "add_dimension",
            with(input(FRONT, "radius", &[&large]), placed)
        )["text"],
        "R4"
    );
    assert!(
        cad.layer("DIMENSIONS")
            .iter()
            .any(|element| element.ends_with(" 60,197\"/>"))
    );
    assert_eq!(
        cad.call(
            "add_dimension",
            with(
                input(FRONT, "angular", &[&slope, &left]),
                json!({"precision": 4})
            )
        )["text"],
        "53.1301°"
    );
    for (view, kind, entities, words) in [
        (top, "linear", &[&slope][..], "shortens the edge"),
        (top, "angular", &[&slope, &foot], "true angle"),
        (top, "radius", &[&large], "as a circle"),
        (corner, "horizontal", &[], "isometric view shortens"),
        (FRONT, "linear", &[&slope, &foot], "no one distance"),
        (FRONT, "linear", &[&large, &bore], "measures nothing"),
        (FRONT, "vertical", &[&foot], "measures nothing"),
        (FRONT, "diameter", &[&foot], "Only a circular edge"),
        (
            FRONT,
            "linear",
            &[&"Line1".to_owned()],
            "not a face's or an edge's id",
        ),
        ("Dimension1", "vertical", &[], "is not a view"),
    ] {
        cad.refuses("add_dimension", input(view, kind, entities), words);
    }
    cad.refuses(
        "add_dimension",
        with(input(FRONT, "vertical", &[]), json!({"value": 31})),
        "value",
    );
    cad.refuses(
        "add_dimension",
        with(
            input(FRONT, "vertical", &[]),
            json!({"position_x": -20, "position_y": 150}),
        ),
        "runs off",
    );
}

/// The fixtures must never be edited.
#[test]
fn a_version_1_drawing_follows_the_parts_of_its_assembly() {
    let cad = Session::bolted("bolted.drawing.json");
    let cut_area = |base: f64| {
        let plates = (80. - 20. - 13.2) * (base + 6.) + 12. * 8.;
        plates + 2. * (6. * 24. + 10. * 4. + 7. * 5.)
    };
    assert_eq!(
        cad.dimension_texts(),
        ["80", "60", "Ø32", "Ø20", "10", "32", "50"]
    );
    assert_close(&cad.views()[1]["section_area"], cut_area(10.));
    cad.edit_part(
        "base",
        "set_dimension",
        json!({"name": "D1@Boss-Extrude1", "value": 14.5}),
    );
    assert_eq!(
        cad.dimension_texts(),
        ["80", "60", "Ø32", "Ø20", "14.5", "33.5", "50"]
    );
    assert_close(&cad.views()[1]["section_area"], cut_area(14.5));
    assert!(cad.exported("dxf").contains("\r\n14.5\r\n"));
}

#[test]
fn a_drawing_that_an_edit_has_broken_is_not_exported() {
    let cad = Session::block();
    cad.drill(10., 10., 4.);
    cad.draw_part();
    cad.call("add_dimension", json!({"view": FRONT, "dimension_type": "diameter", "entity1": cad.face(json!({"radius": 2}))}));
    cad.edit_part("part", "suppress_feature", json!({"name": "Hole1"}));
    let lost = &cad.views()[0]["dimensions"][0];
    assert!(
        lost["value"].is_null() && text(&lost["problem"]).contains("is gone"),
        "{lost}"
    );
    cad.refuses(
        "export_pdf",
        json!({"file_path": "sheet"}),
        "Dimension1: The face",
    );
    assert!(!cad.path("sheet.pdf").exists());
    cad.call("suppress_feature", json!({"name": "Dimension1"}));
    cad.refuses(
        "suppress_feature",
        json!({"name": "Dimension1", "suppress": false}),
        "is gone",
    );

    cad.edit_part(
        "part",
        "set_dimension",
        json!({"name": "D1@Sketch1", "value": 400}),
    );
    cad.refuses(
        "export_dxf",
        json!({"file_path": "sheet"}),
        "Drawing View1: It covers",
    );
    cad.call("export_image", json!({}));
    cad.call("update_drawing_view", json!({"view": FRONT, "scale": 0.2}));
    assert!(cad.exported("svg").contains(">1:5<"));
}

#[test]
fn notes_and_the_title_block_stay_text_in_every_format() {
    let cad = Session::block();
    cad.draw_part();
    let awkward = "<b>&amp; (50%%c) ^J \\U+0041";
    cad.call("add_note", json!({"text": format!("{awkward}\r\n0\nEOF"), "position_x": 20, "position_y": 60, "font_size": 18}));
    let notes = cad.layer("NOTES");
    assert!(
        notes.len() == 3
            && notes[0].contains(r#"font-size="6.35""#)
            && notes[0].contains(">&lt;b&gt;&amp;amp; (50%%c)"),
        "{notes:?}"
    );
    assert!(
        cad.exported("dxf")
            .contains("  1\r\n<b>&amp; (50%%%%%%c) ^ J \\U+005CU+0041\r\n")
    );
    assert!(cad.exported("pdf").starts_with("%PDF-"));

    let pointing = json!({"text": "Deburr", "position_x": 150, "position_y": 180, "leader_attachment": cad.edge_near(40., 15., 10.)});
    cad.refuses("add_note", pointing.clone(), "needs `view`");
    cad.call("add_note", with(pointing, json!({"view": FRONT})));
    cad.call(
        "update_drawing_view",
        json!({"view": FRONT, "position_y": 160}),
    );
    let notes = cad.layer("NOTES").concat();
    assert!(
        notes.contains("translate(150,107)") && notes.contains("<polygon points=\"120,122 "),
        "{notes}"
    );

    let mut fields = json!({"title": "支架", "drawing_number": "N-1", "revision": "R9", "company": "Co", "drawn_by": "Dr", "checked_by": "Ch", "approved_by": "Ap", "date": "Today"});
    assert_eq!(cad.call("update_title_block", fields.clone()), fields);
    let block = cad.layer("TITLE_BLOCK").concat();
    assert!(
        fields
            .as_object()
            .unwrap()
            .values()
            .all(|value| block.contains(&format!(">{}<", text(value))))
    );
    assert!(cad.exported("dxf").contains("\\U+652F\\U+67B6"));
    cad.refuses(
        "export_pdf",
        json!({"file_path": "other"}),
        "cannot set '支'",
    );
    fields.as_object_mut().unwrap().remove("title");
    assert_eq!(cad.call("update_title_block", json!({"title": ""})), fields);
    cad.refuses(
        "update_title_block",
        json!({"date": "a\nb"}),
        "must be one line",
    );
    cad.refuses(
        "add_note",
        json!({"text": " ", "position_x": 20, "position_y": 90}),
        "may not be blank",
    );
    for tool in ["export_pdf", "export_svg", "export_dxf"] {
        let write = |name: &str| {
            cad.client
                .declining()
                .call(tool, arguments(json!({"file_path": name})))
        };
        assert_eq!(
            write("sheet").unwrap_err().error_type(),
            ErrorType::NotConfirmed
        );
        write("fresh").unwrap();
    }
}

#[test]
#[ignore = "needs Poppler, and Python with ezdxf and cadquery-ocp-novtk"]
fn independent_readers_agree_with_the_bolted_assembly_and_its_drawing() {
    let cad = Session::new();
    build(&cad);
    cad.call("export_step", json!({"file_path": "bolted"}));
    draw(&cad);
    for tool in ["export_pdf", "export_svg", "export_dxf"] {
        cad.call(tool, json!({"file_path": "bolted"}));
    }
    let read = cad.read_by("read_bolted.py");

    let [base, cover, bolt, nut] = volumes();
    let placed = [
        (base, 0., 0.),
        (cover, 0., 10.),
        (bolt, -30., 16.),
        (nut, -30., -5.),
        (bolt, 30., 16.),
        (nut, 30., -5.),
    ];
    assert_eq!(read["step"].as_array().unwrap().len(), placed.len());
    for (component, (volume, x, y)) in read["step"].as_array().unwrap().iter().zip(placed) {
        assert_close(&component["volume"], volume);
        assert_at(&component["origin"], [x, y, 0.]);
    }

    let dxf = &read["dxf"];
    let pdf = &read["pdf"];
    assert_eq!(
        json!([
            dxf["faults"],
            dxf["units"],
            dxf["hidden_linetype"],
            pdf["faults"]
        ]),
        json!([[], 4, "HIDDEN", ""])
    );
    assert_eq!(
        dxf["circles"],
        json!([
            [55., 150., 5.],
            [85., 150., 10.],
            [85., 150., 16.],
            [115., 150., 5.]
        ])
    );
    assert_eq!(dxf["texts"], read["svg"]);
    assert!(text(&pdf["info"]).contains("(A4)"), "{pdf}");
    for words in [
        "80",
        "60",
        "Ø32",
        "Ø20",
        "SECTION A-A",
        "Tighten to 9 N·m",
        "Ł. Müller",
        "PT-0042",
    ] {
        assert!(
            dxf["texts"].as_array().unwrap().contains(&json!(words)),
            "{words}: {dxf}"
        );
        assert!(text(&pdf["text"]).contains(words), "{words}: {pdf}");
    }
}

#[test]
fn the_seam_of_a_merged_bore_is_not_drawn() {
    let cad = Session::bolted("cover.part.json");
    cad.call(
        "create_drawing",
        json!({"name": "sheet", "model_path": "cover.part.json"}),
    );
    for (orientation, x) in [("front", 100), ("back", 200)] {
        cad.call(
            "create_drawing_view",
            json!({"orientation": orientation, "position_x": x, "position_y": 150, "scale": 1}),
        );
    }
    // Each view has the two sides of three holes, and nothing else, behind its faces.
    assert_eq!(cad.layer("HIDDEN").len(), 12);
    // The seam is at the back of the bore, which these two views look at.
    let line = json!({"section_line_start": [0, 60], "section_line_end": [9, 60]});
    let top = cad.call(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 150, "position_y": 60}),
    );
    cad.call(
        "create_section_view",
        with(
            line,
            json!({"parent_view": top["name"], "view_position_x": 300, "view_position_y": 150}),
        ),
    );
    cad.call(
        "create_drawing_view",
        json!({"orientation": "isometric", "position_x": 300, "position_y": 230}),
    );
    let mut straight = cad.layer("VISIBLE");
    straight.retain(|element| element.matches(',').count() == 2);
    for start in ["<polyline points=\"300,", "<polyline points=\"307.0711,"] {
        assert!(
            !straight.iter().any(|line| line.starts_with(start)),
            "{start}"
        );
    }
}

#[test]
fn dimensions_with_no_position_keep_clear_of_each_other() {
    let cad = Session::block();
    cad.draw_part();
    cad.call(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 100, "position_y": 190}),
    );
    for view in [FRONT, "Drawing View2"].repeat(3) {
        cad.call(
            "add_dimension",
            json!({"view": view, "dimension_type": "horizontal"}),
        );
    }
    let height = |element: &String| {
        element
            .split_once("translate(")?
            .1
            .split([',', ')'])
            .nth(1)?
            .parse::<f64>()
            .ok()
    };
    let mut heights: Vec<_> = cad.layer("DIMENSIONS").iter().filter_map(height).collect();
    heights.sort_by(f64::total_cmp);
    assert!(
        heights.len() == 6 && heights.windows(2).all(|pair| pair[1] - pair[0] > 4.),
        "{heights:?}"
    );
    assert!(
        !heights
            .iter()
            .any(|y| (132.0..162.).contains(y) || (102.0..112.).contains(y)),
        "{heights:?}"
    );
}

#[test]
fn a_dxf_is_true_size_whatever_the_scale_of_the_sheet() {
    let cad = Session::block();
    cad.drill(20., 15., 9.);
    cad.draw_part();
    for (scale, center) in [(2., "50"), (0.5, "200")] {
        cad.call(
            "update_drawing_view",
            json!({"view": FRONT, "scale": scale}),
        );
        let dxf = cad.exported("dxf");
        let mut circles = dxf.split("CIRCLE\r\n  8\r\nVISIBLE\r\n").skip(1);
        let groups: Vec<_> = circles.next().unwrap().lines().collect();
        assert_eq!([groups[1], groups[5]], [center, "4.5"]);
    }
}
