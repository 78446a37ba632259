use plaintool::{ErrorType, prelude::*};

use crate::support::*;

#[expect(dead_code, reason = "the example's `main`")]
#[path = "../../examples/tickets.rs"]
mod example;

#[test]
fn a_ticket_survives_a_restart_and_every_tool_works_on_it() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        example::server(folder.path().join("tickets.db").to_str().unwrap())
            .unwrap()
            .test_client()
            .live()
    };
    let created = start()
        .call("create_ticket", json!({"title": "Printer on fire"}))
        .unwrap();

    let (desk, id) = (start(), &created["id"]);
    assert_eq!(
        desk.call("find_ticket", json!({"id": id})).unwrap(),
        created
    );
    assert_eq!(
        desk.call("set_ticket_status", json!({"id": id, "status": "waiting"}))
            .unwrap()["status"],
        "waiting"
    );
    assert_eq!(
        desk.call(
            "replace_ticket_details",
            json!({"id": id, "details": "Smoke'; --"})
        )
        .unwrap()["details"],
        "Smoke'; --"
    );
    assert_eq!(
        desk.call("delete_ticket", json!({"id": id})).unwrap()["title"],
        "Printer on fire"
    );
    assert_mentions(
        &failure(
            desk.call("find_ticket", json!({"id": id})),
            ErrorType::NotFound,
        ),
        &["list_tickets"],
    );
    assert_ne!(
        &desk
            .call("create_ticket", json!({"title": "Another"}))
            .unwrap()["id"],
        id
    );
}

#[test]
fn the_list_skips_nothing_when_a_ticket_is_deleted_between_pages() {
    let desk = example::server(":memory:").unwrap().test_client().live();
    for title in ["Jam 1", "Fire", "Jam 2", "Jam 3"] {
        desk.call("create_ticket", json!({"title": title})).unwrap();
    }
    let first = desk
        .call(
            "list_tickets",
            json!({"containing": "jam", "status": "open", "limit": 2}),
        )
        .unwrap();
    desk.call("delete_ticket", json!({"id": first["items"][0]["id"]}))
        .unwrap();
    let rest = desk
        .call(
            "list_tickets",
            json!({"containing": "jam", "status": "open", "cursor": first["next_cursor"]}),
        )
        .unwrap();
    assert_eq!(
        (&rest["items"][0]["title"], rest.get("next_cursor")),
        (&json!("Jam 3"), None)
    );
}

#[test]
fn a_two_tool_server_takes_at_most_25_lines_besides_its_descriptions() {
    let code = include_str!("../../examples/greeter.rs")
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    assert!(code.count() <= 25);
}
