//! A small SolidWorks, in German and in metres, that keeps documents, a tree and sketches.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3};
use plaintool_com::Value;

use super::block;
use super::thing::{Answer, Arguments, Log, Thing};

type Shared<T> = Rc<RefCell<T>>;
type Script = Rc<dyn Fn(&Document)>;

/// Makes a closure that owns clones of some variables.
macro_rules! keep {
    ($($name:ident),+ => $closure:expr) => {{
        $(let $name = $name.clone();)+
        $closure
    }};
}
pub(super) use keep;

#[derive(Clone)]
pub struct World {
    pub app: Thing,
    documents: Shared<Vec<Document>>,
    script: Shared<Option<Script>>,
}

impl World {
    pub fn start(log: Log) -> Self {
        let app = Thing::new(log);
        let world = Self {
            app: app.clone(),
            documents: Rc::default(),
            script: Rc::default(),
        };
        let math = app.sibling().on(
            "CreateTransform",
            keep!(app => move |call| app.sibling().with("ArrayData", call.value("ArrayDataIn"))),
        );
        app.with("RevisionNumber", "34.0.0")
            .with("StartupProcessCompleted", true)
            .with("GetMathUtility", math);
        app.with("ActiveDoc", None::<Thing>)
            .on("GetUserPreferenceStringValue", |call| {
                call.json("UserPreference").to_string()
            });
        app.on("IsSame", |call| {
            i32::from(call.value("Object1") == call.value("Object2"))
        });
        app.on("GetDocuments", keep!(world => move |_| world.documents.borrow().iter().map(|document| document.doc.clone()).collect::<Vec<_>>()));
        // The templates are options 8, 9 and 10, and the types are 1, 2 and 3.
        app.on("NewDocument", keep!(world => move |call| world.open(call.text("TemplateName").parse::<i32>().unwrap() - 7, "").doc));
        app.on("OpenDoc6", keep!(world => move |call| {
            let path = call.text("FileName");
            world.find(&path).unwrap_or_else(|| world.open(call.number("Type") as i32, &path)).doc
        }));
        app.on("ActivateDoc3", keep!(world => move |call| world.app.with("ActiveDoc", world.find(&call.text("Name")).map(|found| found.doc))));
        app.on("CloseDoc", keep!(world => move |call| {
            let closed = world.find(&call.text("Name")).unwrap();
            world.documents.borrow_mut().retain(|document| !document.doc.is(&closed.doc));
            world.app.with("ActiveDoc", world.documents.borrow().last().map(|document| document.doc.clone()))
        }));
        for (kind, key, new, default) in [
            ("Toggle", "UserPreferenceToggle", "OnFlag", true.value()),
            ("IntegerValue", "UserPreferenceValue", "Value", 7.value()),
            ("DoubleValue", "UserPreferenceValue", "Value", 0.5.value()),
        ] {
            let options: Shared<HashMap<String, Value>> = Rc::default();
            app.on(&format!("GetUserPreference{kind}"), keep!(options => move |call| options.borrow().get(&call.json(key).to_string()).unwrap_or(&default).clone()));
            app.on(&format!("SetUserPreference{kind}"), move |call| {
                drop(options.borrow_mut().insert(
                    call.json("UserPreferenceValue").to_string(),
                    call.value(new),
                ))
            });
        }
        world
    }

    pub fn for_each_document(&self, script: impl Fn(&Document) + 'static) {
        self.script.replace(Some(Rc::new(script)));
    }

    pub fn find(&self, name: &str) -> Option<Document> {
        let is_it = |document: &&Document| {
            ["GetPathName", "GetTitle"]
                .iter()
                .any(|member| document.doc.json(member) == name)
        };
        self.documents.borrow().iter().find(is_it).cloned()
    }

    /// Opens a document. A part that has a file holds the block.
    pub fn open(&self, kind: i32, path: &str) -> Document {
        let document = Document::new(self, kind);
        document
            .doc
            .with("GetPathName", path)
            .with("GetTitle", path.rsplit(['/', '\\']).next().unwrap());
        if kind == 1 && !path.is_empty() {
            document.add("Extrusion").with("volume", block::VOLUME);
        }
        self.documents.borrow_mut().push(document.clone());
        self.app.with("ActiveDoc", document.doc.clone());
        let script = self.script.borrow().clone();
        script.inspect(|script| script(&document));
        document
    }
}

#[derive(Clone)]
pub struct Document {
    pub world: World,
    pub kind: i32,
    /// It answers for its managers and its extension too.
    pub doc: Thing,
    pub features: Shared<Vec<Thing>>,
    pub selection: Shared<Vec<Thing>>,
    last_id: Rc<Cell<i32>>,
}

impl Document {
    fn new(world: &World, kind: i32) -> Self {
        let doc = world.app.sibling();
        let it = Self {
            world: world.clone(),
            kind,
            doc: doc.clone(),
            features: Rc::default(),
            selection: Rc::default(),
            last_id: Rc::default(),
        };
        for manager in [
            "Extension",
            "FeatureManager",
            "SketchManager",
            "SelectionManager",
            "CreateSelectData",
            "CustomPropertyManager",
        ] {
            doc.with(manager, doc.clone());
        }
        doc.with("GetType", kind)
            .with("Visible", true)
            .with("GetSaveFlag", true)
            .with("GetMaterialPropertyName2", "")
            .with("GetUserPreferenceDouble", 1000.0);
        doc.on(
            "SetUserPreferenceDouble",
            keep!(doc => move |call| doc.with("GetUserPreferenceDouble", call.value("Value"))),
        );
        doc.on(
            "SetTitle2",
            keep!(doc => move |call| doc.with("GetTitle", call.value("NewTitle"))),
        );
        doc.on(
            "FirstFeature",
            keep!(it => move |_| it.features.borrow().first().cloned()),
        );
        doc.on(
            "ClearSelection2",
            keep!(it => move |_| it.selection.borrow_mut().clear()),
        );
        doc.on("DeleteSelection2", keep!(it => move |_| {
            it.features.borrow_mut().retain(|feature| !it.selection.borrow().iter().any(|selected| selected.is(feature)));
            true
        }));
        doc.on(
            "Parameter",
            keep!(doc => move |call| doc.get(&call.text("StringIn"))),
        );
        doc.on(
            "Add3",
            keep!(doc => move |call| {
                doc.with(&format!("${}", call.text("FieldName")), call.value("FieldValue"));
                0
            }),
        );
        doc.on("Get6", keep!(doc => move |call| call.output("ResolvedValOut", doc.get(&format!("${}", call.text("FieldName"))))));
        it.add("HistoryFolder");
        // This template lists its planes in an order of its own.
        for (name, x, normal) in [
            ("Ebene oben", DVec3::X, DVec3::Y),
            ("Ebene vorne", DVec3::X, DVec3::Z),
            ("Ebene rechts", DVec3::NEG_Z, DVec3::X),
        ] {
            it.add_plane(DAffine3::from_mat3(DMat3::from_cols(
                x,
                normal.cross(x),
                normal,
            )))
            .with("Name", name);
        }
        it.add("OriginProfileFeature")
            .with("GetSketchPoints2", vec![it.point(0.0, 0.0)]);
        it.learn_to_sketch();
        it.learn_to_extrude();
        it
    }

    /// An object that can be selected.
    pub fn thing(&self) -> Thing {
        let thing = self.doc.sibling();
        let selection = self.selection.clone();
        for member in ["Select2", "Select3", "Select4"] {
            thing.on(
                member,
                keep!(thing, selection => move |_| {
                    selection.borrow_mut().push(thing.clone());
                    true
                }),
            );
        }
        thing
    }

    /// Adds a feature, which is also its own sketch, plane or axis.
    pub fn add(&self, kind: &str) -> Thing {
        let feature = self.thing();
        let features = self.features.clone();
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        feature
            .with("GetID", id)
            .with("Name", format!("Aufsatz{id}"))
            .with("GetTypeName2", kind)
            .with("GetErrorCode2", 0);
        feature
            .with("GetSpecificFeature2", feature.clone())
            .with("IsSuppressed2", Value::List(vec![false.value()]));
        for member in [
            "GetParents",
            "GetChildren",
            "GetFaces",
            "GetFirstDisplayDimension",
            "GetFirstSubFeature",
        ] {
            feature.with(member, ());
        }
        feature.on("GetNextFeature", keep!(feature => move |_| features.borrow().iter().skip_while(|own| !own.is(&feature)).nth(1).cloned()));
        self.features.borrow_mut().push(feature.clone());
        feature
    }

    pub fn transform(&self, motion: DAffine3) -> Thing {
        self.doc.sibling().with(
            "ArrayData",
            [&motion.to_cols_array()[..], &[1.0, 0.0, 0.0, 0.0]].concat(),
        )
    }

    pub fn add_plane(&self, placement: DAffine3) -> Thing {
        self.add("RefPlane")
            .with("Transform", self.transform(placement))
    }

    /// A dimension of type 0 (length) or 1 (angle), which is also its display and annotation.
    pub fn dimension(&self, name: &str, kind: i32, value: f64) -> Thing {
        let dimension = self
            .thing()
            .with("FullName", format!("{name}@block.Part"))
            .with("GetType", kind)
            .with("GetSystemValue3", vec![value]);
        dimension
            .with("GetDimension2", dimension.clone())
            .with("GetAnnotation", dimension.clone());
        self.doc.with(name, dimension.clone());
        dimension.on(
            "SetSystemValue3",
            keep!(dimension => move |call| {
                dimension.with("GetSystemValue3", vec![call.number("NewValue")]);
                0
            }),
        )
    }

    pub fn point(&self, x: f64, y: f64) -> Thing {
        self.thing().with("X", x).with("Y", y)
    }

    fn learn_to_sketch(&self) {
        let it = self.clone();
        let doc = &self.doc;
        doc.with("ActiveSketch", ()).with("AddToDB", false);
        doc.on("InsertSketch", keep!(it => move |_| {
            let opened = (it.doc.get("ActiveSketch") == Value::Empty).then(|| {
                let to_sketch = it.transform(motion_of(&it.selection.borrow()[0].child("Transform")).inverse());
                it.add("ProfileFeature").with("ModelToSketchTransform", to_sketch).with("GetSketchSegments", ()).with("GetConstrainedStatus", 2)
            });
            it.doc.with("ActiveSketch", opened.map_or(Value::Empty, Answer::value))
        }));
        doc.on(
            "EditSketch",
            keep!(it => move |_| it.doc.with("ActiveSketch", it.selection.borrow()[0].clone())),
        );
        let ends = |call: &Arguments| ["X1", "Y1", "X2", "Y2"].map(|name| call.number(name));
        for member in ["CreateLine", "CreateCenterLine"] {
            doc.on(member, keep!(it => move |call| it.line(ends(call))));
        }
        doc.on("CreateCornerRectangle", keep!(it => move |call| {
            let [a, b, c, d] = ends(call);
            [[a, b, c, b], [c, b, c, d], [c, d, a, d], [a, d, a, b]].map(|ends| it.line(ends)).to_vec()
        }));
        doc.on("CreateCircleByRadius", move |call| {
            let center = it.point(call.number("XC"), call.number("YC"));
            it.segment("Bogen", 1)
                .with("IsCircle", 1)
                .with("GetRadius", call.value("Radius"))
                .with("GetCenterPoint2", center)
        });
    }

    fn line(&self, [x1, y1, x2, y2]: [f64; 4]) -> Thing {
        self.segment("Linie", 0)
            .with("GetStartPoint2", self.point(x1, y1))
            .with("GetEndPoint2", self.point(x2, y2))
    }

    fn segment(&self, label: &str, kind: i32) -> Thing {
        assert_eq!(self.doc.json("AddToDB"), true, "the points would snap");
        let sketch = self.doc.child("ActiveSketch");
        let mut segments = if let Value::List(segments) = sketch.get("GetSketchSegments") {
            segments
        } else {
            Vec::new()
        };
        let segment = self
            .thing()
            .with("GetName", format!("{label}{}", segments.len() + 1))
            .with("GetType", kind);
        segments.push(segment.clone().value());
        sketch.with("GetSketchSegments", Value::List(segments));
        segment.with("ConstructionGeometry", false)
    }

    /// The body always has the block's shape, and the sum of its features' volumes.
    fn learn_to_extrude(&self) {
        let it = self.clone();
        let volume = keep!(it => move || it.features.borrow().iter().filter_map(|feature| feature.json("volume").as_f64()).sum::<f64>());
        let mass = keep!(it, volume => move || volume() * it.doc.json("GetUserPreferenceDouble").as_f64().unwrap());
        let properties = keep!(volume => move |_: &mut Arguments| vec![0.02, 0.015, 0.005, volume(), 0.0038, mass(), 0., 0., 0., 0., 0., 0.]);
        let body = block::body(self).on("GetMassProperties", properties.clone());
        body.with("GetMaterialPropertyName", "");
        self.doc.with("body", body.clone());
        self.doc.on("GetMassProperties2", properties);
        self.doc.on("GetBodies2", move |_| {
            Vec::from_iter((volume() > 0.0).then(|| body.clone()))
        });
        self.doc.on("FeatureExtrusion3", move |call| {
            it.add("ICE")
                .with("volume", 0.04 * 0.03 * call.number("D1"))
        });
    }
}

pub fn motion_of(transform: &Thing) -> DAffine3 {
    let Value::Doubles(data) = transform.get("ArrayData") else {
        panic!("not a transform")
    };
    DAffine3::from_cols_slice(&data)
}
