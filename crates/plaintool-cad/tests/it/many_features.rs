//! Parts with many holes and bosses, which are built apart and put in together.

use std::f64::consts::PI;

use crate::support::*;

const PLATE: f64 = 200. * 100. * 10.;
const HOLE: f64 = PI * 4. * 10.;

/// A plate with holes of radius 2 at x = 10, 20, … on y = 10, 20, …, and its front face.
fn plate(holes: u32) -> (Session, String) {
    let cad = Session::part();
    cad.boss("Front", [rectangle(0., 0., 200., 100.)], 10.);
    let front = cad.side("front");
    for hole in 0..holes {
        let (x, y) = (10 + hole % 15 * 10, 10 + hole / 15 * 10);
        let made = cad.call(
            "create_hole",
            json!({"plane": front, "center_x": x, "center_y": y, "diameter": 4}),
        );
        assert_close(&made["measured_change"]["volume_change"], -HOLE);
    }
    (cad, front)
}

impl Session {
    /// Checks the running total, and then the whole solid as it is measured after a round trip.
    #[track_caller]
    fn really_has(&self, volume: f64, faces: u32) {
        self.has_volume(volume);
        assert_eq!(self.call("list_faces", json!({}))["count"], faces);
        self.call("export_step", json!({"file_path": "whole"}));
        self.call("open_model", json!({"file_path": "whole.step"}));
        self.has_volume(volume);
        self.call("close_model", json!({}));
    }
}

#[test]
fn many_holes_are_all_there_after_an_edit_an_undo_and_reopening() {
    let (cad, _) = plate(30);
    cad.set("D1@Boss-Extrude1", 20.);
    cad.really_has(2. * (PLATE - 30. * HOLE), 36);
    cad.undo();
    let wall = cad.face(json!({"feature": "Hole20"}));
    cad.call("suppress_feature", json!({"name": "Hole12"}));
    cad.call("save_as", json!({"file_path": "plate"}));
    cad.call("close_model", json!({}));
    cad.call("open_model", json!({"file_path": "plate.part.json"}));
    cad.really_has(PLATE - 29. * HOLE, 35);
    assert_eq!(cad.face(json!({"feature": "Hole20"})), wall);
}

#[test]
fn bosses_and_pockets_mix_with_holes() {
    let (cad, front) = plate(10);
    for x in [20., 40., 60.] {
        cad.boss(&front, [circle(x, 50., 3.)], x / 10.);
        cad.cut(&front, [rectangle(x, 70., x + 5., 80.)], 4.);
    }
    cad.spans([0., 0., 0.], [200., 100., 16.]);
    cad.really_has(PLATE - 10. * HOLE + disc(3.) * 12. - 3. * 200., 16 + 3 * 7);
}

#[test]
fn a_feature_that_meets_an_earlier_one_sees_it() {
    let (cad, front) = plate(10);
    let hole = |diameter: f64| json!({"plane": front, "center_x": 100, "center_y": 10, "diameter": diameter});
    cad.refuses("create_hole", hole(3.), "removes no material");
    let wider = cad.call("create_hole", hole(6.));
    assert_close(
        &wider["measured_change"]["volume_change"],
        HOLE - disc(3.) * 10.,
    );
    cad.really_has(PLATE - 9. * HOLE - disc(3.) * 10., 16);
}

#[test]
fn two_cuts_that_part_the_plate_only_together_leave_two_bodies() {
    let (cad, front) = plate(10);
    cad.cut(&front, [rectangle(170., 20., 172., 80.)], 10.);
    let ends = [
        rectangle(170., 0., 172., 20.),
        rectangle(170., 80., 172., 100.),
    ];
    let parted = cad.cut(&front, ends, 10.);
    assert_eq!(parted["measured_change"]["after"]["bodies"], 2);
    cad.has_volume(PLATE - 10. * HOLE - 2000.);
}

#[test]
fn the_edges_and_faces_of_late_features_can_be_built_on() {
    let (cad, front) = plate(10);
    cad.cut(&front, [rectangle(50., 50., 70., 70.)], 4.);
    let floor = cad.face(json!({"facing": "front", "feature": "Cut-Extrude1"}));
    cad.boss(&floor, [circle(60., 60., 2.)], 1.);
    let rim = cad.edges(json!({"feature": "Hole9", "side": "front"}));
    cad.call("add_chamfer", json!({"distance": 1, "edges": rim}));
    cad.set("D1@Boss-Extrude1", 20.);
    let bevel = frustum(disc(3.), disc(2.), 1.) - disc(2.);
    cad.really_has(
        2. * (PLATE - 10. * HOLE) - 1600. + disc(2.) - bevel,
        16 + 5 + 2 + 1,
    );
}
