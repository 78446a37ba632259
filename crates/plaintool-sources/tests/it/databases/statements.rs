use plaintool::ErrorType::{InvalidInput, NotFound, Precondition};
use serde_json::json;

use super::SHOP;
use crate::support::{Database, Engine, column, fails, listed, param, tool};

on_both_engines!(
    values_are_bound_and_never_pasted,
    each_type_of_parameter_arrives,
    identifiers_come_from_a_fixed_list,
    a_look_up_gives_one_row_or_an_error,
    the_columns_give_the_output_schema,
    faults_in_statements_are_found_at_start_up,
    a_table_may_change_under_a_running_server,
);

fn values_are_bound_and_never_pasted(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let keys = "sql = \"SELECT :name AS echo, ':name' AS text, count(*) AS n FROM items WHERE name = :name\"\n";
    let client = database.client(&tool(
        "find",
        "reads",
        &(keys.to_owned() + &param("name", "string", "")),
    ));
    let hostile = "x' OR '1'='1'; DROP TABLE items; --\\";
    let found = client.call("find", json!({ "name": hostile })).unwrap();
    assert_eq!(
        found["items"],
        json!([{"echo": hostile, "text": ":name", "n": 0}])
    );
}

fn each_type_of_parameter_arrives(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let listed = match engine {
        Engine::Sqlite => "name IN (SELECT value FROM json_each(:names))",
        Engine::Postgres => "name = ANY(:names)",
    };
    let keys = [
        format!(
            "sql = 'SELECT name FROM items WHERE {listed} AND price > :above AND :on AND (:skip IS NULL OR name <> :skip) ORDER BY id'\n"
        ),
        param("names", "array", "items = { type = \"string\" }"),
        param("above", "number", "default = 5.5"),
        param("on", "boolean", "default = true"),
        param("skip", "string", "required = false"),
    ];
    let shorten = "sql = \"SELECT substr('lamp', 1, :length) AS name\"\n".to_owned()
        + &param("length", "integer", "");
    let client = database
        .client(&(tool("find", "reads", &keys.concat()) + &tool("shorten", "reads", &shorten)));
    let names = json!(["lamp", "desk", "rug", "a\"b\\,c}"]);
    let find = |arguments| column(&[client.call("find", arguments).unwrap()], "name");
    assert_eq!(find(json!({ "names": names })), ["lamp", "desk"]);
    assert_eq!(
        find(json!({"names": names, "above": 4, "skip": "desk"})),
        ["lamp", "rug"]
    );
    assert!(find(json!({"names": names, "on": false})).is_empty());
    assert_eq!(
        client.call("shorten", json!({"length": 2})).unwrap()["items"][0]["name"],
        "la"
    );
}

fn identifiers_come_from_a_fixed_list(engine: Engine) {
    let odd = r#"CREATE VIEW "odd""name" AS SELECT * FROM items WHERE id < 3"#;
    let database = Database::new(engine, &format!("{SHOP} {odd}"));
    let keys = [
        "sql = 'SELECT name FROM :table ORDER BY :sort'\n".into(),
        param(
            "table",
            "string",
            r#"identifier = true, enum = ["items", 'odd"name'], default = "items""#,
        ),
        param(
            "sort",
            "string",
            r#"identifier = true, enum = ["id", "name", "price"]"#,
        ),
    ];
    let client = database.client(&tool("sorted", "reads", &keys.concat()));
    let names = |arguments| column(&[client.call("sorted", arguments).unwrap()], "name");
    assert_eq!(
        names(json!({"sort": "name"})),
        ["chair", "desk", "lamp", "rug"]
    );
    assert_eq!(
        names(json!({"sort": "name", "table": "odd\"name"})),
        ["desk", "lamp"]
    );
    assert_eq!(
        names(json!({"sort": "price", "table": "odd\"name"})),
        ["lamp", "desk"]
    );
    fails(
        client.call("sorted", json!({"sort": "name\" DESC --"})),
        InvalidInput,
        "sort",
    );
}

fn a_look_up_gives_one_row_or_an_error(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let keys = "one = true\nnot_found = 'Nothing costs over {price}.'\nsql = 'SELECT name FROM items WHERE price > :price'\n";
    let client = database.client(&tool(
        "get",
        "reads",
        &(keys.to_owned() + &param("price", "integer", "")),
    ));
    let get = |price| client.call("get", json!({ "price": price }));
    assert_eq!(get(100).unwrap(), json!({"item": {"name": "desk"}}));
    fails(get(500), NotFound, "Nothing costs over 500.");
    fails(get(1), Precondition, "More than one row");
}

fn the_columns_give_the_output_schema(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let all = tool(
        "all",
        "reads",
        "sql = 'SELECT name, price, name FROM items'",
    );
    let schema = &listed(&database.client(&all), "all")["outputSchema"];
    let columns = schema["properties"]["items"]["items"]["properties"]
        .as_object()
        .unwrap();
    assert_eq!(Vec::from_iter(columns.keys()), ["name", "price", "name_2"]);

    let promising = all.replace("what the source gave", "each row with its `cost`");
    assert_eq!(
        database.project.faults(&database.config(&promising)).faults[0].rule,
        "returns-fields"
    );
}

fn faults_in_statements_are_found_at_start_up(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let id = param("id", "integer", "");
    let tools = [
        tool(
            "a",
            "reads",
            &format!("sql = 'SELECT id, nme FROM items WHERE id = :id'\n{id}"),
        ),
        tool(
            "b",
            "reads",
            &format!("sql = 'SELECT id FROM items WHERE id = :idd'\n{id}"),
        ),
        tool("c", "reads", &format!("sql = 'SELECT id FROM items'\n{id}")),
        tool("d", "reads", "sql = 'SELECT id FROM items WHERE id = $1'"),
        tool("e", "reads", "sql = 'DELETE FROM items RETURNING id'"),
        tool("f", "reads", "sql = 'SELECT 1; SELECT 2'"),
        tool(
            "g",
            "adds",
            "sql = ['DELETE FROM parts', 'DELETE FROM items WHERE cost = 1']",
        ),
    ];
    let found = database.project.faults(&database.config(&tools.concat()));
    let marked: Vec<_> = found
        .faults
        .iter()
        .map(|fault| (fault.rule, &found.text[fault.span.clone()]))
        .collect();
    let expected = [
        ("sql", "nme"),
        ("undeclared-parameter", ":idd"),
        ("unused-parameter", "id"),
        ("sql", "$1"),
        ("sql", "'DELETE FROM items RETURNING id'"),
        ("sql", "'SELECT 1; SELECT 2'"),
        ("sql", "cost"),
    ];
    assert_eq!(marked, expected);
    assert_eq!(database.number("SELECT count(*) FROM items"), 4);
}

fn a_table_may_change_under_a_running_server(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let sql = "sql = 'SELECT * FROM items WHERE id = 1'";
    let client = database.client(
        &(tool("all", "reads", sql) + &tool("get", "reads", &format!("one = true\n{sql}"))),
    );
    client.call("get", json!({})).unwrap();
    database.execute("ALTER TABLE items DROP COLUMN price; ALTER TABLE items ADD COLUMN colour text DEFAULT 'red'");
    let row = json!({"id": 1, "name": "lamp", "colour": "red"});
    assert_eq!(client.call("all", json!({})).unwrap()["items"][0], row);
    assert_eq!(client.call("get", json!({})).unwrap()["item"], row);
}
