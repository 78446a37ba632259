use plaintool_standard::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn sections_stay_out_of_the_description() {
    let doc = DocComment::parse(
        " Cut a part.\n\n Read-only. Returns:\n its `id`.\n\n Args:\n     depth (f64): How deep,\n         unit: mm.\n     name: Its name.\n\n Returns:\n     Cut: the cut.\n\n # Examples\n ```\n # Hidden\n ```",
    );
    assert_eq!(
        as_sent(&doc.description),
        "Cut a part. Read-only. Returns: its `id`."
    );
    let arguments: Vec<_> = doc
        .arguments
        .iter()
        .map(|a| (a.name.as_str(), a.text.as_str(), a.line))
        .collect();
    assert_eq!(
        arguments,
        [
            ("depth", "How deep, unit: mm.", 6),
            ("name", "Its name.", 8)
        ]
    );
}

#[test]
fn rustdoc_argument_lists_are_read() {
    let doc = DocComment::parse(
        "Cut.\r\n\r\n# Arguments\r\n\r\n* `depth` - How deep,\r\n  in mm.\r\n- `name`: Its name.\r\n\r\n# Errors\r\nNever.",
    );
    assert_eq!(doc.description, "Cut.");
    let arguments: Vec<_> = doc
        .arguments
        .iter()
        .map(|a| (a.name.as_str(), a.text.as_str()))
        .collect();
    assert_eq!(
        arguments,
        [("depth", "How deep, in mm."), ("name", "Its name.")]
    );
}

#[test]
fn references_lose_their_brackets() {
    assert_eq!(
        as_sent("Use [`a_b`] or\n [`c`](crate::c), not `d`."),
        "Use `a_b` or `c`, not `d`."
    );
}

#[test]
fn parts_are_found_however_lines_wrap() {
    let text = "Cut, e.g. Use of a saw. Use\nit to cut. Needs: a part.\nChanges: adds\na cut. Returns: `id`. Use it later.";
    let parsed = Description::parse(text);
    assert_eq!(&text[parsed.first_sentence()], "Cut, e.g. Use of a saw.");
    assert_eq!(parsed.part(Part::Changes), Some("Changes: adds\na cut."));
    assert_eq!(
        parsed.part(Part::Returns),
        Some("Returns: `id`. Use it later.")
    );
}

#[test]
fn a_sent_description_splits_back_into_level_and_text() {
    let level = Level::Beta("It skips files, e.g. large ones.".into());
    let sent = level.prefix() + "Find a file.";
    assert_eq!(
        Level::split_description("beta", &sent),
        Some((level, "Find a file."))
    );
    assert_eq!(
        Level::Deprecated("find".into()).prefix(),
        "Deprecated: use `find`. "
    );
}

#[test]
fn hints_follow_the_effect() {
    let table = Effect::ALL.map(|effect| {
        let hints = effect.hints();
        assert_eq!(Effect::from_hints(hints), Some(effect));
        (hints.read_only, hints.destructive, hints.idempotent)
    });
    let (y, n) = (true, false);
    assert_eq!(
        table,
        [(y, n, y), (n, n, n), (n, n, y), (n, y, y), (n, y, n)]
    );
}

#[test]
fn near_names_are_suggested_and_far_ones_are_not() {
    let names = ["status", "due_in_days", "customer_id"];
    assert_eq!(nearest("staus", names), Some("status"));
    assert_eq!(nearest("dueInDays", names), Some("due_in_days"));
    assert_eq!(nearest("customer", names), Some("customer_id"));
    assert_eq!(nearest("colour", names), None);
}

const PIECES: &[&str] = &[
    "Use it",
    "Returns:",
    "Changes:",
    "Read-only.",
    "Not available",
    "Args:",
    "# ",
    "[`",
    "`]",
    "`",
    "(",
    ")",
    "é",
    "。",
    ".",
    "a_b",
    " ",
    " ",
    "\n",
];

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_fault_points_inside_the_text(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..30),
        level in prop::sample::select(&Level::NAMES[..]),
    ) {
        let text = pieces.concat();
        let description = DocComment::parse(&text).description;
        let tool = Draft { description, level: Level::new(level, text.clone()), ..Draft::default() };
        for fault in check_tool(&tool).into_iter().chain(check_server(std::slice::from_ref(&tool), None)) {
            if let Place::Description(range) = fault.place {
                prop_assert!(tool.description.get(range).is_some());
            }
        }
    }
}
