use std::sync::Mutex;

use plaintool_com::Argument::{In, Ref, RefVariant};
use plaintool_com::{Access, Apartment, Argument, Error, Object, Result, Session, Value, connect};

use crate::{far_off, program};

const DICTIONARY: &str = "Scripting.Dictionary";

/// The running object table has room for one program at a time.
static PROGRAM: Mutex<()> = Mutex::new(());

/// An object, and the member that shows whether it is alive.
struct Root(Object, &'static str);

impl Session for Root {
    fn probe(&self) -> Result<()> {
        call(&self.0, self.1, []).map(drop)
    }
}

fn apartment(prog_id: &'static str, probe: &'static str) -> Apartment<Root> {
    Apartment::start(move || Ok(Root(connect(prog_id)?, probe))).unwrap()
}

fn call<const N: usize>(object: &Object, member: &str, values: [Value; N]) -> Result<Value> {
    object.invoke(member, Access::Call, &mut values.map(Argument::from))
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn with_dictionary(test: fn(&Object)) {
    apartment(DICTIONARY, "Count")
        .run(far_off(), move |root| test(&root.0))
        .unwrap();
}

fn with_program(test: fn(&Object)) {
    let _alone = PROGRAM.lock();
    program::while_running(1, || {
        apartment(program::PROG_ID, "Run")
            .run(far_off(), move |root| test(&root.0))
            .unwrap();
    });
}

#[test]
fn every_kind_of_value_comes_back_from_the_systems_dictionary() {
    with_dictionary(|dictionary| {
        let other = connect(DICTIONARY).unwrap();
        let values = [
            Value::Empty,
            Value::Bool(true),
            Value::I16(-1),
            Value::I32(i32::MIN),
            Value::F64(0.1),
            text("Ebene vorne 前视 𝄞"),
            text(""),
            Value::Object(None),
            Value::Object(Some(other.clone())),
            Value::Bytes(vec![0, 255, 7]),
            Value::Doubles(vec![1.5, -2.25e-9]),
            Value::Doubles(Vec::new()),
            Value::List(vec![
                text("a"),
                Value::Doubles(vec![1.0]),
                Value::Object(Some(other)),
            ]),
        ];
        for (key, value) in (0..).map(Value::I32).zip(values) {
            call(dictionary, "Add", [key.clone(), value.clone()]).unwrap();
            assert_eq!(call(dictionary, "Item", [key]), Ok(value));
        }
        assert_eq!(call(dictionary, "Count", []), Ok(Value::I32(13)));
    });
}

#[test]
fn objects_keep_their_identity_through_an_array() {
    with_dictionary(|dictionary| {
        let [a, b] = [DICTIONARY; 2].map(|prog_id| connect(prog_id).unwrap());
        assert_ne!(a, b);
        call(
            dictionary,
            "Add",
            [text("pair"), Value::Objects(vec![a.clone(), b.clone()])],
        )
        .unwrap();
        let pair = Value::List(vec![Value::Object(Some(a)), Value::Object(Some(b))]);
        assert_eq!(call(dictionary, "Item", [text("pair")]), Ok(pair));
    });
}

#[test]
fn a_property_is_set_with_and_without_an_index() {
    with_dictionary(|dictionary| {
        dictionary
            .invoke("CompareMode", Access::Put, &mut [In(Value::I32(1))])
            .unwrap();
        dictionary
            .invoke(
                "Item",
                Access::Put,
                &mut [In(text("KEY")), In(Value::F64(2.5))],
            )
            .unwrap();
        assert_eq!(call(dictionary, "Item", [text("key")]), Ok(Value::F64(2.5)));
    });
}

#[test]
fn a_missing_program_or_member_is_named() {
    let missing = apartment("No.Such.Program", "Count").run(far_off(), |_| ());
    assert_eq!(missing, Err(Error::NotInstalled("No.Such.Program".into())));
    with_dictionary(|dictionary| {
        assert_eq!(
            call(dictionary, "Fillet", []),
            Err(Error::UnknownMember("Fillet".into()))
        );
    });
}

#[test]
fn arguments_arrive_in_order_with_their_exact_types() {
    with_program(|program| {
        let mut arguments = [
            In(Value::Bool(true)),
            In(Value::I16(1)),
            In(Value::I32(1)),
            In(Value::F64(1.0)),
            In(text("a")),
            In(Value::Object(None)),
            In(Value::Empty),
            In(Value::Doubles(vec![1.0])),
            In(Value::Bytes(vec![1])),
            In(Value::Objects(vec![program.clone()])),
            Ref(Value::I32(0)),
            RefVariant(Value::Empty),
        ];
        let types = program.invoke("Types", Access::Call, &mut arguments);
        assert_eq!(types, Ok(text("b 2 3 5 8 9 0 2005 2011 2009 4003 400c")));
    });
}

#[test]
fn what_is_written_to_a_reference_comes_back() {
    with_program(|program| {
        let mut arguments = [
            Ref(Value::I32(41)),
            Ref(Value::Bool(false)),
            Ref(Value::F64(1.25)),
            Ref(text("old")),
            RefVariant(Value::Empty),
        ];
        program
            .invoke("Fill", Access::Call, &mut arguments)
            .unwrap();
        let values = arguments
            .each_ref()
            .map(|argument| argument.value().clone());
        assert_eq!(
            values,
            [
                Value::I32(42),
                Value::Bool(true),
                Value::F64(2.5),
                text("前视"),
                Value::F64(1.5)
            ]
        );
    });
}

#[test]
fn a_failure_says_what_the_program_said() {
    with_program(|program| {
        let message = |outcome: Result<Value>| outcome.unwrap_err().to_string();
        assert_eq!(
            message(call(program, "Raise", [])),
            "Raise failed with 0x80004005: No good."
        );
        assert_eq!(
            message(call(program, "Mismatch", [text("a"), text("b"), text("c")])),
            "Mismatch failed with 0x80020005: argument 3 has the wrong type"
        );
    });
}

#[test]
fn a_call_that_is_turned_away_is_offered_again() {
    with_program(|program| assert_eq!(call(program, "Reluctant", []), Ok(Value::I32(3))));
}

#[test]
fn the_running_program_is_found_again_after_a_restart() {
    let _alone = PROGRAM.lock();
    let apartment = apartment(program::PROG_ID, "Run");
    for run in [1, 2] {
        program::while_running(run, || {
            let reached =
                move |root: &mut Root| assert_eq!(call(&root.0, "Run", []), Ok(Value::I32(run)));
            apartment.run(far_off(), reached).unwrap();
        });
    }
}
