use plaintool_catalog::Catalog;
use plaintool_diff::{Class, diff};
use serde_json::{Value, json};

use crate::support::{lines, of_tools, parse};

fn classes(old: Value, new: Value) -> Vec<Class> {
    of_tools(old, new)
        .iter()
        .map(|change| change.class)
        .collect()
}

#[test]
#[rustfmt::skip]
fn a_hint_that_withdraws_a_promise_is_breaking() {
    for (old, new, class) in [
        ("{'readOnlyHint':true,'destructiveHint':false,'idempotentHint':true}", "{'readOnlyHint':false,'destructiveHint':true,'idempotentHint':false}", Class::Breaking),
        ("{'readOnlyHint':true}", "null", Class::Breaking),
        ("{'destructiveHint':false}", "{}", Class::Breaking),
        ("{'idempotentHint':true}", "{'idempotentHint':false}", Class::Breaking),
        ("{'openWorldHint':false}", "{'openWorldHint':true}", Class::Breaking),
        ("null", "{'readOnlyHint':true}", Class::Additive),
        ("{}", "{'readOnlyHint':false}", Class::Cosmetic),
        ("{'readOnlyHint':true,'idempotentHint':true}", "{'readOnlyHint':true}", Class::Cosmetic),
    ] {
        let [old, new] = [old, new].map(|hints| json!({ "annotations": parse(hints) }));
        assert_eq!(classes(old.clone(), new), [class], "{old}");
    }
}

#[test]
fn a_lower_level_is_breaking_and_a_higher_one_additive() {
    for (old, new, class) in [
        ("stable", "beta", Class::Breaking),
        ("deprecated", "planned", Class::Breaking),
        ("stable", "deprecated", Class::Routing),
        ("planned", "experimental", Class::Additive),
        ("stable", "gold", Class::Unclassified),
    ] {
        let old = json!({ "_meta": { "plaintool/tags": ["orders", format!("level:{old}")] } });
        let new = json!({ "_meta": { "fastmcp": { "tags": [format!("level:{new}"), "orders"] } } });
        assert_eq!(classes(old, new.clone()), [class], "{new}");
    }
}

#[test]
#[rustfmt::skip]
fn no_other_member_changes_in_silence() {
    for (old, new, class) in [
        ("{'description':'Find a user.'}", "{'description':'Find a customer.'}", Class::Routing),
        ("{'description':'Find a user.'}", "{'description':'Find a\\n user.'}", Class::Cosmetic),
        ("{'title':'A'}", "{'annotations':{'title':'B'}}", Class::Cosmetic),
        ("{'_meta':{'plaintool/tags':['a']}}", "{}", Class::Routing),
        ("{}", "{'icons':[]}", Class::Cosmetic),
        ("{}", "{'execution':{'taskSupport':'required'}}", Class::Breaking),
        ("{}", "{'execution':{'taskSupport':'optional'}}", Class::Additive),
        ("{}", "{'_meta':{'ui':1}}", Class::Unclassified),
        ("{}", "{'annotations':{'costHint':1}}", Class::Unclassified),
        ("{'future':1}", "{'future':2}", Class::Unclassified),
    ] {
        assert_eq!(classes(parse(old), parse(new)), [class], "{new}");
    }
}

#[test]
fn the_order_of_tools_and_of_keys_is_no_change() {
    let old = r#"[{"name":"a","inputSchema":{"type":"object","properties":{}}},{"name":"b"}]"#;
    let new = r#"[{"name":"b","title":null},{"inputSchema":{"properties":{},"type":"object"},"name":"a"}]"#;
    assert_eq!(
        diff(&Catalog::parse(old).unwrap(), &Catalog::parse(new).unwrap()),
        []
    );
}

#[test]
fn tools_that_come_and_go_are_listed_worst_first() {
    let tool = |name: &str, description: &str| json!({ "name": name, "description": description });
    let old = Catalog::from_tools([tool("kept", "K"), tool("find", "F"), tool("gone", "")]);
    let new = Catalog::from_tools([
        tool("search", "F"),
        tool("kept", "K"),
        tool("kept", "Again"),
    ]);
    assert_eq!(
        lines(&diff(&old, &new)),
        [
            "breaking: the tool was removed, or renamed to `search`",
            "breaking: the tool was removed",
            "unclassified: another tool now has this name",
            "additive: the tool is new",
        ]
    );
}

#[test]
fn instructions_are_compared_only_when_both_lists_record_them() {
    let server = |text: &str| Catalog {
        instructions: Some(text.to_owned()),
        ..Catalog::default()
    };
    assert_eq!(diff(&server("A"), &server("B"))[0].class, Class::Routing);
    assert_eq!(diff(&Catalog::default(), &server("B")), []);
}
