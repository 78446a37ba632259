use plaintool_standard::*;

const GOOD: &str = "Open a new support ticket in the tracker. Use it only when the user asks to open one, \
    never to look one up or to add a note to one. Changes: adds a ticket. Returns: its `id`.";

fn ticket_tool() -> Draft {
    Draft {
        name: "create_ticket".into(),
        description: GOOD.into(),
        effect: Some(Effect::Adds),
        level: Some(Level::Stable),
        result_names: Vocabulary {
            names: ["id".to_owned()].into(),
            complete: true,
        },
        ..Draft::default()
    }
}

fn broken_rules(tool: Draft) -> Vec<&'static str> {
    let faults = check_tool(&tool)
        .into_iter()
        .chain(check_server(&[tool], None));
    faults.map(|fault| fault.rule.id()).collect()
}

fn field(name: &str, description: &str, fields: Vec<Field>) -> Field {
    Field {
        name: name.into(),
        description: description.into(),
        required: true,
        fields,
    }
}

#[test]
fn a_good_tool_breaks_no_rule() {
    assert_eq!(broken_rules(ticket_tool()), [""; 0]);
}

#[test]
fn one_mistake_in_the_text_breaks_one_rule() {
    let summary = "Open a new support ticket in the tracker. ";
    for (from, to, rule) in [
        (GOOD, " ", "missing-description"),
        (summary, "", "what-it-does"),
        (summary, "Handles create ticket. ", "restated-name"),
        ("Use it only", "Only", "when-to-use"),
        ("Changes: adds a ticket.", "", "effect-statement"),
        ("Changes: adds a ticket.", "Read-only.", "effect-statement"),
        ("Returns: its `id`.", "", "returns-statement"),
        ("Returns:", "Needs: a tracker. Returns:", "part-order"),
        ("its `id`", &"word ".repeat(300), "description-length"),
        ("Changes:", "\n\n## Effects\n\nChanges:", "no-headings"),
        ("Open a", "Beta: open a", "level-in-text"),
        ("tracker.", "tracker (experimental).", "level-in-text"),
        (
            "Use it only",
            "Not available yet. Use it only",
            "planned-wording",
        ),
        ("`id`", "`ticket_id`", "returns-fields"),
        (
            "Changes:",
            "Else use [`find`]. Changes:",
            "dangling-reference",
        ),
        (
            "Changes:",
            "Else use `find_ticket`. Changes:",
            "dangling-reference",
        ),
    ] {
        let tool = Draft {
            description: GOOD.replace(from, to),
            ..ticket_tool()
        };
        assert_eq!(broken_rules(tool), [rule], "{from} -> {to}");
    }
}

#[test]
fn one_mistake_in_a_parameter_breaks_one_rule() {
    for (parameter, rule) in [
        (
            field("filter[tag]", "Tag to keep.", vec![]),
            "parameter-name",
        ),
        (
            field("cut", "What to cut.", vec![field("depth", "", vec![])]),
            "undescribed-parameter",
        ),
        (
            field("input_data", "The input data value.", vec![]),
            "filler-text",
        ),
        (field("city", "TODO: describe", vec![]), "filler-text"),
    ] {
        assert_eq!(
            broken_rules(Draft {
                parameters: vec![parameter],
                ..ticket_tool()
            }),
            [rule]
        );
    }
}

#[test]
fn the_length_counts_the_prefix_of_the_level() {
    let description = format!("{GOOD} {}", "x".repeat(1199 - GOOD.len()));
    assert_eq!(
        broken_rules(Draft {
            description: description.clone(),
            ..ticket_tool()
        }),
        [""; 0]
    );
    let level = Some(Level::Beta("It is slow.".into()));
    assert_eq!(
        broken_rules(Draft {
            description,
            level,
            ..ticket_tool()
        }),
        ["description-length"]
    );
}

#[test]
fn a_tool_made_unavailable_has_the_planned_wording() {
    let level = Some(Level::Planned("No adapter runs it.".into()));
    assert_eq!(
        broken_rules(Draft {
            level: level.clone(),
            ..ticket_tool()
        }),
        ["planned-wording"]
    );
    let description = as_unavailable(GOOD, "no adapter runs it");
    assert_eq!(
        broken_rules(Draft {
            description,
            level,
            ..ticket_tool()
        }),
        [""; 0]
    );
}

#[test]
fn a_server_is_checked_as_a_whole() {
    let faults = check_server(&[ticket_tool(), ticket_tool()], Some(&"x".repeat(2049)));
    let rules: Vec<_> = faults.iter().map(|fault| fault.rule.id()).collect();
    assert_eq!(rules, ["duplicate-tool", "instructions-length"]);
}
