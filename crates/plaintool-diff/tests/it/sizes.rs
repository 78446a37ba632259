//! The changes take space in proportion to the schemas.

use plaintool_diff::Class;
use serde_json::{Map, Value, json};

use crate::support::of_inputs;

fn all_required(count: usize, schema: &Value) -> Value {
    let properties: Map<String, Value> = (0..count)
        .map(|at| (format!("p{at}"), schema.clone()))
        .collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn ten_times_the_changed_parameters_make_at_most_thirteen_times_the_report() {
    let new = json!({"type": "integer"});
    for old in [
        json!({"type": "string"}),
        json!({"type": "string", "minLength": 1000}),
    ] {
        let [small, large] = [200, 2000].map(|count| {
            let changes = of_inputs(&all_required(count, &old), &all_required(count, &new));
            let breaking = changes.iter().filter(|own| own.class == Class::Breaking);
            assert_eq!(breaking.count(), count);
            assert!(changes[0].witness.is_some());
            serde_json::to_string(&changes).unwrap().len()
        });
        assert!(large <= 13 * small, "{small} and {large} bytes");
    }
}
