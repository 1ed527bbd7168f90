"""Running a notebook's cells in a kernel of this interpreter."""

import asyncio
import logging
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from sourcette.core import errors
from sourcette.core.errors import SourcetteError
from sourcette.report.running.parameters import Parameters

_LONGEST_SOCKET_PATH = 90
"""Systems allow about 104 bytes, and Jupyter adds a suffix."""


class _OwnKernel(AsyncKernelManager):
    """Starts the running interpreter, whichever kernels are installed or the notebook names."""

    @property
    def kernel_spec(self) -> KernelSpec:
        # -P keeps the working directory's modules from standing in for the kernel's own.
        launch = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        options = ["--HistoryManager.enabled=False", "--InteractiveShell.colors=nocolor"]
        return KernelSpec(argv=[*launch, *options], language="python")


def execute(
    notebook: NotebookNode,
    name: str,
    parameters: Parameters,
    folder: Path | None,
    on_cell: Callable[[int], None],
) -> None:
    """Fill in the notebook's outputs, running in `folder` or else in an empty one."""
    with (
        tempfile.TemporaryDirectory(prefix="sourcette-", ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as log,
    ):
        quiet = logging.Logger(__name__, logging.CRITICAL)
        kernel = _OwnKernel(connection_file=os.path.join(scratch, "kernel.json"), log=quiet)
        if os.name == "posix" and len(os.fsencode(scratch)) < _LONGEST_SOCKET_PATH:
            # Sockets in a private folder: no port that another user could reach or take.
            kernel.transport, kernel.ip = "ipc", os.path.join(scratch, "socket")
        client = NotebookClient(notebook, kernel, log=quiet, record_timing=False)
        # A profile of its own, so that the user's start-up scripts do not change a report.
        environment = {**os.environ, **parameters.environment(), "IPYTHONDIR": scratch}
        options = {"cwd": folder or scratch, "env": environment, "stdout": log, "stderr": log}
        asyncio.run(_run_cells(client, kernel, options, name, log, on_cell))


async def _run_cells(
    client: NotebookClient,
    kernel: AsyncKernelManager,
    options: dict[str, Any],
    name: str,
    log: IO[bytes],
    on_cell: Callable[[int], None],
) -> None:
    try:
        await kernel.start_kernel(**options)
        try:
            await client.async_start_new_kernel_client()
        except RuntimeError as error:
            raise SourcetteError(f"cannot start a notebook kernel: {error}{_tail(log)}") from None
        for position, cell in enumerate(client.nb.cells):
            on_cell(position)
            place = f"{name}, cell {position + 1}"
            try:
                count = client.code_cells_executed + 1
                await client.async_execute_cell(cell, position, execution_count=count)
            except CellExecutionError as error:
                raise SourcetteError(_failure(error, place, cell)) from None
            except DeadKernelError:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None  # nbclient's name for Ctrl-C too
                raise SourcetteError(
                    f"{place}: the kernel died, perhaps for lack of memory{_tail(log)}"
                ) from None
        # An orderly exit, which closes the files that the notebook left open.
        await kernel.shutdown_kernel()
    finally:
        if client.kc is not None:
            client.kc.stop_channels()
        if kernel.has_kernel:
            await kernel.shutdown_kernel(now=True)


def _failure(error: CellExecutionError, place: str, cell: NotebookNode) -> str:
    if error.ename in vars(errors):  # One of ours, whose message names its cause and remedy.
        return error.evalue
    code = "\n".join(f"    {line}" for line in cell.source.splitlines()[:20])
    return f"{place} failed with {error.ename}: {error.evalue}\n\n{code}\n\nNothing was written."


def _tail(log: IO[bytes]) -> str:
    """Return the last lines that the kernel printed, indented."""
    log.seek(0)
    return "".join(
        f"\n    {line}" for line in log.read().decode(errors="replace").splitlines()[-5:]
    )
