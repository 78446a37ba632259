//! An object whose members a test scripts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex};

use plaintool_com::{Access, Argument, Dispatch, Error, Object, Result, Value};
use serde_json::{Value as Json, json};

use crate::solidworks::api::{self, Call, Type};

/// Every call so far: its member, and its arguments by name.
pub type Log = Arc<Mutex<Vec<(String, Json)>>>;

static CALLS: LazyLock<Vec<Call>> = LazyLock::new(api::calls);

type Member = Rc<dyn Fn(&mut Arguments) -> Result<Value>>;

#[derive(Clone)]
pub struct Thing {
    members: Rc<RefCell<HashMap<String, Member>>>,
    log: Log,
}

/// The arguments of a call, by the names in its declaration.
pub struct Arguments<'a> {
    call: &'a Call,
    values: &'a mut [Argument],
}

impl Arguments<'_> {
    fn index(&self, name: &str) -> usize {
        self.call
            .parameters
            .iter()
            .position(|(own, ..)| *own == name)
            .expect(name)
    }

    pub fn value(&self, name: &str) -> Value {
        self.values[self.index(name)].value().clone()
    }

    pub fn json(&self, name: &str) -> Json {
        to_json(&self.value(name))
    }

    pub fn number(&self, name: &str) -> f64 {
        self.json(name).as_f64().unwrap()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.json(name) == true
    }

    pub fn text(&self, name: &str) -> String {
        self.json(name).as_str().unwrap().to_owned()
    }

    /// Writes to an argument, which must have been passed by reference.
    pub fn output(&mut self, name: &str, value: impl Answer) {
        let index = self.index(name);
        assert!(matches!(self.values[index], Argument::Ref(_)));
        self.values[index] = Argument::Ref(value.value());
    }
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => json!(flag),
        Value::I16(number) => json!(number),
        Value::I32(number) => json!(number),
        Value::F64(number) => json!(number),
        Value::Text(text) => json!(text),
        Value::Doubles(numbers) => json!(numbers),
        Value::Objects(objects) => json!(objects.len()),
        _ => Json::Null,
    }
}

/// What a member can return.
pub trait Answer {
    fn value(self) -> Value;
}

macro_rules! answers {
    ($($type:ty: |$from:pat_param| $value:expr;)*) => {$(
        impl Answer for $type {
            fn value(self) -> Value {
                let $from = self;
                $value
            }
        }
    )*};
}

answers! {
    Value: |value| value;
    (): |()| Value::Empty;
    bool: |flag| Value::Bool(flag);
    i32: |number| Value::I32(number);
    f64: |number| Value::F64(number);
    &str: |text| Value::Text(text.to_owned());
    String: |text| Value::Text(text);
    Vec<f64>: |numbers| Value::Doubles(numbers);
    Thing: |thing| Value::Object(Some(thing.object()));
    Option<Thing>: |thing| Value::Object(thing.map(|thing| thing.object()));
    Vec<Thing>: |things| Value::List(things.into_iter().map(Answer::value).collect());
}

impl Thing {
    pub fn new(log: Log) -> Self {
        Self {
            members: Rc::default(),
            log,
        }
    }

    /// Another object of the same program.
    pub fn sibling(&self) -> Self {
        Self::new(self.log.clone())
    }

    pub fn object(&self) -> Object {
        Object::new(self.clone())
    }

    pub fn from(value: &Value) -> Self {
        let Value::Object(Some(object)) = value else {
            panic!("{value:?} is not an object")
        };
        object.downcast::<Self>().unwrap().clone()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    pub fn on_try(
        &self,
        member: &str,
        body: impl Fn(&mut Arguments) -> Result<Value> + 'static,
    ) -> Self {
        self.members
            .borrow_mut()
            .insert(member.to_owned(), Rc::new(body));
        self.clone()
    }

    pub fn on<T: Answer>(
        &self,
        member: &str,
        body: impl Fn(&mut Arguments) -> T + 'static,
    ) -> Self {
        self.on_try(member, move |arguments| Ok(body(arguments).value()))
    }

    pub fn with(&self, member: &str, answer: impl Answer) -> Self {
        let value = answer.value();
        self.on(member, move |_| value.clone())
    }

    /// What a member without arguments gives. Tests also keep notes of their own in members.
    pub fn get(&self, member: &str) -> Value {
        let body = self.members.borrow().get(member).cloned();
        body.map_or(Value::Empty, |body| {
            body(&mut Arguments {
                call: &CALLS[0],
                values: &mut [],
            })
            .unwrap()
        })
    }

    pub fn json(&self, member: &str) -> Json {
        to_json(&self.get(member))
    }

    pub fn child(&self, member: &str) -> Self {
        Self::from(&self.get(member))
    }
}

impl Dispatch for Thing {
    fn invoke(&self, member: &str, access: Access, values: &mut [Argument]) -> Result<Value> {
        let mut declared = CALLS
            .iter()
            .filter(|call| call.member == member && call.parameters.len() == values.len());
        let call = declared
            .find(|call| (call.kind == "put") == (access == Access::Put))
            .unwrap();
        let mut named = serde_json::Map::new();
        for ((name, kind, by_reference), argument) in call.parameters.iter().zip(&*values) {
            let sent = match argument.value() {
                Value::Bool(_) => Type::Bool,
                Value::I16(_) => Type::Short,
                Value::I32(_) => Type::Long,
                Value::F64(_) => Type::Double,
                Value::Text(_) => Type::Text,
                Value::Object(_) if matches!(kind, Type::Object(_)) => *kind,
                _ => Type::Variant,
            };
            assert_eq!(
                (sent, !matches!(argument, Argument::In(_))),
                (*kind, *by_reference),
                "{name} of {member}"
            );
            named.insert((*name).to_owned(), to_json(argument.value()));
        }
        self.log
            .lock()
            .unwrap()
            .push((member.to_owned(), named.into()));
        let key = if access == Access::Put {
            format!("{member}=")
        } else {
            member.to_owned()
        };
        let body = self.members.borrow().get(&key).cloned();
        match body {
            Some(body) => body(&mut Arguments { call, values }),
            None if access == Access::Put => {
                Ok(self.with(member, values[0].value().clone()).get(member))
            }
            None if call.result == Type::Ignored => Ok(Value::Empty),
            None => Err(Error::UnknownMember(member.to_owned())),
        }
    }

    fn identity(&self) -> usize {
        Rc::as_ptr(&self.members).addr()
    }
}
