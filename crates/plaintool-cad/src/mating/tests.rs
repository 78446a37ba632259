use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::*;
use crate::locus::{Form, Locus};
use crate::model::assembly::{Alignment, MateType};

const GROUND: Body = Body {
    place: DAffine3::IDENTITY,
    pin: Some(DAffine3::IDENTITY),
};

fn loose(place: DAffine3) -> Body {
    Body { place, pin: None }
}

fn at(x: f64, y: f64, z: f64) -> Body {
    loose(DAffine3::from_translation(dvec3(x, y, z)))
}

fn joint(bodies: [usize; 2], ends: [Locus; 2], kind: MateType, value: f64) -> Joint {
    let are_faces = ends.iter().all(|end| end.form == Form::Plane) && kind != MateType::Angle;
    let relation = Relation {
        kind,
        alignment: are_faces.then_some(Alignment::AntiAligned),
        value,
    };
    Joint::new(bodies, ends.each_ref(), relation).unwrap()
}

/// Holes along Z, at these places on each body.
fn pin(bodies: [usize; 2], places: [(f64, f64); 2]) -> Joint {
    let holes = places.map(|(x, y)| Locus::new(Form::Cylinder, dvec3(x, y, 0.0), DVec3::Z));
    joint(bodies, holes, MateType::Concentric, 0.0)
}

/// The second body's underside, on the first one at this height.
fn rests(bodies: [usize; 2], height: f64) -> Joint {
    let top = Locus::new(Form::Plane, DVec3::Z * height, DVec3::Z);
    let underside = Locus::new(Form::Plane, DVec3::ZERO, DVec3::NEG_Z);
    joint(bodies, [top, underside], MateType::Coincident, 0.0)
}

#[track_caller]
fn assert_at(place: DAffine3, expected: DAffine3) {
    assert!(
        place.abs_diff_eq(expected, 1e-9),
        "{place} is not {expected}"
    );
}

#[test]
fn a_body_moves_only_as_its_mates_need() {
    let solved = solve(
        &[GROUND, at(50.0, 60.0, 70.0)],
        &[pin([0, 1], [(5.0, 6.0), (0.0, 0.0)])],
    )
    .unwrap();
    assert_at(solved.places[1], at(5.0, 6.0, 70.0).place);
    assert_eq!(solved.freedom, [0, 2]);
}

#[test]
fn a_plate_finds_two_holes_and_a_face_from_any_start() {
    let joints = [
        pin([0, 1], [(10.0, 0.0), (0.0, 0.0)]),
        pin([0, 1], [(10.0, 40.0), (40.0, 0.0)]),
        rests([0, 1], 8.0),
    ];
    let expected = DAffine3::from_rotation_translation(
        DQuat::from_rotation_z(FRAC_PI_2),
        dvec3(10.0, 0.0, 8.0),
    );
    // Quarter turns, where slopes vanish, and then turns spread over the sphere.
    let square = (0..64)
        .map(|n| dvec3(f64::from(n % 4), f64::from(n / 4 % 4), f64::from(n / 16)) * FRAC_PI_2);
    let spread = (1..100).map(|n| dvec3(1.3, 2.9, 0.47) * f64::from(n));
    for turn in square.chain(spread) {
        let rotation = DQuat::from_euler(glam::EulerRot::XYZ, turn.x, turn.y, turn.z);
        let start = loose(DAffine3::from_rotation_translation(rotation, turn * 17.0));
        let solved = solve(&[GROUND, start], &joints).unwrap_or_else(|_| panic!("from {turn}"));
        assert_at(solved.places[1], expected);
        assert_eq!(solved.freedom[1], 0);
    }
}

#[test]
fn holes_a_hundredth_out_of_pitch_conflict() {
    let joints = [
        pin([0, 1], [(0.0, 0.0); 2]),
        pin([0, 1], [(40.0, 0.0), (40.01, 0.0)]),
    ];
    assert_eq!(
        solve(&[GROUND, at(0.0, 0.0, 0.0)], &joints).unwrap_err(),
        Conflict(vec![0, 1])
    );
}

#[test]
fn a_four_bar_linkage_closes_and_carries_what_rides_on_it() {
    let mut joints = vec![
        pin([0, 1], [(0.0, 0.0); 2]),
        pin([1, 2], [(30.0, 0.0), (0.0, 0.0)]),
        pin([1, 3], [(15.0, 0.0), (0.0, 0.0)]),
        pin([2, 4], [(80.0, 0.0), (60.0, 0.0)]),
        pin([0, 4], [(70.0, 0.0), (0.0, 0.0)]),
    ];
    joints.extend((1..5).map(|link| rests([0, link], 0.0)));
    let bodies = [
        GROUND,
        at(0.0, 0.0, 0.0),
        at(0.0, 0.0, 0.0),
        at(0.0, 0.0, 0.0),
        at(0.0, 0.0, 0.0),
    ];
    let places = solve(&bodies, &joints).unwrap().places;
    let point = |body: usize, x: f64| places[body].transform_point3(DVec3::X * x);
    for (a, b) in [
        (point(1, 30.0), point(2, 0.0)),
        (point(2, 80.0), point(4, 60.0)),
        (point(1, 15.0), point(3, 0.0)),
    ] {
        assert!(a.distance(b) < 1e-9, "{a} {b}");
    }
    assert!(point(4, 0.0).distance(DVec3::X * 70.0) < 1e-9);
}

#[test]
fn a_distance_or_an_angle_opens_from_nothing() {
    let axes = [(); 2].map(|()| Locus::new(Form::Line, DVec3::ZERO, DVec3::Z));
    let apart = solve(
        &[GROUND, at(0.0, 0.0, 0.0)],
        &[joint([0, 1], axes, MateType::Distance, 25.0)],
    )
    .unwrap();
    assert!((apart.places[1].translation.truncate().length() - 25.0).abs() < 1e-9);

    let planes = [(); 2].map(|()| Locus::new(Form::Plane, DVec3::ZERO, DVec3::Z));
    let tilted = solve(
        &[GROUND, at(0.0, 0.0, 0.0)],
        &[joint([0, 1], planes, MateType::Angle, 60.0)],
    )
    .unwrap();
    assert!((tilted.places[1].matrix3.z_axis.z - 0.5).abs() < 1e-9);
}

#[test]
fn hundreds_of_bolts_follow_their_cover() {
    let mut bodies = vec![GROUND, at(0.0, 0.0, 5.0)];
    let mut joints = vec![rests([0, 1], 9.0)];
    for x in (0..300).map(f64::from) {
        joints.extend([
            pin([1, bodies.len()], [(x, 0.0), (0.0, 0.0)]),
            rests([1, bodies.len()], 2.0),
        ]);
        bodies.push(at(x, 0.0, 7.0));
    }
    let solved = solve(&bodies, &joints).unwrap();
    assert_at(solved.places[301], at(299.0, 0.0, 11.0).place);
    assert_eq!(solved.freedom[..3], [0, 3, 1]);

    joints.push(rests([0, 301], 50.0));
    assert_eq!(
        solve(&bodies, &joints).unwrap_err(),
        Conflict(vec![599, 600, 601])
    );
}
