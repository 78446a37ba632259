//! What `#[tool]` makes of a function.

use plaintool::{ErrorType, prelude::*};

use crate::support::*;

#[data]
struct Extrusion {
    /// Closed sketch to extrude.
    sketch_name: String,
    /// How far, in mm.
    #[arg(above = 0.0)]
    depth: f64,
    /// Degrees of taper.
    draft: Option<f32>,
}

#[data]
struct Listing {
    /// Whether suppressed features are listed too.
    #[arg(default = false)]
    include_suppressed: bool,
    #[arg(flatten)]
    paging: Paging,
}

#[data]
#[derive(Debug, PartialEq)]
struct Feature {
    /// Such as "Boss1".
    name: String,
}

#[derive(Default)]
struct Part(Vec<String>);

mod modeling {
    use super::*;

    /// Extrude a closed sketch profile into a solid boss.
    ///
    /// Use it to turn a profile into material. To see the result, use
    /// [`list_features`]. Needs: an open part. Changes: adds a feature to the
    /// active part. Returns: its `name`.
    ///
    /// Args:
    ///     input_data: The extrusion to make. `sketch_name` and `depth` (mm)
    ///         are required.
    ///
    /// Returns:
    ///     Feature: The created feature.
    #[tool(adds, stable)]
    pub(super) async fn create_extrusion(
        part: &mut Part,
        input_data: Extrusion,
    ) -> Result<Feature> {
        let name = format!(
            "{}-{}-{:?}",
            input_data.sketch_name, input_data.depth, input_data.draft
        );
        part.0.push(name.clone());
        Ok(Feature { name })
    }
}

/// List the feature tree of the active part, in order.
///
/// Use it before editing a model, to find a feature's exact name. Read-only.
/// Returns: `items`, each with its `name`.
///
/// # Arguments
///
/// * `input_data` - What to list. Nothing is required.
///
/// # Errors
///
/// If the cursor is foreign.
#[tool(
    reads,
    stable,
    title = "Feature tree",
    family = "inspection",
    open_world
)]
fn list_features(input_data: Listing, part: &Part) -> Result<Page<Feature>> {
    let shown = part
        .0
        .iter()
        .filter(|name| input_data.include_suppressed || !name.starts_with('-'));
    input_data
        .paging
        .page(shown.map(|name| Feature { name: name.clone() }))
}

/// Work out the volume of a prism from its sketch and depth.
///
/// Use it to estimate material before anything is modelled, in any unit. Read-only. Returns: the figure.
#[tool(reads, stable, name = "estimate")]
fn estimate_volume(
    #[arg(flatten)] extrusion: Extrusion,
    /// Unit to put after the figure.
    #[arg(default = "mm3", rename = "unitName", pattern = "^[a-z0-9]+$")]
    r#type: String,
) -> String {
    format!("{} {type}", extrusion.depth * 2.0)
}

fn cad() -> plaintool::testing::TestClient {
    Server::new("cad")
        .state(Part::default())
        .tools(tools![
            modeling::create_extrusion,
            list_features,
            estimate_volume
        ])
        .test_client()
}

#[test]
fn the_doc_comment_is_the_description_without_its_sections() {
    let tools = cad().tools();
    assert_eq!(
        tools[0]["description"],
        "Extrude a closed sketch profile into a solid boss. Use it to turn a profile into material. To see the result, use \
         `list_features`. Needs: an open part. Changes: adds a feature to the active part. Returns: its `name`."
    );
    let input_data =
        |tool: &Value| tool["inputSchema"]["properties"]["input_data"]["description"].clone();
    assert_eq!(
        input_data(&tools[0]),
        "The extrusion to make. `sketch_name` and `depth` (mm) are required."
    );
    assert_eq!(input_data(&tools[1]), "What to list. Nothing is required.");
    assert!(
        tools[1]["description"]
            .as_str()
            .unwrap()
            .ends_with("each with its `name`.")
    );
}

#[test]
fn title_family_and_hints_come_from_the_function_unless_overridden() {
    let tools = cad().tools();
    assert_eq!(
        (&tools[0]["title"], &tools[0]["_meta"]["plaintool/tags"]),
        (
            &json!("Create extrusion"),
            &json!(["modeling", "level:stable"])
        )
    );
    assert_eq!(
        (&tools[1]["title"], &tools[1]["_meta"]["plaintool/tags"][0]),
        (&json!("Feature tree"), &json!("inspection"))
    );
    assert_eq!(
        tools[0]["annotations"],
        json!({"readOnlyHint": false, "destructiveHint": false, "idempotentHint": false, "openWorldHint": false})
    );
    assert_eq!(
        tools[1]["annotations"],
        json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": true})
    );
}

#[test]
fn a_nested_object_reaches_the_function_and_may_be_left_out_if_it_needs_nothing() {
    let cad = cad();
    for depth in [1, 2] {
        cad.call(
            "create_extrusion",
            json!({"input_data": {"sketch_name": "S", "depth": depth}}),
        )
        .unwrap();
    }
    assert_eq!(
        cad.call("list_features", json!({})).unwrap(),
        json!({"items": [{"name": "S-1-None"}, {"name": "S-2-None"}]})
    );
    let first = cad
        .call("list_features", json!({"input_data": {"limit": 1}}))
        .unwrap();
    let rest = cad
        .call(
            "list_features",
            json!({"input_data": {"cursor": first["next_cursor"]}}),
        )
        .unwrap();
    assert_eq!(rest, json!({"items": [{"name": "S-2-None"}]}));
}

#[test]
fn a_flattened_struct_spreads_among_the_other_arguments() {
    let cad = cad();
    assert_eq!(
        cad.tools()[2]["inputSchema"]["required"],
        json!(["sketch_name", "depth"])
    );
    assert_eq!(
        cad.call("estimate", json!({"sketch_name": "S", "depth": 2}))
            .unwrap(),
        json!({"result": "4 mm3"})
    );
    let message = failure(
        cad.call(
            "estimate",
            json!({"sketch_name": "S", "depth": 0, "unitName": "?"}),
        ),
        ErrorType::InvalidInput,
    );
    assert_mentions(
        &message,
        &[
            "`depth` must be a number, above 0; got 0.",
            "`unitName` must be a string, matching",
        ],
    );
}

#[test]
fn the_function_stays_callable() {
    let listing = Listing {
        include_suppressed: false,
        paging: Paging::default(),
    };
    assert_eq!(
        list_features(listing, &Part(vec!["Boss1".into()]))
            .unwrap()
            .items(),
        [Feature {
            name: "Boss1".into()
        }]
    );
}
