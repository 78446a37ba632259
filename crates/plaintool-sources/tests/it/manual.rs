//! Runs the config on each page of the manual, and holds it to the calls and results shown there.

use serde_json::{Map, Value, json};

use crate::support::{Api, Database, Engine, Project, Response};

/// The page's first block of this language.
fn block<'a>(page: &'a str, language: &str) -> &'a str {
    let (_, from) = page
        .split_once(&format!("```{language}\n"))
        .expect("the page has such a block");
    from.split("```").next().unwrap()
}

fn page(name: &str) -> String {
    let path = format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn run(page: &str, project: &Project) {
    let client = project.client(block(page, "toml"));
    let examples: Vec<_> = block(page, "console")
        .split("$ plaintool call plaintool.toml ")
        .skip(1)
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let pairs = match command.split_once("='") {
            Some((before, quoted)) => vec![(
                before.rsplit(' ').next().unwrap(),
                quoted.trim_end_matches('\''),
            )],
            None => command
                .split(' ')
                .filter_map(|word| word.split_once('='))
                .collect(),
        };
        let typed = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!(text));
        let arguments: Map<_, _> = pairs
            .into_iter()
            .map(|(name, value)| (name.into(), typed(value)))
            .collect();
        let result = client
            .call(command.split(' ').next().unwrap(), arguments.into())
            .unwrap();
        assert_eq!(
            result,
            serde_json::from_str::<Value>(shown).unwrap(),
            "{command}"
        );
    }
}

#[test]
fn the_config_page() {
    let project = Project::new();
    project.sqlite("shop.db", include_str!("../../demo/shop.sql"));
    run(&page("config.md"), &project);
}

#[test]
fn the_sqlite_page() {
    let (page, project) = (page("sources/sqlite.md"), Project::new());
    project.sqlite("library.db", block(&page, "sql"));
    run(&page, &project);
}

#[test]
fn the_visibility_page() {
    let page = page("sources/visibility.md");
    let project = Project::new();
    project.sqlite("people.db", block(&page, "sql"));
    run(&page, &project);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_postgres_page() {
    let page = page("sources/postgres.md");
    run(
        &page,
        &Database::new(Engine::Postgres, block(&page, "sql")).project,
    );
}

#[test]
fn the_http_page() {
    let api = Api::start(|request| {
        let order =
            json!({"id": "A7", "status": "open", "customer": {"name": "Ada"}, "internal": true});
        match (
            &*request.method,
            &*request.target,
            &*request.headers["authorization"],
        ) {
            (_, _, token) if token != "Bearer manual-token" => Response::new(401, ""),
            ("GET", "/orders?per_page=100&status=open", _) => {
                Response::new(200, json!({"data": [order], "next": null}))
            }
            ("POST", "/orders/A7/notes", _) => {
                Response::new(201, json!({"id": 31, "text": request.body["text"]}))
            }
            _ => Response::new(404, ""),
        }
    });
    run(
        &page("sources/http.md"),
        &Project::new()
            .with("SHOP_URL", &api.url)
            .with("SHOP_TOKEN", "manual-token"),
    );
}

#[test]
fn the_files_page() {
    let project = Project::new();
    project.write("notes/trips/lisbon.md", "# Lisbon\nTake tram 28.\n");
    project.write("notes/private/diary.md", "Missed the tram.\n");
    run(&page("sources/files.md"), &project);
}
