//! Faults in the file, and its variables.

use plaintool::ErrorType::NotSupported;
use plaintool_sources::{Config, Faults, Mode};
use serde_json::json;

use crate::support::{Project, fails, listed, param, tool};

const SOURCE: &str = "name = 'x'\n[sources.s]\nkind = 'sqlite'\nscript = 'schema.sql'\n";

fn project() -> Project {
    let project = Project::new();
    project.write("schema.sql", "CREATE TABLE t (v); INSERT INTO t VALUES (1)");
    project
}

/// Each fault's rule, and the text that it marks.
fn marked(found: &Faults) -> Vec<(&str, &str)> {
    found
        .faults
        .iter()
        .map(|fault| (fault.rule, &found.text[fault.span.clone()]))
        .collect()
}

#[test]
fn all_faults_are_found_at_once_each_at_its_place() {
    let config = r#"name = "x"
        [sources.s]
        kind = "sqlite"
        script = "schema.sql"
        explore = "yes"
        [sources.other]
        kind = "postgress"
        url = "${DATABASE_URL}"
        [tools.find_value]
        source = "s"
        efect = "reads"
        level = "stable"
        description = """
        Look for the one value that the table holds. Use it when the user asks for it, and otherwise
        use [`find_values`]. Read-only. Returns: `items`, each with `w`."""
        sql = "SELECT v FROM t WHERE v > :low"
        params.low = { type = "int", description = "Values up to this are left out." }
        limit = 0
        [tools."bad.name"]
        source = "t"
        effect = "reads"
        description = "Count what the table holds, whatever it is. Use it when the user asks how many there are. Read-only. Returns: a single number."
        params.mystery = { type = "string" }
    "#;
    let found = project().faults(config);
    let expected = [
        ("value", "\"yes\""),
        ("value", "\"postgress\""),
        ("variable", "${DATABASE_URL}"),
        ("unknown-key", "efect"),
        ("dangling-reference", "`find_values`"),
        ("returns-fields", "`w`"),
        ("value", "\"int\""),
        ("value", "0"),
        ("missing-key", "\"bad.name\""),
        ("tool-name", "\"bad.name\""),
        ("unknown-source", "\"t\""),
        ("undescribed-parameter", "mystery"),
    ];
    assert_eq!(marked(&found), expected, "{found}");
    assert_eq!(
        found.faults[1].help.as_deref(),
        Some("did you mean `postgres`?")
    );
    assert_eq!(found.line(&found.faults[3]), 11);
}

#[test]
fn each_mistake_in_a_parameter_is_one_fault() {
    for (kind, keys) in [
        ("integer", "default = 'one'"),
        ("integer", "default = 9, maximum = 5"),
        ("integer", "minimum = 9, maximum = 5"),
        ("integer", "default = 1, required = true"),
        ("integer", "enum = ['a']"),
        ("integer", "pattern = 'a'"),
        ("string", "pattern = '('"),
        ("string", "enum = ['a'], default = 'b'"),
        ("string", "identifier = true"),
        ("string", "in = 'query'"),
        ("array", ""),
    ] {
        let keys = format!("sql = 'SELECT :p'\n{}", param("p", kind, keys));
        let found = project().faults(&(SOURCE.to_owned() + &tool("a", "reads", &keys)));
        assert_eq!(
            Vec::from_iter(found.faults.iter().map(|fault| found.line(fault))),
            [12],
            "{keys}{found}"
        );
    }
}

#[test]
fn a_parameter_cannot_take_a_name_that_the_server_uses() {
    let keys = format!(
        "sql = 'SELECT v FROM t LIMIT :limit'\n{}",
        param("limit", "integer", "")
    );
    let found = project().faults(&(SOURCE.to_owned() + &tool("a", "reads", &keys)));
    assert_eq!(marked(&found)[0].1, "limit", "{found}");
}

#[test]
fn every_line_with_a_syntax_error_is_reported() {
    let found =
        project().faults("name = \"x\n[sources.s]\nkind = sqlite\npath = \"C:\\data\\shop.db\"\n");
    assert_eq!(
        Vec::from_iter(found.faults.iter().map(|fault| found.line(fault))),
        [1, 3, 4],
        "{found}"
    );
    assert!(
        found.faults[2]
            .help
            .as_ref()
            .unwrap()
            .contains("single quotes")
    );
}

#[test]
fn a_character_that_only_looks_like_syntax_is_named() {
    for (config, code) in [("name\u{a0}= 'x'", "U+00A0"), ("name = “x”", "U+201C")] {
        assert!(
            project().faults(config).faults[0]
                .help
                .as_ref()
                .unwrap()
                .contains(code)
        );
    }
}

#[test]
fn a_file_with_no_tools_is_a_fault() {
    assert_eq!(marked(&project().faults(SOURCE)), [("no-tools", "'x'")]);
    assert_eq!(marked(&project().faults("")), [("missing-key", "")]);
}

#[test]
fn an_unset_or_unexpanded_variable_stops_start_up_and_is_named() {
    let config = SOURCE.replace("schema.sql", "${SCRIPT}") + "explore = true";
    assert_eq!(
        project().faults(&config).to_string(),
        "line 4: the variable SCRIPT is unset or empty\n"
    );
    for placeholder in ["${SCRIPT}", "${env:SCRIPT}", "$SCRIPT", "%SCRIPT%"] {
        let found = project()
            .with("SCRIPT", placeholder)
            .faults(&config)
            .to_string();
        assert!(found.contains("SCRIPT holds a placeholder"), "{found}");
    }
    project().with("SCRIPT", "schema.sql").client(&config);
    project().client(&config.replace("${SCRIPT}", "${SCRIPT:-schema.sql}"));
}

#[test]
fn tools_can_be_listed_without_variables_or_data() {
    let config = "name = 'x'\n[sources.s]\nkind = 'postgres'\nurl = '${URL}'\n[sources.f]\nkind = 'files'\npath = 'absent'\nexplore = true\n";
    let config = config.to_owned() + &tool("a", "reads", "sql = 'SELECT 1'");
    assert_eq!(
        project().load(&config, Mode::List).unwrap().tools,
        ["a", "list_files", "search_files", "read_file"]
    );
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let project = project();
    let clean = SOURCE.to_owned() + &tool("a", "reads", "sql = '''SELECT 'é\n' AS v'''");
    let windows = clean
        .replace('\n', "\r\n")
        .replace("sqlite", "SQLite")
        .replace("\"reads\"", "\"Reads\"");
    let utf16 = format!("\u{feff}{windows}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        clean.into_bytes(),
        format!("\u{feff}{windows}").into_bytes(),
        utf16,
    ] {
        project.write("plaintool.toml", bytes);
        let loaded = Config::open(&project.path("plaintool.toml"))
            .unwrap()
            .load(Mode::Serve)
            .unwrap();
        assert_eq!(
            loaded.server.test_client().call("a", json!({})).unwrap()["items"][0]["v"],
            "é\n"
        );
    }
}

#[test]
fn levels_and_labels_reach_the_client() {
    let beta = tool(
        "a",
        "reads",
        "sql = 'SELECT v FROM t'\nreason = 'It is new.'\ntitle = 'All values'\nfamily = 'values'",
    );
    let planned = tool("b", "reads", "reason = 'It waits for a table.'").replace(
        "Use it",
        "Not available yet: it has no table, so every call returns an error with error_type: \\\"not_supported\\\". Use it",
    );
    let planned = planned
        .replace("stable", "planned")
        .replace("Returns:", "Returns: once available,");
    let client = project().client(&[SOURCE, &beta.replace("stable", "beta"), &planned].concat());
    assert_eq!(
        client.call("a", json!({})).unwrap(),
        json!({"items": [{"v": 1}], "warning": "Beta: It is new."})
    );
    assert_eq!(listed(&client, "a")["title"], "All values");
    assert_eq!(
        listed(&client, "a")["_meta"]["plaintool/tags"],
        json!(["values", "level:beta"])
    );
    fails(client.call("b", json!({})), NotSupported, "");
}

#[test]
fn two_explored_databases_get_their_own_tools() {
    let config = format!(
        "{SOURCE}explore = true\n[sources.crm]\nkind = 'sqlite'\nscript = 'schema.sql'\nexplore = true"
    );
    let tools = project().load(&config, Mode::Serve).unwrap().tools;
    assert_eq!([&tools[0], &tools[5]], ["list_tables_s", "run_query_crm"]);
}

#[test]
fn an_env_file_holds_what_the_environment_does_not() {
    let config = "name = 'x'\nenv_file = 'my vars.env'\ninstructions = '${GREETING}'\n\
                  [sources.s]\nkind = 'sqlite'\npath = '${FILE}'\nexplore = true";
    let project = Project::new()
        .with("FILE", "é b.db")
        .with("GREETING", "${GREETING}");
    project.sqlite("é b.db", "CREATE TABLE t (v)");
    let help = || project.faults(config).faults.remove(0).help.unwrap();
    assert!(help().contains("GREETING"));
    project.write(
        "my vars.env",
        "\u{feff}# Mine\r\nAPP=two words\r\n\r\nexport GREETING='A shop.'\r\nFILE=other.db\r\n",
    );
    let tables = project.client(config).call("list_tables", json!({}));
    assert_eq!(tables.unwrap()["items"][0]["name"], "t");
    let unset = project.faults(&config.replace("GREETING", "APP"));
    assert!(
        unset.faults[0]
            .help
            .as_ref()
            .unwrap()
            .contains("my vars.env has a line")
    );
}
