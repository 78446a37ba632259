//! The bolted assembly that the assembly and drawing tests share, and short ways to work on it.
//!
//! A cover sits on a base, and two bolts go down through both into nuts. Y is up.

use std::fs;
use std::path::Path;

use crate::support::*;

pub const STEEL: f64 = 7850e-9;
pub const ALUMINUM: f64 = 2700e-9;

fn plate_area() -> f64 {
    80. * 50. - disc(10.) - 2. * disc(3.3)
}

/// The volumes of the base, the cover, a bolt and a nut.
pub fn volumes() -> [f64; 4] {
    let boss = disc(16.) - disc(10.);
    let hexagon = 1.5 * 3f64.sqrt() * 36.;
    [
        plate_area() * 10.,
        plate_area() * 6. + boss * 8.,
        disc(3.) * 24. + disc(5.) * 4.,
        (hexagon - disc(2.5)) * 5.,
    ]
}

/// What a bolt shares with its nut, which is bored to the thread's root.
pub fn thread() -> f64 {
    (disc(3.) - disc(2.5)) * 5.
}

impl Session {
    /// A server whose workspace is a copy of the version 1 fixtures, with one of them open.
    pub fn bolted(open: &str) -> Self {
        let cad = Self::new();
        for file in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/bolted"))
                .unwrap()
        {
            let file = file.unwrap();
            fs::copy(file.path(), cad.folder.path().join(file.file_name())).unwrap();
        }
        cad.open(open);
        cad
    }

    /// A server with those fixtures, and a new assembly of some of them.
    pub fn assembly_of(parts: &[&str]) -> Self {
        let cad = Self::bolted("base.part.json");
        cad.call("close_model", json!({}));
        cad.call("create_assembly", json!({"name": "trial"}));
        for part in parts {
            cad.insert(&format!("{part}.part.json"), [0.; 3]);
        }
        cad
    }

    #[track_caller]
    pub fn open(&self, file: &str) {
        self.call("open_model", json!({"file_path": file}));
    }

    /// Changes a dimension of a part without saving it, and comes back to the active document.
    #[track_caller]
    pub fn edit_part(&self, part: &str, tool: &str, input: Value) {
        let active = self.call("list_open_documents", json!({}))["items"][0]["name"].clone();
        self.open(&format!("{part}.part.json"));
        self.call(tool, input);
        self.call("activate_document", json!({"name": active}));
    }

    #[track_caller]
    pub fn insert(&self, file: &str, [x, y, z]: [f64; 3]) -> Value {
        self.call(
            "insert_component",
            json!({"file_path": file, "x": x, "y": y, "z": z}),
        )
    }

    #[track_caller]
    pub fn component(&self, name: &str) -> Value {
        let all = self.call("list_components", json!({}));
        all["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["name"] == name)
            .unwrap()
            .clone()
    }

    /// The first face of a component that passes a filter.
    #[track_caller]
    pub fn face_on(&self, component: &str, mut filter: Value) -> String {
        filter["feature"] = json!(component);
        text(&self.call("list_faces", filter)["items"][0]["id"])
    }

    /// The bolt hole of a plate that is nearest to this X.
    #[track_caller]
    pub fn hole(&self, plate: &str, x: f64) -> String {
        self.face_on(plate, json!({"radius": 3.3, "near": [x, 0, 0]}))
    }

    #[track_caller]
    pub fn mate(&self, kind: &str, a: &str, b: &str) -> Value {
        self.call("add_mate", mate(kind, a, b))
    }
}

/// A mate between two entities, each written after its component's path.
pub fn mate(kind: &str, a: &str, b: &str) -> Value {
    let [(first, a), (second, b)] = [a, b].map(|entity| entity.rsplit_once('/').unwrap());
    json!({"mate_type": kind, "component_a": first, "entity_a": a, "component_b": second, "entity_b": b})
}

/// An input with more fields.
pub fn with(mut input: Value, more: Value) -> Value {
    input
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    input
}

fn model_parts(cad: &Session) {
    let plate = [
        rectangle(-40., -25., 40., 25.),
        circle(0., 0., 10.),
        circle(-30., 0., 3.3),
        circle(30., 0., 3.3),
    ];
    let corners: Vec<_> = (0..=6)
        .map(|corner| {
            (glam::DVec2::from_angle(f64::from(corner % 6 * 60).to_radians()) * 6.).to_array()
        })
        .collect();
    for (name, material) in [
        ("base", "aluminum"),
        ("cover", "aluminum"),
        ("bolt", "steel"),
        ("nut", "steel"),
    ] {
        cad.call("create_part", json!({"name": name}));
        match name {
            "base" => cad.boss("Top", plate.clone(), 10.),
            "cover" => {
                cad.boss("Top", plate.clone(), 6.);
                cad.boss(
                    &cad.side("top"),
                    [circle(0., 0., 16.), circle(0., 0., 10.)],
                    8.,
                )
            }
            "bolt" => {
                cad.boss("Top", [circle(0., 0., 5.)], 4.);
                let shank = cad.sketch("Top", [circle(0., 0., 3.)]);
                cad.call(
                    "create_extrusion",
                    json!({"sketch_name": shank, "depth": 24, "reverse_direction": true}),
                )
            }
            _ => cad.boss(
                "Top",
                polyline(&corners).into_iter().chain([circle(0., 0., 2.5)]),
                5.,
            ),
        };
        cad.call("set_material", json!({"material": material}));
        cad.call("save_as", json!({"file_path": name}));
        cad.call("close_model", json!({}));
    }
}

/// Models the parts, and mates them from scattered places. Leaves the assembly saved and active.
pub fn build(cad: &Session) {
    model_parts(cad);
    cad.call("create_assembly", json!({"name": "bolted"}));
    cad.insert("base.part.json", [0.; 3]);
    cad.insert("cover.part.json", [7., 60., -12.]);
    let [under_base, on_base] =
        ["bottom", "top"].map(|side| cad.face_on("base-1", json!({"side": side})));
    let under_cover = cad.face_on("cover-1", json!({"side": "bottom"}));
    let on_cover = cad.face_on("cover-1", json!({"facing": "top", "side": "bottom"}));
    let holes = [-30., 30.].map(|x| [cad.hole("base-1", x), cad.hole("cover-1", x)]);
    cad.call(
        "move_component",
        json!({"component": "cover-1", "rotation": [100, 35, -20]}),
    );
    cad.mate("coincident", &on_base, &under_cover);
    for ([lower, upper], number) in holes.iter().zip(1..) {
        cad.mate("concentric", lower, upper);
        let bolt = format!("bolt-{number}");
        let nut = format!("nut-{number}");
        cad.insert("bolt.part.json", [90., 50., 20.]);
        cad.insert("nut.part.json", [-70., -30., 5.]);
        let shank = cad.face_on(&bolt, json!({"radius": 3}));
        let head = cad.face_on(&bolt, json!({"facing": "bottom", "side": "top"}));
        // Head down, so that the second mate has to turn it over.
        cad.call(
            "move_component",
            json!({"component": bolt, "rotation": [180, 0, 0]}),
        );
        cad.mate("concentric", upper, &shank);
        cad.mate("coincident", &on_cover, &head);
        cad.mate(
            "concentric",
            &shank,
            &cad.face_on(&nut, json!({"radius": 2.5})),
        );
        cad.mate(
            "coincident",
            &under_base,
            &cad.face_on(&nut, json!({"side": "top"})),
        );
    }
    cad.call("save_as", json!({"file_path": "bolted"}));
}

/// Draws the saved assembly, with every kind of entry. Leaves the drawing saved and active.
pub fn draw(cad: &Session) {
    cad.call(
        "create_drawing",
        json!({"name": "Bolted cover", "model_path": "bolted.assembly.json", "sheet_format": "A4"}),
    );
    cad.call(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 85, "position_y": 150, "scale": 1}),
    );
    let line = json!({"section_line_start": [0, 150], "section_line_end": [200, 150]});
    cad.call(
        "create_section_view",
        with(
            line,
            json!({"parent_view": "Drawing View1", "view_position_x": 85, "view_position_y": 80}),
        ),
    );
    cad.call(
        "create_drawing_view",
        json!({"orientation": "right", "position_x": 175, "position_y": 80}),
    );
    cad.call(
        "create_drawing_view",
        json!({"orientation": "isometric", "position_x": 225, "position_y": 155}),
    );
    let top = "Drawing View1";
    let section = "Section View A-A";
    let [under_base, on_base] =
        ["bottom", "top"].map(|side| cad.face_on("base-1", json!({"side": side})));
    let boss = cad.face_on("cover-1", json!({"radius": 16}));
    for dimension in [
        json!({"view": top, "dimension_type": "horizontal"}),
        json!({"view": top, "dimension_type": "linear", "entity1": cad.hole("base-1", -30.), "entity2": cad.hole("base-1", 30.)}),
        json!({"view": top, "dimension_type": "diameter", "entity1": boss, "position_x": 132, "position_y": 170}),
        json!({"view": section, "dimension_type": "diameter", "entity1": cad.face_on("cover-1", json!({"radius": 10}))}),
        json!({"view": section, "dimension_type": "vertical", "entity1": under_base, "entity2": on_base}),
        json!({"view": section, "dimension_type": "vertical"}),
        json!({"view": "Drawing View2", "dimension_type": "horizontal", "position_x": 175, "position_y": 104}),
    ] {
        cad.call("add_dimension", dimension);
    }
    let nut = json!({"view": "Drawing View2", "leader_attachment": cad.face_on("nut-2", json!({"side": "bottom"}))});
    cad.call(
        "add_note",
        with(
            nut,
            json!({"text": "2× M6\nTighten to 9 N·m", "position_x": 215, "position_y": 64}),
        ),
    );
    let block = json!({"drawing_number": "PT-0042", "revision": "B", "company": "Example Works", "drawn_by": "Ł. Müller", "date": "2027-01-02"});
    cad.call("update_title_block", block);
    cad.call("save_as", json!({"file_path": "bolted"}));
}
