use crate::support::Folder;

#[test]
fn a_saved_list_is_shown() {
    let folder = Folder::new();
    folder.write(
        "tools.json",
        r#"[{"name": "find", "description": "Find it."}]"#,
    );
    folder
        .run(["list", "tools.json"])
        .exits(0)
        .prints("Find it.");
}
