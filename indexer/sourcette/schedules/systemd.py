"""A service and its timer, for `systemctl --user`."""

import re

from sourcette.schedules.job import LocalJob, single_line


def systemd_files(job: LocalJob) -> dict[str, str]:
    # A timer never starts a service that still runs, so --wait cannot pile up.
    commands = [(*job.command, "--wait"), *job.follow_ups]
    service = [
        "[Unit]",
        "Description=Refresh a sourcette index",
        "",
        "[Service]",
        "Type=oneshot",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.environment.items()),
        *map(_exec_start, commands),
        "KillSignal=SIGINT",
        "Nice=10",
    ]
    timer = [
        f"# Start it with: systemctl --user enable --now {job.name}.timer",
        "[Unit]",
        "Description=Refresh a sourcette index at intervals",
        "",
        "[Timer]",
        "OnActiveSec=1min",
        f"OnUnitActiveSec={job.minutes}min",
        "AccuracySec=10s",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return {
        f"{job.name}.{kind}": "\n".join([f"# ~/.config/systemd/user/{job.name}.{kind}", *lines, ""])
        for kind, lines in (("service", service), ("timer", timer))
    }


def _exec_start(command: tuple[str, ...]) -> str:
    # systemd refuses a program whose path has one of these characters, but not an argument.
    prefix = ["/usr/bin/env"] if re.search(r"""["'\\$]""", command[0]) else []
    words = [_quoted(word.replace("$", "$$")) for word in [*prefix, *command]]
    return f"ExecStart={' '.join(words)}"


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.:=+-]+", word, re.ASCII):
        return word
    escaped = single_line(word).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'
