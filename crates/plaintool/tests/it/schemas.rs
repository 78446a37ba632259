use std::collections::HashMap;

use plaintool::{Effect, ErrorType, Param, prelude::*};

use crate::support::*;

#[data]
#[serde(rename_all = "lowercase")]
pub enum Color {
    /// Like blood.
    Red,
    Blue,
}

#[data]
#[serde(rename_all = "camelCase")]
pub struct Address {
    /// Street and number.
    street_line: String,
    /// Storey, counted from the ground.
    #[arg(default = 2, range = 0..=99)]
    floor: u32,
}

#[data]
pub struct Node {
    /// What it is called.
    label: String,
    /// The nodes below it.
    #[arg(default)]
    children: Vec<Node>,
}

#[data]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Lookup {
    Id {
        /// Number of the record.
        id: u32,
    },
    Name {
        /// Whole name of the record.
        name: String,
    },
    Place(Address),
}

#[data]
pub struct Everything {
    /// How many there are.
    count: u32,
    /// Bytes in all.
    total: usize,
    /// A remark.
    note: Option<String>,
    /// Paint to use.
    color: Option<Color>,
    /// Where to send it.
    shipping: Option<Address>,
    /// Anything at all.
    extra: Value,
    /// Any number of anything.
    parts: Vec<Value>,
    /// Width and name.
    pair: (f32, String),
    /// Stock by shelf number.
    stock: HashMap<u8, i64>,
    /// A tree.
    tree: Node,
    /// How to find it.
    lookup: Lookup,
}

fn input_of(param: Param) -> Value {
    client([echo([param])]).tools()[0]["inputSchema"].take()
}

fn assert_portable(schema: &Value, is_input: bool) {
    let keywords = schema
        .as_object()
        .unwrap_or_else(|| panic!("{schema} is not an object"));
    for (keyword, value) in keywords {
        assert!(
            !keyword.starts_with(['$', 'x'])
                && ![
                    "format",
                    "oneOf",
                    "allOf",
                    "prefixItems",
                    "nullable",
                    "const"
                ]
                .contains(&keyword.as_str()),
            "{schema}"
        );
        match keyword.as_str() {
            "properties" => value
                .as_object()
                .unwrap()
                .values()
                .for_each(|inner| assert_portable(inner, is_input)),
            "anyOf" => value
                .as_array()
                .unwrap()
                .iter()
                .for_each(|inner| assert_portable(inner, is_input)),
            "items" => assert_portable(value, is_input),
            "additionalProperties" if *value != false => assert_portable(value, is_input),
            "type" if is_input => assert!(value.is_string() && value != "null", "{schema}"),
            "default" => assert!(!value.is_null()),
            _ => {}
        }
    }
    assert!(schema["type"] != "array" || keywords.contains_key("items"));
    assert!(
        !is_input
            || !keywords.contains_key("properties")
            || schema["additionalProperties"] == false,
        "{schema}"
    );
}

#[test]
fn schemas_use_only_what_every_client_takes() {
    let tool = builder("echo", Effect::Reads)
        .param(param::<Everything>("all"))
        .output::<Everything>()
        .run_blocking(|call| call.arg::<Everything>("all"));
    let client = client([tool]);
    let listed = &client.tools()[0];
    for (key, is_input) in [("inputSchema", true), ("outputSchema", false)] {
        assert_portable(&listed[key], is_input);
        jsonschema::draft202012::meta::validate(&listed[key]).unwrap();
        jsonschema::draft7::meta::validate(&listed[key]).unwrap();
    }
    assert_eq!(listed["outputSchema"]["properties"]["total"]["minimum"], 0);

    let arguments = json!({"all": {
        "count": 1, "total": 2, "extra": [null], "parts": [1, "a"], "pair": [0.5, "w"], "stock": {"3": -4},
        "tree": {"label": "a", "children": [{"label": "b"}]}, "lookup": {"by": "place", "streetLine": "1 High St"},
    }});
    jsonschema::validate(&listed["inputSchema"], &arguments).unwrap();
    let result = client.call("echo", arguments).unwrap();
    assert_eq!(
        (&result["note"], &result["lookup"]["floor"]),
        (&Value::Null, &json!(2))
    );
    jsonschema::validate(&listed["outputSchema"], &result).unwrap();
}

#[test]
fn an_option_is_its_plain_type_and_not_required() {
    let expected = json!({"type": "object", "properties": {"note": {"type": "string", "description": "Something to test with."}}, "additionalProperties": false});
    assert_eq!(input_of(param::<Option<String>>("note")), expected);
}

#[test]
fn an_enum_is_inlined_with_the_parameter_s_description_and_its_values_meanings() {
    let expected = json!({"type": "string", "enum": ["red", "blue"], "description": "Something to test with. \"red\": Like blood."});
    assert_eq!(
        input_of(param::<Option<Color>>("color"))["properties"]["color"],
        expected
    );
}

#[test]
fn fields_keep_their_order_their_renames_and_their_bounds() {
    let address = input_of(param::<Address>("to"))["properties"]["to"].take();
    assert_eq!(
        address["properties"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["streetLine", "floor"]
    );
    let floor = json!({"type": "integer", "minimum": 0, "maximum": 99, "default": 2, "description": "Storey, counted from the ground. From 0 to 99. Default: 2."});
    assert_eq!(address["properties"]["floor"], floor);
}

#[test]
fn bounds_and_defaults_are_not_repeated_where_the_description_has_them() {
    let described = |text: &str| {
        let days = Param::new(
            "days",
            text,
            json!({"type": "integer", "minimum": 1, "maximum": 7}),
        )
        .default(1);
        input_of(days)["properties"]["days"]["description"].take()
    };
    assert_eq!(
        described("Days ahead (1-7), by default 1."),
        "Days ahead (1-7), by default 1."
    );
    assert_eq!(
        described("Days ahead, not 17 or 1.7"),
        "Days ahead, not 17 or 1.7. From 1 to 7. Default: 1."
    );
}

#[test]
fn a_recursive_type_is_checked_at_every_depth() {
    let deep = json!({"tree": {"label": "a", "children": [{"label": "b", "children": [{"label": "c", "kids": []}]}]}});
    let message = failure(
        client([echo([param::<Node>("tree")])]).call("echo", deep),
        ErrorType::InvalidInput,
    );
    assert_mentions(
        &message,
        &["`tree.children[0].children[0].kids` is not a known name"],
    );
}

#[test]
fn a_recursive_type_that_is_spread_is_checked_as_itself() {
    let client = client([echo([param::<Node>("tree").flatten(), param::<u8>("size")])]);
    let call = |child| {
        client.call(
            "echo",
            json!({"label": "a", "size": 1, "children": [child]}),
        )
    };
    assert!(call(json!({"label": "b", "children": [{"label": "c"}]})).is_ok());
    assert_mentions(
        &failure(
            call(json!({"label": "b", "size": 1})),
            ErrorType::InvalidInput,
        ),
        &["`children[0].size` is not a known name"],
    );
}

#[test]
fn a_tag_belongs_only_where_a_recursive_struct_is_a_variant() {
    #[data]
    struct Group {
        /// What must all hold.
        all: Vec<Filter>,
        /// What must not hold.
        unless: Option<Box<Group>>,
    }

    #[data]
    #[serde(tag = "op", rename_all = "lowercase")]
    enum Filter {
        And(Group),
        Over {
            /// The least that passes.
            #[arg(range = 1..=9)]
            size: u8,
        },
    }

    let filter = |size| {
        let inner = json!({"op": "and", "all": [{"op": "over", "size": size}]});
        json!({"op": "and", "all": [], "unless": {"all": [], "unless": {"all": [inner]}}})
    };
    let client = client([echo([param::<Filter>("one"), param::<Group>("group")])]);
    let call = |size| json!({"one": filter(size), "group": {"all": [filter(size)]}});
    assert_eq!(client.call("echo", call(9)).unwrap(), call(9));
    let spread = crate::support::client([echo([param::<Group>("group").flatten()])]);
    assert_mentions(
        &failure(
            spread.call("echo", json!({"all": [], "unless": {"all": [filter(10)]}})),
            ErrorType::InvalidInput,
        ),
        &["`unless.all[0].unless.unless.all[0].all[0].size` must be"],
    );
    assert_mentions(
        &failure(client.call("echo", call(10)), ErrorType::InvalidInput),
        &[
            "`one.unless.unless.all[0].all[0].size` must be",
            "`group.all[0].unless.unless.all[0].all[0].size` must be",
        ],
    );
}

#[test]
fn a_union_at_the_root_is_refused_with_the_way_out() {
    let faults = echo([param::<Lookup>("lookup").flatten()]).faults();
    assert_mentions(
        &faults[0].to_string(),
        &["[portable-schema]", "nested field", "one tool for each"],
    );
}

#[test]
fn a_schema_that_cannot_be_enforced_is_a_fault() {
    let mut exploding = json!({"$ref": "#/$defs/d0", "$defs": {"d40": {"type": "string"}}});
    for level in 0..40 {
        let next =
            json!({"$ref": format!("#/$defs/d{}", level + 1), "description": "One level down."});
        exploding["$defs"][format!("d{level}")] =
            json!({"type": "object", "properties": {"a": next, "b": next}});
    }
    for schema in [
        json!({"not": {}}),
        json!({"type": "text"}),
        json!({"type": "string", "pattern": "("}),
        json!({"$ref": "http://example.com/s"}),
        exploding,
    ] {
        assert_eq!(
            broken_rules([echo([Param::new("x", "Something to test with.", schema)])]),
            ["portable-schema"]
        );
    }
    assert_eq!(
        broken_rules([echo([param::<u8>("x").default(300)])]),
        ["portable-schema"]
    );
    assert_eq!(
        broken_rules([echo([
            param::<bool>("x").bounds(plaintool::Bounds::default().minimum(1))
        ])]),
        ["portable-schema"]
    );
}
