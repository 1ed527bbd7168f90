"""Tools that describe a file, a project and the index. A docstring is what the agent reads."""

from typing import TYPE_CHECKING

from sourcette.core.decoding import printable
from sourcette.core.units import counted, readable_size
from sourcette.index import Index
from sourcette.mcp.answers import Offset, Path, ProjectName, Row, one_line, page_of, some
from sourcette.mcp.fresh_index import FreshIndex

if TYPE_CHECKING:
    import polars as pl

_BRIEF_SECONDS = 2.0
_PROJECTS_SHOWN = 100


def file(index: FreshIndex, path: Path, project: ProjectName = None, offset: Offset = 0) -> str:
    """Describe a file and outline its definitions with their lines; or list a folder."""
    path, project = index.locate(path, project)
    index.workspace.await_stages(["graph"], _BRIEF_SECONDS)
    entry = index.file(path, project=project)
    place = index.place(entry["project"], entry["path"])
    if entry["kind"] == "directory":
        children = index.sql(
            "SELECT name, total_files FROM files WHERE project = ? AND directory = ? ORDER BY name",
            (entry["project"], entry["path"]),
        )
        size = f"{counted(entry['total_files'], 'file')}, {readable_size(entry['total_size'])}"
        return f"{place}: {size}\n{page_of(children.to_dicts(), offset, 'entries', _child)}"
    with index.connect("graph", project=entry["project"]) as db:
        doc, imports, importers = db.execute(
            "SELECT coalesce((SELECT semantic_summary FROM summaries WHERE project = :project"
            " AND kind = 'file' AND subject = :path AND model != 'extracted'), doc),"
            " (SELECT count(*) FROM imports WHERE source_id = :id),"
            " (SELECT count(*) FROM imports WHERE target_id = :id) FROM nodes WHERE id = :id",
            entry,
        ).fetchone()
    facts = [
        entry["language"] or entry["mime_type"],
        entry["lines"] and counted(entry["lines"], "line"),
        readable_size(entry["size"]),
        *(role for role in ("test", "generated", "vendored") if entry[f"is_{role}"]),
        entry["community"] and f"community {one_line(entry['community'])}",
        f"imports {imports}, imported by {importers}",
    ]
    outline = index.sql(
        "SELECT line, end_line, kind, qualified_name, signature FROM nodes WHERE file = ?"
        " ORDER BY line, id",
        (entry["id"],),
    )
    lines = [f"{place}: {', '.join(filter(None, facts))}", one_line(doc)]
    return "\n".join(
        [*filter(None, lines), page_of(outline.to_dicts(), offset, "definitions", _definition)]
    )


def _child(row: Row) -> str:
    count = row["total_files"]
    return printable(row["name"] + ("" if count is None else f"/  {counted(count, 'file')}"))


def _definition(row: Row) -> str:
    span = f"{row['line']}-{row['end_line']}  " if row["line"] else ""
    return span + one_line(row["signature"] or f"{row['kind']} {row['qualified_name']}")


def overview(index: FreshIndex, project: ProjectName = None) -> str:
    """Start here: a project's size, languages, folders, subsystems, key files and cycles."""
    listed = index.files(project=project)
    if listed["project"].n_unique() > 1:
        sizes = listed.group_by("project").len().sort("project").rows()
        names = some(
            (f"{name} ({counted(count, 'file')})" for name, count in sizes), _PROJECTS_SHOWN
        )
        return printable(f"Projects: {names}. Give one as `project`.")
    if listed.is_empty():
        return "[no files]"
    project = listed["project"][0]
    folders = listed["path"].str.extract("^([^/]*/)")
    total = counted(int(listed["lines"].sum()), "line")
    lines = [
        f"{project}: {counted(listed.height, 'file')}, {total}",
        f"Languages (files): {_commonest(listed['language'], 8)}",
        f"Folders (files): {_commonest(folders, 25)}",
    ]
    if not index.workspace.await_stages(["analysis"], _BRIEF_SECONDS):
        lines.append("The code is still being analysed; ask again for subsystems and key files.")
        return "\n".join(map(printable, lines))
    communities = index.communities(project=project).to_dicts()
    if top := [row for row in communities if row["parent"] is None]:
        lines.append(f"Communities ({len(top)}; largest first, with their words):")
        lines += [f"  {c['name']} ({c['size']}): {one_line(c['terms'])}" for c in top[:15]]
    if reading := index.reading_order(project=project, limit=12).to_dicts():
        lines += ["Read first:", *(f"  {row['path']}: {row['reason']}" for row in reading)]
    if cycles := index.cycles(project=project).to_dicts():
        lines.append(f"Import cycles ({len(cycles)}; largest first, with one loop of each):")
        lines += [f"  {c['size']} files: {' -> '.join(c['example'][:8])}" for c in cycles[:3]]
    return "\n".join(map(printable, lines))


def _commonest(values: "pl.Series", most: int) -> str:
    counts = sorted(values.drop_nulls().value_counts().rows(), key=lambda row: (-row[1], row[0]))
    return some((f"{value} {count}" for value, count in counts), most) or "none"


def status(index: FreshIndex) -> str:
    """Show the projects and their folders, which stages are built, and any sync's progress."""
    index.workspace.await_stages([], _BRIEF_SECONDS)
    state = Index(index.location).status()
    lines = [f"{state.location}  {readable_size(state.size)}"]
    if now := state.progress:
        of_total = f" of {now.total}" if now.total else ""
        lines.append(f"indexing {now.project}: {now.task}, {now.done}{of_total}")
    for project in state.projects[:_PROJECTS_SHOWN]:
        missing = [stage for stage, word in project.stages.items() if word == "not built"]
        built = f"not built: {', '.join(missing)}" if missing else "every stage is built"
        lines.append(
            f"{project.name}  {project.root or ''}  {counted(project.files, 'file')}; {built}"
        )
        lines += [f"  {notice}" for notice in project.notices]
    if len(state.projects) > _PROJECTS_SHOWN:
        lines.append(f"and {counted(len(state.projects) - _PROJECTS_SHOWN, 'more project')}")
    return "\n".join(map(printable, lines))
