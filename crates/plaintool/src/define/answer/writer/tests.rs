//! Holds the writer to serde_json's output, for every shape that serde has.

use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
enum Shape {
    Unit,
    Marker(Marker),
    Numbers(Numbers),
    Fractions(f32, f64),
    Texts(bool, char, String),
    Bytes(#[serde(serialize_with = "bytes")] Vec<u8>),
    Raw(Box<RawValue>),
    Maybe(Option<Box<Shape>>),
    List(Vec<Shape>),
    Map(Entries),
    Fields(Box<Fields>),
    Wrapped(Box<Wrapped>),
    Pair(Box<Pair>),
    Variant(Box<Variant>),
}

type Numbers = (i8, i16, i32, i64, i128, u8, u16, u32, u64, u128);

#[derive(Debug, Clone, Serialize)]
struct Marker;

#[derive(Debug, Clone, Serialize)]
struct Wrapped(Shape);

#[derive(Debug, Clone, Serialize)]
struct Pair(Shape, Shape);

#[derive(Debug, Clone, Serialize)]
struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<Shape>,
    #[serde(rename = "a \"quoted\"\\\n\u{1}é")]
    odd: Shape,
}

#[derive(Debug, Clone, Serialize)]
enum Variant {
    #[serde(rename = "\"bare\"")]
    Bare,
    One(Shape),
    Two(Shape, Shape),
    Named {
        inner: Shape,
    },
    Empty {},
    Flattened {
        #[serde(flatten)]
        rest: BTreeMap<String, Shape>,
    },
    Foreign(Foreign),
}

/// Has the kind of name that serde_json's own stand-ins have.
#[derive(Debug, Clone, Serialize)]
#[serde(rename = "$other::private")]
struct Foreign {
    inner: Shape,
}

#[derive(Debug, Clone)]
struct Entries(Vec<(Key, Shape)>);

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
enum Key {
    Text(String),
    Whole(i64),
    Fraction(f64),
    Flag(bool),
    Variant(Box<Variant>),
    Refused(Option<[u8; 1]>),
}

impl Serialize for Entries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

fn bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

const TEXT: &str = r#"[a-z"\\\n\x00-\x02é😀]{0,12}"#;

fn key() -> impl Strategy<Value = Key> {
    prop_oneof![
        9 => TEXT.prop_map(Key::Text),
        4 => any::<i64>().prop_map(Key::Whole),
        2 => (-1e9..1e9).prop_map(Key::Fraction),
        2 => any::<bool>().prop_map(Key::Flag),
        2 => Just(Key::Variant(Variant::Bare.into())),
        1 => any::<Option<[u8; 1]>>().prop_map(Key::Refused),
    ]
}

fn shape() -> impl Strategy<Value = Shape> {
    use prop::{collection::*, num::*, option};

    let raw = RawValue::from_string(r#"{"a": [1.50, "\u00e9"]}"#.into()).unwrap();
    let leaf = prop_oneof![
        Just(Shape::Unit),
        Just(Shape::Marker(Marker)),
        Just(Shape::Raw(raw)),
        any::<Numbers>().prop_map(Shape::Numbers),
        (f32::NORMAL, f64::NORMAL | f64::ZERO).prop_map(|(a, b)| Shape::Fractions(a, b)),
        (any::<(bool, char)>(), TEXT).prop_map(|((flag, one), text)| Shape::Texts(flag, one, text)),
        vec(any::<u8>(), 0..4).prop_map(Shape::Bytes),
    ];
    leaf.prop_recursive(4, 32, 3, |inner| {
        let pair = || (inner.clone(), inner.clone());
        let variant = prop_oneof![
            Just(Variant::Bare),
            Just(Variant::Empty {}),
            inner.clone().prop_map(Variant::One),
            pair().prop_map(|(a, b)| Variant::Two(a, b)),
            inner.clone().prop_map(|inner| Variant::Named { inner }),
            btree_map(TEXT, inner.clone(), 0..3).prop_map(|rest| Variant::Flattened { rest }),
            inner
                .clone()
                .prop_map(|inner| Variant::Foreign(Foreign { inner })),
        ];
        prop_oneof![
            option::of(inner.clone().prop_map(Box::new)).prop_map(Shape::Maybe),
            vec(inner.clone(), 0..3).prop_map(Shape::List),
            vec((key(), inner.clone()), 0..3).prop_map(|entries| Shape::Map(Entries(entries))),
            (option::of(inner.clone()), inner.clone())
                .prop_map(|(first, odd)| Shape::Fields(Fields { first, odd }.into())),
            inner
                .clone()
                .prop_map(|one| Shape::Wrapped(Wrapped(one).into())),
            pair().prop_map(|(a, b)| Shape::Pair(Pair(a, b).into())),
            variant.prop_map(|variant| Shape::Variant(variant.into())),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_value_is_written_or_refused_as_by_serde_json(value in shape()) {
        let expected = serde_json::to_string(&value).map_err(|error| error.to_string());
        let cap = expected.as_ref().map_or(usize::MAX, String::len);
        let written = super::write(&value, cap, usize::MAX).map(|(json, _)| json)
            .map(|json| String::from_utf8(json.unwrap()).unwrap())
            .map_err(|error| error.to_string());
        assert_eq!(written, expected);
    }
}

#[test]
fn a_value_without_end_is_given_up_on_at_the_cap() {
    struct Endless;

    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(0_u64..)
        }
    }

    assert_eq!(super::write(&Endless, 1000, 1).unwrap().0, None);
}
