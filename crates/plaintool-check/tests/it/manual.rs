//! The check mode of the manual's generated pages.

use std::path::Path;

use plaintool_check::manual;

#[test]
fn the_generated_pages_are_current() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for (name, page) in [
        ("rules.md", manual::rules_page()),
        ("client-limits.md", manual::limits_page()),
    ] {
        if std::env::var_os("PLAINTOOL_UPDATE").is_some() {
            std::fs::write(docs.join(name), &page).unwrap();
        }
        let saved = std::fs::read_to_string(docs.join(name)).unwrap();
        assert!(
            saved.lines().eq(page.lines()),
            "docs/{name} is stale. Run: PLAINTOOL_UPDATE=1 cargo test -p plaintool-check manual"
        );
    }
}
