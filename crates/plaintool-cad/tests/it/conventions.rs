//! What the CAD tools keep to, beyond the description standard.

use plaintool::standard::identifiers;

use crate::support::*;

/// Clients flatten or cut nested schemas, so this line may be all that a model sees of the object.
#[test]
fn the_description_of_input_data_names_its_required_fields() {
    let mut checked = 0;
    for tool in Session::new().client.tools() {
        let input = &tool["inputSchema"]["properties"]["input_data"];
        for field in input["required"].as_array().into_iter().flatten() {
            let is_named = identifiers(&text(&input["description"])).any(|word| field == word);
            assert!(is_named, "{} does not name {field}", tool["name"]);
            checked += 1;
        }
    }
    assert!(checked > 0);
}
