import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
import yaml

from sourcette import Index, SourcetteError
from sourcette.queries.installation import own_requirement
from sourcette.schedules.interval import cron_times, parse_interval
from systems import needs_posix
from trees import write_tree

AWKWARD = 'it\'s 100% "my" $HOME \\\\% `x` é'


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCETTE_SKIP", "text,graph,history,ranking,embeddings")
    root = write_tree(tmp_path / AWKWARD, {"a.txt": "one\n"})
    monkeypatch.chdir(root)
    return root


def runs(path):
    return Index(path).sql("SELECT project, trigger, total_files FROM sync_runs").rows()


@pytest.mark.parametrize(
    ("every", "times"),
    [
        ("1m", "* * * * *"),
        ("15m", "*/15 * * * *"),
        (" 15 Minutes", "*/15 * * * *"),
        ("60m", "0 * * * *"),
        ("1h60m", "0 */2 * * *"),
        ("24h", "0 0 * * *"),
        ("daily", "0 0 * * *"),
        ("7d", "0 0 * * 0"),
    ],
)
def test_intervals_become_cron_times(every, times):
    assert cron_times(parse_interval(every)) == times


@pytest.mark.parametrize("every", ["", "15", "0m", "-5m", "1.5h", "30s", "2 months", "15m; ls"])
def test_what_is_no_interval_is_refused(every):
    with pytest.raises(SourcetteError, match="write it like 15m"):
        parse_interval(every)


def test_an_interval_that_cron_would_run_unevenly_names_its_neighbours(command, project):
    assert "use 30m or 1h, or --format systemd" in command("schedule", "--every", "45m").stderr
    assert "=45min" in command("schedule", "--every", "45m", "--format", "systemd").stdout


@needs_posix
@pytest.mark.parametrize("through_cron", [True, False])
def test_the_cron_line_indexes_quietly_from_a_bare_environment(
    command, project, home, through_cron
):
    *times, line = command("schedule", "--every", "15m").stdout.rstrip("\n").split(" ", 5)
    assert times == ["*/15", "*", "*", "*", "*"]
    if through_cron:
        assert "%" not in re.sub(r"\\.", "", line)
        line = re.sub(r"\\([%\\])", r"\1", line)
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(["/bin/sh", "-c", line], cwd=home, env=environment, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert runs(project / "index.db") == [(AWKWARD, "schedule", 1)]
    assert Index(project / "index.db").source("a.txt") == "one\n"  # Attached for this shell too.


def test_a_job_for_an_index_with_projects_names_no_folder(command, project):
    Index().sync()
    assert " index --db " in command("schedule").stdout
    assert " index --registered --db " in command("schedule", "--registered").stdout


def test_a_line_break_in_a_path_cannot_start_another_job(command, tmp_path):
    folder = write_tree(tmp_path / "a\n* * * * * b", {})
    for kind in ("cron", "systemd", "github"):
        done = command("schedule", folder, "--format", kind)
        assert (done.returncode, done.stdout) == (2, "")


def test_the_systemd_units_quote_their_paths_and_verify(command, project, tmp_path):
    assert command("schedule", "--format", "systemd", "--output", tmp_path / "u").returncode == 0
    service, timer = sorted((tmp_path / "u").iterdir())
    assert f'"{tmp_path}/' + r"""it's 100%% \"my\" $$HOME \\\\%% `x` é" """ in service.read_text()
    assert "OnUnitActiveSec=15min" in timer.read_text()
    if shutil.which("systemd-analyze"):
        done = subprocess.run(["systemd-analyze", "verify", service, timer], capture_output=True)
        assert b"sourcette-" not in done.stdout + done.stderr


@needs_posix
def test_the_github_job_spares_unchanged_files_of_a_fresh_checkout(command, project, tmp_path):
    text = command("schedule", "--format", "github", "--requirement", "git+https://x/y: #z").stdout
    workflow = yaml.safe_load(text)
    assert workflow[True]["schedule"] == [{"cron": "*/15 * * * *"}]  # YAML reads `on` as true.
    steps = {step.get("name"): step for step in workflow["jobs"]["index"]["steps"]}
    assert steps["Install sourcette"]["env"] == {"REQUIREMENT": "git+https://x/y: #z"}
    script = steps["Refresh the index"]["run"].replace("sourcette ", '"$0" -m sourcette ', 1)

    def run_on_a_new_machine(number):
        checkout = tmp_path / "checkout"
        shutil.rmtree(checkout, ignore_errors=True)
        write_tree(checkout, {"a.txt": "one\n", "b.txt": f"{number}\n"})
        state = {"RUNNER_TEMP": str(tmp_path), "XDG_STATE_HOME": str(tmp_path / f"state{number}")}
        arguments = ["sh", "-c", script, sys.executable]
        return json.loads(subprocess.check_output(arguments, cwd=checkout, env=os.environ | state))

    assert [run_on_a_new_machine(n)["indexed_files"] for n in (1, 2)] == [2, 1]
    assert Index(tmp_path / "sourcette/index.db").source("b.txt") == "2\n"


def test_a_weekly_github_job_outlasts_the_weeks_limit_on_caches_and_artifacts(command, project):
    def workflow(every):
        return yaml.safe_load(command("schedule", "--format", "github", "--every", every).stdout)

    def caches(job):
        return [step["with"] for step in job["steps"] if "actions/cache" in step.get("uses", "")]

    assert list(workflow("1d")["jobs"]) == ["index"]
    weekly = workflow("1w")
    sunday, midweek = (entry["cron"] for entry in weekly[True]["schedule"])
    assert (sunday[-1], midweek[-1]) == ("0", "3")
    indexing, keeping = weekly["jobs"].values()
    assert indexing["if"] == f"github.event.schedule != '{midweek}'"
    assert keeping["if"] == f"github.event.schedule == '{midweek}'"
    assert caches(keeping) == caches(indexing)[:2] != []
    assert indexing["steps"][-2]["with"]["retention-days"] > 14


@needs_posix
def test_an_evicted_cache_is_made_up_for_by_the_last_artifact(command, project, tmp_path):
    workflow = yaml.safe_load(command("schedule", "--format", "github").stdout)
    [step] = [
        step for step in workflow["jobs"]["index"]["steps"] if "gh run" in step.get("run", "")
    ]
    assert step["if"] == "steps.cache.outputs.cache-matched-key == ''"
    # The newest run, 9, is this one, which has no artifact yet.
    gh = 'gh() { if [ $2 = list ]; then echo 9 8 7; else [ $3 != 9 ] && echo "$3 $5 $7"; fi; }\n'
    environment = {"RUNNER_TEMP": "/runner", "GITHUB_WORKFLOW": "sourcette"}
    fetched = subprocess.check_output(["sh", "-ec", gh + step["run"]], env=environment, text=True)
    assert fetched == "8 sourcette-index /runner/sourcette\n"


@pytest.mark.parametrize("kind", ["systemd", "github", "pull-request"])
def test_reports_a_digest_and_the_check_follow_the_refresh(command, project, tmp_path, kind):
    extras = ["--report", "overview", "--digest", "--url", "https://example.org/i", "--check"]
    assert (
        command("schedule", "--format", kind, *extras, "--output", tmp_path / "j").returncode == 0
    )
    job = min((tmp_path / "j").iterdir())
    commands = re.findall(r"sourcette (index|report|digest|check) (.*)", job.read_text())
    names, arguments = zip(*commands[-4:], strict=True)
    assert names == ("index", "report", "digest", "check")
    since = '--since "$BASE"' if kind == "pull-request" else "--since 7d --by-clock"
    assert arguments[2].startswith(f"{since} --url https://example.org/i --all --db ")
    if kind != "systemd" and shutil.which("actionlint"):
        subprocess.run(["actionlint", job], check=True)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--digest", "--every", "15m"], "whole hours or days"),
        (["--report", "overveiw"], "overview"),
        (["--digest", "--url", "example.org"], "is not an address"),
    ],
)
def test_a_job_that_would_fail_every_time_is_refused(command, project, options, said):
    done = command("schedule", *options)
    assert (done.returncode, said in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (
            {
                "url": "https://me:key@example.com/s.git",
                "vcs_info": {"vcs": "git", "commit_id": "a"},
            },
            "git+https://example.com/s.git@a",
        ),
        ({"url": "https://example.com/s.whl"}, "https://example.com/s.whl"),
        ({"url": "file:///nowhere/s.whl"}, None),
        ({}, None),
    ],
)
def test_the_github_job_installs_from_where_we_came_and_never_by_name(
    monkeypatch, tmp_path, command, origin, expected
):
    write_tree(tmp_path, {"direct_url.json": json.dumps(origin)})
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(tmp_path))
    assert own_requirement() == expected
    done = command("schedule", "--format", "github")
    assert (expected or "vars.SOURCETTE_REQUIREMENT") in done.stdout
    assert ("--requirement" in done.stderr) == (expected is None)
