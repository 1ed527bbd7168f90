"""The commands, each loaded only when it is run.

To add one, give it a row in `COMMANDS` and write a click command called `<name>_command` in the
module that the row names. One that lists the answer to a query needs only this:

    @click.command()
    @click.argument("name")
    @prints_table("project", "place", "caller", if_empty="nothing calls {name}")
    def callers_command(index: Index, name: str, **scope: Any) -> Table:
        '''List the calls of NAME.'''
        return index.ask(callers, name, **scope)
"""

# Each command's module in this package, and its line in `sourcette --help`.
COMMANDS = {
    "index": ("indexing", "Index folders, or refresh the projects in the index"),
    "status": ("status", "Show what is indexed, how large it is and how old"),
    "forget": ("indexing", "Drop a project from the index"),
    "watch": ("watching", "Keep the index fresh as files change"),
    "schedule": ("schedule", "Print a cron, systemd or GitHub job that refreshes the index"),
    "serve": ("serving", "Index in the background, watch, and serve the pages"),
    "grep": ("grep", "Search with ripgrep's flags and output"),
    "files": ("questions.files", "List files, or show one entry"),
    "find": ("questions.ranked", "Rank files for a question, name or path"),
    "symbols": ("questions.ranked", "Look up definitions across projects"),
    "definition": ("questions.references", "Show where the name at a place is defined"),
    "refs": ("questions.references", "List every use of a definition"),
    "callers": ("questions.references", "List what calls a definition"),
    "callees": ("questions.references", "List what a definition calls"),
    "implementations": ("questions.references", "List what extends a type or overrides a method"),
    "deps": ("questions.dependencies", "List the files and packages that a file uses"),
    "dependents": ("questions.dependencies", "List what uses a file or package"),
    "path": ("questions.dependencies", "Show the shortest chain of uses between two files"),
    "cycles": ("questions.dependencies", "List cycles of dependence and what breaks them"),
    "impact": ("questions.impact", "List the files and tests that a change can reach"),
    "routes": ("questions.routes", "List HTTP routes with their handlers"),
    "duplicates": ("questions.findings", "List groups of files that are nearly the same"),
    "unreferenced": ("questions.findings", "List definitions that nothing refers to"),
    "untested": ("questions.findings", "List files that no test reaches"),
    "packages": ("questions.packages", "List what the manifests declare, with versions"),
    "undeclared": ("questions.packages", "List packages that are imported but not declared"),
    "unimported": ("questions.packages", "List declared packages that nothing uses"),
    "hotspots": ("questions.history", "List the files or functions where change meets complexity"),
    "owners": ("questions.history", "List who wrote a file or folder, and whom to ask"),
    "log": ("questions.history", "List the commits of a file or folder"),
    "trends": ("questions.history", "Show how size, complexity and cycles have moved"),
    "check": ("rules", "Apply the rules in sourcette.toml"),
    "digest": ("rules", "Say what got worse and what got better"),
    "report": ("report", "Run a notebook against the index"),
    "explain": ("explain", "Write summaries of files and subsystems"),
    "export": ("exchange", "Write the index in another format"),
    "import": ("exchange", "Make a project from another tool's file"),
    "repos": ("repos", "Keep the registry of repositories"),
    "mcp": ("mcp", "Serve the index to coding agents over stdio"),
    "agent": ("agent", "Set coding agents up to use the index"),
}
