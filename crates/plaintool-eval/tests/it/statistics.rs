//! The expected values are SciPy's: `binomtest(k, n)`, its `pvalue` and its Wilson interval.

use plaintool_eval::stats::{Rate, mcnemar};

#[test]
fn the_interval_is_wilsons() {
    for (right, total, expected) in [
        (8, 10, [0.4901624715, 0.9433178485]),
        (0, 5, [0.0, 0.4344824648]),
        (20, 20, [0.8388748419, 1.0]),
        (1, 1, [0.2065493144, 1.0]),
        (81, 263, [0.2552885199, 0.366209577]),
    ] {
        let interval = Rate { right, total }.interval().unwrap();
        for (actual, expected) in interval.into_iter().zip(expected) {
            assert!(
                (actual - expected).abs() < 1e-9,
                "{right}/{total}: {interval:?}"
            );
        }
    }
}

#[test]
fn no_cases_have_no_rate() {
    assert_eq!(Rate::default().fraction(), None);
    assert_eq!(Rate::default().interval(), None);
}

#[test]
fn the_paired_test_is_exact_for_few_cases_and_for_thousands() {
    for (won, lost, expected) in [
        (0, 0, 1.0),
        (6, 0, 0.03125),
        (5, 0, 0.0625),
        (8, 2, 0.109375),
        (3, 3, 1.0),
        (1, 12, 0.0034179688),
        (1100, 1000, 0.0307207079),
    ] {
        let actual = mcnemar(won, lost);
        assert!(
            (actual - expected).abs() < 1e-9,
            "{won} to {lost}: {actual}"
        );
    }
}
