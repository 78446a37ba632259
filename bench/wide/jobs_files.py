"""A folder.

The usual folder has 2,000 files of 4 kB, and the usual long file has 100,000 lines.
"""

from collections.abc import Iterator
from functools import cache, partial

from job import Bench, Job, Json, Tool

FILES = (20, 20_000)
LINES = (100, 1_000_000)


def text(lines: int) -> str:
    return "".join(f"Line {n + 1} of a file of plain notes.\n" for n in range(lines))


def jobs(bench: Bench) -> Iterator[Job]:
    @cache
    def tree(files: int) -> list[str]:
        root, notes = bench.folder / f"tree-{files}", text(120)
        for number in range(files):
            folder = root / f"part-{number // 500:02}/topic-{number // 20:04}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"note-{number:05}.md").write_text(notes)
        (folder / "the-last.txt").write_text("A needle.\n")
        (root / ".gitignore").write_text("*.log\nbuild/\n")
        return [bench.plaintool, "serve", str(root)]

    def find(tool: str, arguments: Json, last: str, files: int) -> Tool:
        return Tool(
            tree(files),
            tool,
            arguments,
            lambda page: any(item["path"].endswith(last) for item in page["items"]),
        )

    def read(at_end: bool, lines: int) -> Tool:
        (root := bench.folder / f"long-{lines}").mkdir(exist_ok=True)
        (root / "long.txt").write_text(text(lines))
        start = lines if at_end else 1
        return Tool(
            [bench.plaintool, "serve", str(root)],
            "read_file",
            {"path": "long.txt", "start_line": start},
            lambda part: part["text"].startswith(f"Line {start} of"),
        )

    searches: list[tuple[str, str, Json, str]] = [
        ("list_files", "first page", {"recursive": True}, ".md"),
        ("list_files", "one match", {"recursive": True, "glob": "*.txt"}, ".txt"),
        ("search_files", "first page", {"query": "plain"}, ".md"),
        ("search_files", "one match", {"query": "needle"}, ".txt"),
    ]
    for tool, label, arguments, last in searches:
        name = f"`{tool}`, {label}"
        yield Job(name, "files", FILES, partial(find, tool, arguments, last))
    yield Job("`read_file`, first part", "lines", LINES, partial(read, False))
    yield Job("`read_file`, last line", "lines", LINES, partial(read, True))
