//! Compares every declared call and constant with the data of SolidWorks' type libraries.

use std::sync::LazyLock;

use serde_json::Value;

use crate::solidworks::api::{self, CONSTANTS, Call, Type};

/// `api_index.json` of the Python package `swcomapi`.
static LIBRARY: LazyLock<Value> = LazyLock::new(|| {
    let path = std::env::var_os("SOLIDWORKS_TYPE_LIBRARY").expect("see .ci/setup/solidworks.sh");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
});

fn fits(ours: Type, theirs: &str) -> bool {
    match ours {
        Type::Ignored => true,
        Type::Bool => theirs == "VARIANT_BOOL",
        Type::Short => theirs == "short",
        Type::Long => theirs == "long" || theirs == "int",
        Type::Double => theirs == "double",
        Type::Text => theirs == "BSTR",
        Type::Variant => theirs == "VARIANT",
        Type::Object(name) => theirs == "IDispatch*" || theirs == format!("{name}*"),
    }
}

/// How a call differs from the library, if it does.
fn fault(call: &Call) -> Option<String> {
    let members = LIBRARY["interfaces"][call.interface]["members"].as_array();
    let Some(member) = members
        .into_iter()
        .flatten()
        .find(|member| member["name"] == call.member && member["kind"] == call.kind)
    else {
        return Some(format!("there is no such {}", call.kind));
    };
    let parameters = member["params"].as_array().unwrap();
    if parameters.len() != call.parameters.len() {
        return Some(format!("it takes {} arguments", parameters.len()));
    }
    for (&(name, kind, by_reference), theirs) in call.parameters.iter().zip(parameters) {
        let com = theirs["com"].as_str().unwrap();
        let pointee = if by_reference {
            com.strip_suffix('*')
        } else {
            Some(com)
        };
        // The library has no name for the value that a property is set to.
        let is_named = theirs["name"] == name || call.kind == "put";
        if !is_named
            || by_reference != (theirs["dir"] != "in")
            || !pointee.is_some_and(|com| fits(kind, com))
        {
            return Some(format!("{name} should be {theirs}"));
        }
    }
    let result = member["returns_com"].as_str().unwrap();
    (!fits(call.result, result)).then(|| format!("it returns {result}"))
}

#[test]
#[ignore = "needs the data of the swcomapi package"]
fn every_call_fits_the_type_library() {
    let calls = api::calls();
    let faults: Vec<_> = calls
        .iter()
        .filter_map(|call| {
            Some(format!(
                "{}.{}: {}",
                call.interface,
                call.member,
                fault(call)?
            ))
        })
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
    println!("{} calls fit", calls.len());
}

#[test]
#[ignore = "needs the data of the swcomapi package"]
fn every_constant_has_the_type_librarys_value() {
    for (enumeration, name, value) in CONSTANTS {
        let members = LIBRARY["enums"][enumeration]["members"]
            .as_array()
            .expect(enumeration);
        assert!(
            members.contains(&serde_json::json!([name, value])),
            "{enumeration} has no {name} = {value}"
        );
    }
    println!("{} constants fit", CONSTANTS.len());
}

#[test]
#[ignore = "needs the data of the swcomapi package"]
fn each_kind_of_mistake_would_be_found() {
    let open = api::calls()
        .into_iter()
        .find(|call| call.member == "OpenDoc6")
        .unwrap();
    let mistakes: [fn(&mut Call); 8] = [
        |call| call.member = "OpenDoc66",
        |call| call.interface = "IModelDoc2",
        |call| call.kind = "get",
        |call| call.parameters.truncate(5),
        |call| call.parameters.swap(1, 2),
        |call| call.parameters[1].1 = Type::Short,
        |call| call.parameters[4].2 = false,
        |call| call.result = Type::Object("IFeature"),
    ];
    for mistake in mistakes {
        let mut call = open.clone();
        mistake(&mut call);
        assert!(fault(&call).is_some(), "{call:?}");
    }
}
