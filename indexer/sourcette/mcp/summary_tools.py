"""Tools that describe a file, a project and the index. A docstring is what the agent reads."""

from sqlite3 import Connection

from sourcette.core.decoding import printable
from sourcette.core.strings.units import counted, readable_size
from sourcette.index import Index
from sourcette.mcp.answers import Offset, Path, ProjectName, Row, one_line, page_of, some
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries import files
from sourcette.queries.asking import Project, list_projects
from sourcette.queries.coverage import coverage_summary
from sourcette.queries.graph.communities import communities, reading_order
from sourcette.queries.graph.cycles import cycles
from sourcette.queries.status import ProjectStatus
from sourcette.queries.tree.description import description
from sourcette.queries.tree.outline import definitions_in, file_facts, folder_contents, top_folders

_BRIEF_SECONDS = 2.0
"""How long to wait for a stage that an answer is better with, but can do without."""
_PROJECTS_SHOWN = 100


def file(index: FreshIndex, path: Path, project: ProjectName = None, offset: Offset = 0) -> str:
    """Describe a file and outline its definitions with their lines; or list a folder."""
    path, project = index.locate(path, project)
    with index.connect("files", project=project) as db:
        entry = files.entry(db, list_projects(db, project), path)
        if entry["kind"] == "directory":
            size = f"{counted(entry['total_files'], 'file')}, {readable_size(entry['total_size'])}"
            contents = page_of(folder_contents(db, entry), offset, "entries", _child)
            return f"{index.place(entry['project'], entry['path'])}: {size}\n{contents}"
    is_analysed = index.workspace.await_stages(["analysis"], _BRIEF_SECONDS)
    stages = ["graph", "analysis"] if is_analysed else ["graph"]
    with index.connect(*stages, project=entry["project"]) as db:
        entry = files.entry(db, list_projects(db, entry["project"]), path)
        facts, definitions = file_facts(db, entry), definitions_in(db, entry)
    details = [
        entry["language"] or entry["mime_type"],
        entry["lines"] and counted(entry["lines"], "line"),
        readable_size(entry["size"]),
        entry["role"] != "source" and entry["role"],
        entry["community"] and f"community {one_line(entry['community'])}",
        f"uses {counted(facts.uses, 'file')}, used by {facts.used_by}",
    ]
    lines = [
        f"{index.place(entry['project'], entry['path'])}: {', '.join(filter(None, details))}",
        one_line(facts.description),
        page_of(definitions, offset, "definitions", _definition),
    ]
    return "\n".join(filter(None, lines))


def _child(row: Row) -> str:
    if row["kind"] == "directory":
        return f"{row['name']}/  {counted(row['files'] or 0, 'file')}"
    return str(row["name"])


def _definition(row: Row) -> str:
    span = f"{row['line']}-{row['end_line']}  " if row["line"] else ""
    return span + one_line(row["signature"] or f"{row['kind']} {row['qualified_name']}")


def overview(index: FreshIndex, project: ProjectName = None) -> str:
    """Start here: what a project is, and its languages, folders, parts, key files and cycles."""
    with index.connect("files", project=project) as db:
        projects = list_projects(db, project)
        if len(projects) != 1:
            return printable(_choice_of_projects(db, projects))
        lines = _size_lines(db, projects[0], index.location)
    if index.workspace.await_stages(["analysis"], _BRIEF_SECONDS):
        lines += _analysis_lines(index, projects[0])
    else:
        lines.append("The code is still being analysed; ask again for communities and key files.")
    return "\n".join(map(printable, lines))


def _choice_of_projects(db: Connection, projects: list[Project]) -> str:
    if not projects:
        return "[no projects]"
    names = [f"{p.name} ({counted(files.totals(db, [p]).files, 'file')})" for p in projects]
    return f"Projects: {some(names, _PROJECTS_SHOWN)}. Give one as `project`."


def _size_lines(db: Connection, project: Project, location: str) -> list[str]:
    total, about = files.totals(db, [project]), description(db, project, location)
    source = [row for row in files.languages(db, [project], "source") if row["language"]]
    languages = [f"{row['language']} {row['lines']}" for row in source]
    folders = [f"{row['name']}/ {row['files']}" for row in top_folders(db, project)]
    return [
        f"{project.name}: {counted(total.files, 'file')}, {counted(total.lines, 'line')}",
        *([f"From {about.path}: {about.text}"] if about else []),
        f"Its own source (lines): {some(languages, 8) or 'none'}",
        f"Folders (files): {some(folders, 25) or 'none'}",
    ]


def _analysis_lines(index: FreshIndex, project: Project) -> list[str]:
    lines = []
    if top := index.ask(communities, project=project.name).where(lambda row: not row["parent"]):
        lines.append(f"Communities ({len(top)}; largest first, with their words):")
        lines += [f"  {r['name']} ({r['size']}): {one_line(r['terms'])}" for r in top.head(15)]
    if reading := index.ask(reading_order, project=project.name, limit=12):
        lines += ["Read first:", *(f"  {row['path']}: {row['reason']}" for row in reading)]
    if found := index.ask(cycles, False, project=project.name):
        lines.append(f"Run-time cycles ({len(found)}; largest first, with one loop of each):")
        lines += [f"  {r['size']} files: {' -> '.join(r['example'][:8])}" for r in found.head(3)]
    with index.connect() as db:
        if coverage := coverage_summary(db, project):
            lines.append(f"Coverage: {coverage}")
    return lines


def status(index: FreshIndex) -> str:
    """Show the projects and their folders, which stages are built, and any sync's progress."""
    index.workspace.await_stages([], _BRIEF_SECONDS)
    state = Index(index.location).status()
    lines = [f"{state.location}  {readable_size(state.size)}"]
    if now := state.progress:
        of_total = f" of {now.total}" if now.total else ""
        lines.append(f"indexing {now.project}: {now.task}, {now.done}{of_total}")
    for project in state.projects[:_PROJECTS_SHOWN]:
        size = counted(project.files, "file")
        lines.append(f"{project.name}  {project.root or ''}  {size}; {_stages_text(project)}")
        lines += [f"  {text}" for text in (project.coverage, *project.notices) if text]
    if len(state.projects) > _PROJECTS_SHOWN:
        lines.append(f"and {counted(len(state.projects) - _PROJECTS_SHOWN, 'more project')}")
    return "\n".join(map(printable, lines))


def _stages_text(project: ProjectStatus) -> str:
    parts = []
    for state in ("not built", "behind"):
        if stages := [stage for stage, its_state in project.stages.items() if its_state == state]:
            parts.append(f"{state}: {', '.join(stages)}")
    return "; ".join(parts) or "every stage is built"
