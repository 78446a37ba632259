//! Patterns and mirrors.

use crate::features::with;
use crate::support::*;

/// The x and y of every bore, in order.
fn bores(cad: &Session) -> Vec<[i64; 2]> {
    let faces = cad.call("list_faces", json!({"kind": "cylinder"}));
    let place =
        |face: &Value| [0, 1].map(|axis| face["center"][axis].as_f64().unwrap().round() as i64);
    let mut places: Vec<_> = faces["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(place)
        .collect();
    places.sort_unstable();
    places
}

#[test]
fn a_linear_pattern_makes_a_row_or_a_grid() {
    let cad = Session::block();
    cad.drill(20., 15., 2.);
    let edge = &cad.edges(json!({"parallel_to": "Y"}))[0];
    for (options, expected) in [
        (
            json!({"direction": "X", "count": 3, "spacing": -6}),
            vec![[8, 15], [14, 15], [20, 15]],
        ),
        (
            json!({"direction": edge, "count": 2, "spacing": 5, "second_direction": "X", "second_count": 2, "second_spacing": 9}),
            vec![[20, 15], [20, 20], [29, 15], [29, 20]],
        ),
    ] {
        cad.call(
            "pattern_linear",
            with(json!({"features": ["Hole1"]}), &options),
        );
        assert_eq!(bores(&cad), expected);
        cad.undo();
    }
}

#[test]
fn a_circular_pattern_spreads_over_its_angle_or_steps_by_it() {
    let cad = Session::block();
    cad.drill(30., 15., 2.);
    cad.call(
        "create_axis",
        json!({"reference": cad.plane("Right", 20.), "second_plane": cad.plane("Top", 15.)}),
    );
    for (options, expected) in [
        (json!({"count": 2}), vec![[10, 15], [30, 15]]),
        (
            json!({"count": 3, "angle": 180}),
            vec![[10, 15], [20, 25], [30, 15]],
        ),
        (
            json!({"count": 3, "angle": -90, "equal_spacing": false}),
            vec![[10, 15], [20, 5], [30, 15]],
        ),
    ] {
        cad.call(
            "pattern_circular",
            with(json!({"features": ["Hole1"], "axis": "Axis1"}), &options),
        );
        assert_eq!(bores(&cad), expected);
        cad.undo();
    }
}

#[test]
fn a_mirror_of_a_pattern_follows_the_original() {
    let cad = Session::block();
    cad.drill(5., 5., 2.);
    cad.call(
        "pattern_linear",
        json!({"features": ["Hole1"], "direction": "Y", "count": 2, "spacing": 9}),
    );
    cad.call(
        "mirror_feature",
        json!({"features": ["LPattern1"], "mirror_plane": cad.plane("Right", 20.)}),
    );
    cad.set("D3@Hole1", 7.);
    assert_eq!(bores(&cad), [[7, 5], [7, 14], [33, 5], [33, 14]]);
    cad.has_volume(12000. - 40. * disc(1.));
}

#[test]
fn a_boss_and_its_hole_are_repeated_in_order() {
    let cad = Session::block();
    cad.boss(&cad.side("front"), [circle(8., 8., 4.)], 5.);
    cad.drill(8., 8., 2.);
    cad.call("pattern_linear", json!({"features": ["Hole1", "Boss-Extrude2"], "direction": "X", "count": 3, "spacing": 11}));
    cad.has_volume(12000. + 3. * (disc(4.) * 5. - disc(1.) * 15.));
}

#[test]
fn with_no_features_the_whole_part_is_repeated() {
    let cad = Session::block();
    cad.call(
        "add_fillet",
        json!({"radius": 3, "edges": cad.edges(json!({"parallel_to": "Z", "side": "right"}))}),
    );
    let half = 12000. - 20. * corner_area(3.);
    let mirror = cad.call("mirror_feature", json!({"mirror_plane": cad.side("left")}));
    assert_eq!(mirror["measured_change"]["after"]["bodies"], 1);
    cad.call(
        "pattern_linear",
        json!({"direction": "Z", "count": 2, "spacing": 15}),
    );
    cad.call("pattern_circular", json!({"axis": "X", "count": 2}));
    cad.has_volume(8. * half);
    cad.spans([-40., -30., -25.], [40., 30., 25.]);
}

#[test]
fn an_instance_that_misses_the_part_is_refused() {
    let cad = Session::block();
    cad.drill(20., 15., 2.);
    let row = json!({"features": ["Hole1"], "direction": "X", "count": 4, "spacing": 8});
    cad.refuses("pattern_linear", row.clone(), "Instance 4 leaves no mark");
    cad.refuses(
        "pattern_linear",
        with(row.clone(), &json!({"features": ["Sketch1"]})),
        "cannot be repeated",
    );
    cad.refuses(
        "pattern_linear",
        with(row, &json!({"second_count": 2})),
        "A grid needs all of",
    );
    let through_the_hole = cad.plane("Right", 20.);
    cad.refuses(
        "mirror_feature",
        json!({"features": ["Hole1"], "mirror_plane": through_the_hole}),
        "removes no material",
    );
}
