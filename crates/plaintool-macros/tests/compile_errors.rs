//! Each file in `mistakes/` makes one mistake, and gets the one error beside it.
//!
//! After a change to a message, `TRYBUILD=overwrite cargo test -p plaintool-macros` rewrites them.

use std::fs;

use plaintool_standard::Rule;

/// These need the whole server, so they stop it when it starts.
const AT_START_UP: [&str; 4] = [
    "duplicate-tool",
    "dangling-reference",
    "instructions-length",
    "portable-schema",
];

#[test]
fn each_mistake_is_a_compile_error() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}

#[test]
fn every_rule_has_a_mistake_and_one_mistake_gives_one_error() {
    let mut all_errors = String::new();
    for path in fs::read_dir("tests/mistakes")
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let errors = fs::read_to_string(&path).unwrap();
            let expected = if path.ends_with("several_at_once.stderr") {
                3
            } else {
                1
            };
            assert_eq!(
                errors
                    .lines()
                    .filter(|line| line.starts_with("error"))
                    .count(),
                expected,
                "{}",
                path.display()
            );
            all_errors += &errors;
        }
    }
    for rule in Rule::ALL
        .iter()
        .map(|rule| rule.id())
        .filter(|rule| !AT_START_UP.contains(rule))
    {
        assert!(
            all_errors.contains(&format!("[{rule}]")),
            "no mistake breaks {rule}"
        );
    }
}
