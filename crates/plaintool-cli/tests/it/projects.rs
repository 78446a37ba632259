//! A project's folder is not mistaken for its server.

use crate::support::Folder;

#[test]
fn a_project_is_refused_with_the_way_to_its_server() {
    for (file, text, target) in [
        (
            "pyproject.toml",
            "[project.scripts]\nweather = 'w:main'",
            "-- uv run --directory . weather",
        ),
        (
            "weather.py",
            "from mcp.server import Server",
            "-- python weather.py",
        ),
        (
            "package.json",
            r#"{"bin": {"w": "dist/w.js"}}"#,
            "-- node dist/w.js",
        ),
        ("Cargo.toml", "", "-- cargo run"),
        ("go.mod", "", "-- go -C . run ."),
        ("w.csproj", "", "-- dotnet run --project w.csproj"),
        ("plaintool.toml", "", "place: plaintool.toml"),
        (".mcp.json", "{}", ".mcp.json --server"),
    ] {
        let folder = Folder::new();
        folder.write(file, text);
        for line in ["check .", "diff . .", "docs . --out out"] {
            folder.run(line.split(' ')).exits(2).says(target);
        }
    }
}

#[test]
fn the_files_of_a_project_that_is_no_server_can_be_listed_and_installed() {
    let folder = Folder::new();
    for (manifest, status) in [("flask", 0), ("mcp", 2)] {
        folder.write("requirements.txt", manifest);
        folder.run(["list", "."]).exits(status);
        folder
            .run(["install", ".", "--client", "cursor"])
            .exits(status);
    }
}
