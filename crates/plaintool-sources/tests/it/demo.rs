//! Every tool of the built-in shop, on its real database.

use plaintool::ErrorType::{NotConfirmed, NotFound, Precondition};
use plaintool::testing::TestClient;
use plaintool_sources::{Config, Mode};
use serde_json::json;

use crate::support::{column, fails};

fn shop() -> TestClient {
    Config::demo()
        .load(Mode::Check)
        .unwrap()
        .server
        .test_client()
        .live()
}

#[test]
fn customers_are_found_by_name_email_or_phone() {
    let shop = shop();
    let search = |query| {
        column(
            &[shop
                .call("search_customers", json!({ "query": query }))
                .unwrap()],
            "id",
        )
    };
    assert_eq!(search("SMITH"), [4, 10]);
    assert_eq!(search("émile"), [5]);
    assert_eq!(search("o'neill"), [7]);
    assert_eq!(search("ines@"), [9]);
    assert_eq!(search("(415) 555-0103"), [3]);
    assert_eq!(search("example").len(), 10);
    assert!(search("%").is_empty() && search("-").is_empty());
}

#[test]
fn a_customer_leads_to_their_orders() {
    let shop = shop();
    let ada = shop
        .call("get_customer", json!({"customer_id": 1}))
        .unwrap();
    assert_eq!(
        (&ada["item"]["order_count"], &ada["item"]["spent_cents"]),
        (&json!(3), &json!(13300))
    );
    let orders = shop
        .call(
            "list_orders",
            json!({"customer_id": 1, "status": "delivered"}),
        )
        .unwrap();
    assert_eq!(column(&[orders], "id"), [1004, 1001]);
    let order = shop.call("get_order", json!({"order_id": 1001})).unwrap();
    assert_eq!(order["item"]["products"], "1 x Desk lamp, 3 x Notebook");
    let error = fails(
        shop.call("get_customer", json!({"customer_id": 77})),
        NotFound,
        "No customer has id 77.",
    );
    assert_eq!(error.error_code(), "CUSTOMER_NOT_FOUND");
}

#[test]
fn a_customer_is_created_updated_and_deleted_once_confirmed() {
    let shop = shop();
    let zoe = json!({"name": "Zoe Park", "email": "zoe@example.com"});
    fails(
        shop.declining().call("create_customer", zoe.clone()),
        NotConfirmed,
        "",
    );
    assert_eq!(
        shop.call("create_customer", zoe.clone()).unwrap()["items"][0]["id"],
        13
    );
    fails(
        shop.call("create_customer", zoe),
        Precondition,
        "customers.email",
    );

    let updated = shop
        .call(
            "update_customer",
            json!({"customer_id": 13, "city": "Reno"}),
        )
        .unwrap();
    assert_eq!(
        updated["items"][0],
        json!({"id": 13, "name": "Zoe Park", "email": "zoe@example.com", "phone": null, "city": "Reno"})
    );
    assert_eq!(
        shop.call("delete_customer", json!({"customer_id": 13}))
            .unwrap()["rows_changed"],
        1
    );
    fails(
        shop.call("delete_customer", json!({"customer_id": 13})),
        NotFound,
        "13",
    );
}
