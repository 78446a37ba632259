//! What each caller may list, call, read, complete and subscribe to.

use axum::Router;
use plaintool::{Caller, Options, http::BearerToken, prelude::*};

use super::client::{Client, Reply};
use super::orders::{ADA, BOB};

#[derive(serde::Deserialize)]
struct Member {
    tenant: String,
}

fn is_admin(caller: &Caller) -> bool {
    caller.claims()["role"] == "admin"
}

/// Show which company the user works for.
///
/// Use it when the user asks whose data they see. Read-only. Returns: `result`, the company.
#[tool(reads, stable)]
fn get_tenant(#[arg(claims)] member: Member) -> String {
    member.tenant
}

/// Count the accounts of every company.
///
/// Use it when an administrator asks how large the service is. Read-only. Returns: `result`, the count.
#[tool(reads, stable, allow = is_admin, scopes = ["all"])]
fn count_accounts() -> u32 {
    2
}

/// Count the invoices that are still open.
///
/// Use it when the user asks what is still to be paid. Read-only. Returns: `result`, the count.
#[tool(reads, stable, scopes = ["all"])]
fn count_invoices() -> u32 {
    3
}

/// One of the service's ledgers.
#[resource(uri = "ledgers://{name}", allow = is_admin)]
fn ledger(
    /// Which ledger to open.
    #[arg(complete = |_| vec!["payroll".into()])]
    name: String,
) -> String {
    name
}

/// One of a company's boards.
#[resource(uri = "boards://{tenant}/{number}")]
fn board(
    #[arg(claims)] member: Member,
    /// Short name of the company.
    #[arg(complete = |_| vec!["acme".into(), "globex".into()])]
    tenant: String,
    /// Which of its boards to open.
    number: u32,
) -> Result<String> {
    let own = (member.tenant == tenant).then(|| number.to_string());
    own.ok_or_else(|| Error::not_found("There is no such board."))
}

/// Draft the yearly report.
#[prompt(scopes = ["all"])]
fn report(
    /// Whom the report is about.
    #[arg(complete = |_| vec!["payroll".into()])]
    name: String,
) -> String {
    name
}

fn server() -> Server {
    Server::new("tenants")
        .tools(tools![get_tenant, count_accounts, count_invoices])
        .resources(resources![ledger, board])
        .prompts(prompts![report])
}

fn serve() -> (tokio::runtime::Runtime, Client, Client) {
    let ada = Caller::new("ada", ["all"])
        .with_claim("tenant", "acme")
        .with_claim("role", "admin");
    let mut options = Options::default();
    for (token, caller) in [(ADA, ada), (BOB, Caller::new("bob", ["own"]))] {
        options.http.tokens.push(BearerToken {
            token: Secret::new(token),
            caller,
        });
    }
    let service = server().into_service(options).unwrap();
    let (runtime, address) = super::mounted::serve(Router::new().route_service("/mcp", service));
    let client = Client::new(address);
    (runtime, client.bearer(ADA), client.bearer(BOB))
}

#[test]
fn claims_are_an_argument_that_the_model_neither_sees_nor_sets() {
    let (_runtime, ada, _) = serve();
    let list = Reply::read(ada.send("tools/list", json!({}))).result();
    assert_eq!(list["tools"][0]["inputSchema"]["properties"], json!({}));
    assert_eq!(list["cacheScope"], "private");
    assert_eq!(ada.call("get_tenant", json!({})).answer()["result"], "acme");
    let forged = ada.call("get_tenant", json!({"member": {"tenant": "other"}}));
    assert_eq!(forged.answer()["error_type"], "invalid_input");
    let local = server().test_client().call("get_tenant", json!({}));
    assert_eq!(local.unwrap_err().error_code(), "FORBIDDEN");
}

#[test]
fn one_rule_decides_every_request_in_both_eras() {
    let (_runtime, ada, bob) = serve();
    let completing =
        |reference| json!({"ref": reference, "argument": {"name": "name", "value": ""}});
    for (ada, bob) in [
        (ada.legacy(json!({})), bob.legacy(json!({}))),
        (ada.clone(), bob.clone()),
    ] {
        for (method, key, count) in [
            ("tools/list", "tools", 3),
            ("prompts/list", "prompts", 1),
            ("resources/templates/list", "resourceTemplates", 2),
        ] {
            let list =
                |client: &Client| Reply::read(client.send(method, json!({}))).result()[key].take();
            assert_eq!(list(&ada).as_array().unwrap().len(), count);
            assert_eq!(list(&bob), json!([]));
        }
        for (method, params) in [
            ("tools/call", json!({"name": "count_accounts"})),
            ("tools/call", json!({"name": "get_tenant"})),
            (
                "prompts/get",
                json!({"name": "report", "arguments": {"name": "a"}}),
            ),
            ("resources/read", json!({"uri": "ledgers://a"})),
            (
                "completion/complete",
                completing(json!({"type": "ref/prompt", "name": "report"})),
            ),
            (
                "completion/complete",
                completing(json!({"type": "ref/resource", "uri": "ledgers://{name}"})),
            ),
        ] {
            let send = |client: &Client| {
                Reply::read(
                    client
                        .with("mcp-name", "ledgers://a")
                        .send(method, params.clone()),
                )
            };
            send(&ada).result();
            let refusal = send(&bob).json()["error"]["message"].to_string();
            assert!(
                refusal.contains("There is no") && !refusal.contains("Did you mean"),
                "{method}: {refusal}"
            );
        }
    }
    let subscribe = |client: &Client| {
        Reply::read(
            client
                .legacy(json!({}))
                .send("resources/subscribe", json!({"uri": "ledgers://a"})),
        )
    };
    subscribe(&ada).result();
    assert!(subscribe(&bob).json()["error"].is_object());
    assert!(
        !bob.call("count_account", json!({}))
            .body
            .contains("Did you mean")
    );
}

#[test]
fn a_confirmation_stays_in_its_tenant_and_outlives_its_token() {
    let pay = crate::support::builder("pay", plaintool::Effect::Adds)
        .claims::<Option<Member>>()
        .run(|call| async move { Ok(call.claims::<Member>()?.tenant) });
    let client = crate::support::client([pay]).without_asking();
    let ada = |tenant: &str, serial: u32| {
        let caller = Caller::unrestricted("ada").with_claim("tenant", tenant);
        client.as_caller(caller.with_claim("uti", serial))
    };
    let question = ada("acme", 1).call("pay", json!({})).unwrap_err();
    let agreed = json!({"confirmation": question.confirmation()});
    let elsewhere = ada("globex", 1).call("pay", agreed.clone());
    assert_eq!(elsewhere.unwrap_err().error_code(), "NOT_CONFIRMED");
    assert_eq!(
        ada("acme", 2).call("pay", agreed).unwrap()["result"],
        "acme"
    );
}

#[test]
fn no_other_tenant_is_suggested_while_a_variable_is_open() {
    let (_runtime, ada, _) = serve();
    let suggested = |chosen: Value| {
        let params = json!({
            "ref": {"type": "ref/resource", "uri": "boards://{tenant}/{number}"},
            "argument": {"name": "tenant", "value": ""},
            "context": {"arguments": chosen},
        });
        Reply::read(ada.send("completion/complete", params)).result()["completion"]["values"].take()
    };
    assert_eq!(suggested(json!({})), json!([]));
    assert_eq!(suggested(json!({"number": "1"})), json!(["acme"]));
}
