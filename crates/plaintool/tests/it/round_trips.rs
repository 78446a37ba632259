//! Whatever serde writes for a type passes as an argument of that type, and as a result.

use std::collections::{BTreeMap, BTreeSet};

use plaintool::{Effect, prelude::*};
use proptest::{collection::*, option, prelude::*};

use crate::support::*;

#[data]
#[derive(Debug, Clone, PartialEq)]
enum Outer {
    Bare,
    /// One shape.
    Numbers(i8, u64, f64),
    /// One shape.
    Texts(char, BTreeSet<String>),
    /// One shape.
    Pair([Box<Outer>; 2]),
    /// One shape.
    ByNumber(BTreeMap<u8, Outer>),
    /// One shape.
    Tagged(Box<Tagged>),
    /// One shape.
    Adjacent(Box<Adjacent>),
    /// One shape.
    Untagged(Untagged),
    /// One shape.
    Record(Box<Record>),
    /// One shape.
    Spread(Box<Spread>),
}

#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(tag = "kind")]
enum Tagged {
    Bare,
    /// One shape.
    Record(Record),
    /// One shape.
    Adjacent(Adjacent),
    Fields {
        /// More of the same.
        next: Box<Tagged>,
    },
}

#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(tag = "is", content = "with")]
enum Adjacent {
    Bare,
    /// One shape.
    One(Outer),
    /// One shape.
    Two(Outer, bool),
}

#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(untagged)]
enum Untagged {
    /// One shape.
    Number(u8),
    /// One shape.
    Text(String),
    /// One shape.
    List(Wrapped),
}

#[data]
#[derive(Debug, Clone, PartialEq)]
struct Wrapped(Vec<Untagged>);

#[data]
#[derive(Debug, Clone, PartialEq)]
struct Record {
    /// Anything.
    first: Outer,
    /// More of the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    rest: Option<Box<Record>>,
}

#[data]
#[derive(Debug, Clone, PartialEq)]
struct Spread {
    /// Its own field.
    own: bool,
    #[serde(flatten)]
    tagged: Tagged,
}

fn untagged() -> impl Strategy<Value = Untagged> {
    prop_oneof![
        any::<u8>().prop_map(Untagged::Number),
        "[0-9a]{0,2}".prop_map(Untagged::Text),
    ]
    .prop_recursive(3, 6, 2, |inner| {
        vec(inner, 0..3).prop_map(|items| Untagged::List(Wrapped(items)))
    })
}

fn outer() -> impl Strategy<Value = Outer> {
    let leaf = prop_oneof![
        Just(Outer::Bare),
        (any::<(i8, u64)>(), -1e9..1e9).prop_map(|((a, b), c)| Outer::Numbers(a, b, c)),
        (any::<char>(), btree_set(".?", 0..3)).prop_map(|(one, all)| Outer::Texts(one, all)),
        untagged().prop_map(Outer::Untagged),
    ];
    leaf.prop_recursive(4, 24, 2, |inner| {
        let record =
            (inner.clone(), option::of(inner.clone())).prop_map(|(first, second)| Record {
                first,
                rest: second.map(|first| Record { first, rest: None }.into()),
            });
        let adjacent = prop_oneof![
            Just(Adjacent::Bare),
            inner.clone().prop_map(Adjacent::One),
            inner.clone().prop_map(|one| Adjacent::Two(one, true)),
        ];
        let tagged = prop_oneof![
            Just(Tagged::Bare),
            record.clone().prop_map(Tagged::Record),
            adjacent.clone().prop_map(Tagged::Adjacent),
        ]
        .prop_recursive(2, 2, 1, |next| {
            next.prop_map(|next| Tagged::Fields { next: next.into() })
        });
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| Outer::Pair([a.into(), b.into()])),
            btree_map(any::<u8>(), inner, 0..3).prop_map(Outer::ByNumber),
            adjacent.prop_map(|one| Outer::Adjacent(one.into())),
            record.prop_map(|one| Outer::Record(one.into())),
            tagged.clone().prop_map(|one| Outer::Tagged(one.into())),
            tagged.prop_map(|tagged| Outer::Spread(Spread { own: true, tagged }.into())),
        ]
    })
}

#[test]
fn every_shape_that_serde_writes_is_taken_unchanged() {
    let tool = builder("echo", Effect::Reads)
        .param(param::<Outer>("value"))
        .output::<Outer>()
        .run_blocking(|call| call.arg::<Outer>("value"));
    let client = client([tool]);
    let listed = client.tools()[0].take();
    let [input, output] =
        ["inputSchema", "outputSchema"].map(|key| jsonschema::validator_for(&listed[key]).unwrap());

    proptest!(seeded(300), |(value in outer())| {
        // serde cannot read all that it writes, such as numbers for keys under a tag.
        prop_assume!(serde_json::from_value::<Outer>(json!(value)).is_ok());
        let arguments = json!({"value": value});
        input.validate(&arguments).unwrap();
        let result = client.call("echo", arguments).unwrap();
        output.validate(&result).unwrap();
        assert_eq!(result, json!({"result": value}));
    });
}
