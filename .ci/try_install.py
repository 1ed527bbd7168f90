"""Install sourcette into an empty environment, and run its main job outside the checkout.

    python .ci/try_install.py [wheel] [git] [lowest]

`wheel` builds and installs a wheel. `git` installs the last commit from its git URL. `lowest` takes
the lowest version that pyproject.toml allows of each dependency. This needs uv, git and ripgrep.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = ("overview", "tree", "graph", "health", "history", "search?q=total", "status")
MCP_TOOLS = """
import asyncio, os, sys
from mcp import ClientSession, StdioServerParameters, stdio_client
async def main():
    arguments = ["-m", "sourcette", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        print(await session.call_tool("grep", {"pattern": "^class Cart"}))
asyncio.run(main())
"""


def run(*command: str | Path, cwd: Path, expect: str = "") -> None:
    print("$", *(str(word).strip().partition("\n")[0] for word in command), flush=True)
    output = subprocess.check_output(command, cwd=cwd, encoding="utf-8", errors="replace")
    if expect not in output:
        sys.exit(f"{expect!r} is not in the output:\n{output}")


def install(kind: str, folder: Path) -> Path:
    """Make an environment in `folder`, and return the folder of its programs."""
    uv, environment = find_uv_bin(), folder / "environment"
    run(uv, "venv", "-q", "--python", sys.executable, environment, cwd=folder)
    if kind == "git":
        source = f"sourcette @ git+{CHECKOUT.as_uri()}"
    else:
        run(uv, "build", "-q", "--wheel", "--out-dir", folder, CHECKOUT, cwd=folder)
        source = str(next(folder.glob("*.whl")))
    pip_install = (uv, "pip", "install", "-q", "--python", environment)
    if kind == "lowest":
        lowest = ("--resolution", "lowest-direct", "-r", CHECKOUT / "pyproject.toml")
        run(*pip_install, *lowest, cwd=folder)
    run(*pip_install, source, cwd=folder)
    return environment / ("Scripts" if os.name == "nt" else "bin")


def main_job(programs: Path, folder: Path) -> None:
    """Index the sample project, search it, report on it, and open its pages."""
    project = shutil.copytree(CHECKOUT / "data", folder / "sample")
    identity = ("-c", "user.name=Sample", "-c", "user.email=sample@example.org")
    for arguments in (("init", "-q"), ("add", "."), ("commit", "--no-gpg-sign", "-qm", "Start")):
        run("git", *identity, *arguments, cwd=project)
    sourcette = programs / "sourcette"
    run(sourcette, "index", "sample", cwd=folder)
    run(sourcette, "grep", "^class Cart", cwd=folder, expect="cart.py")
    run(sourcette, "find", "shopping cart total", cwd=folder, expect="cart.py")
    run(sourcette, "symbols", "Cart", cwd=folder, expect="cart.py")
    run(sourcette, "refs", "Invoice.total", cwd=folder, expect=".py")
    run(sourcette, "duplicates", cwd=folder)
    run(sourcette, "check", "--suggest", cwd=folder, expect="[[rule]]")
    run(sourcette, "export", "--format", "parquet", "--output", "exported", cwd=folder)
    for report in ("overview", "architecture", "explore"):
        run(sourcette, "report", report, "--output", f"{report}.html", cwd=folder)
    run(programs / "python", "-c", MCP_TOOLS, cwd=folder, expect="cart.py")
    for page in PAGES:
        address = f"/index/-/{page}"
        run(programs / "datasette", "index.db", "--get", address, cwd=folder, expect="sample")


if __name__ == "__main__":
    for kind in sys.argv[1:] or ["wheel"]:
        if kind not in ("wheel", "git", "lowest"):
            sys.exit(__doc__)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = os.path.join(scratch, "state")
            main_job(install(kind, Path(scratch)), Path(scratch))
        print(f"{kind}: the main job works")
