"""Gemfile and gemspec files. `roots` are the folders that they put on the load path."""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    RUNTIME,
    Requirement,
    declaring,
    is_for_development,
)
from sourcette.stages.graph.manifests.common.scripts import (
    HASH_COMMENTS,
    literals,
    option,
    ruby_statements,
    uncommented,
)

_LIBRARY = """English abbrev base64 benchmark bigdecimal bundler cgi coverage csv date delegate
digest drb erb etc expect fcntl fiber fiddle fileutils find forwardable getoptlong io ipaddr irb
json logger matrix monitor mutex_m net objspace observer open-uri open3 openssl optparse ostruct
pathname pp prettyprint prime pstore psych pty racc rbconfig rdoc readline reline resolv ripper
rubygems securerandom set shellwords singleton socket stringio strscan syslog tempfile thread time
timeout tmpdir tsort un uri weakref yaml zlib"""
_STANDARD = frozenset(_LIBRARY.split())
_GEM = re.compile(r"""(^gem|\.add_\w*dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>](.*)""")
_GROUPS = re.compile(r"\bgroups?(?::| *=>) *(\[[^\]]*|%i.[\w ]*|\S+)")


def is_standard(name: str) -> bool:
    return name.partition("/")[0] in _STANDARD


def read(path: str, text: str) -> dict[str, Any]:
    code = uncommented(text, HASH_COMMENTS)
    requirements, roots, own = [], [], []
    for line, statement, blocks in ruby_statements(code):
        if found := _GEM.search(statement):
            method, name, rest = found.groups()
            versions = [word for word in literals(rest) if re.match(r"[~<>=!]|\d+(\.|$)", word)]
            scope = DEVELOPMENT if _is_for_development(method, rest, blocks) else RUNTIME
            requirements.append(Requirement(name, ", ".join(versions), scope, line))
            if folder := option(rest, "path"):
                roots.append(f"{folder}/lib")
    if path.lower().endswith(".gemspec"):
        own = re.findall(r"""\.name\s*=\s*["']([\w.-]+)""", code)[:1]
        listed = re.search(r"\.require_paths?\s*=\s*(?:%w)?(.*)", code)
        roots += re.findall(r"[\w/-]+", listed[1].replace(".freeze", "")) if listed else ["lib"]
    manifest = declaring(own, requirements) | {"roots": roots}
    if re.search(r"""(?m)(?:^\s*gem|\.add_\w*dependency)[ (]+(?:[a-z_]|"#)""", code):
        manifest["incomplete"] = "it computes the names of some gems"
    return manifest


def _is_for_development(method: str, options: str, blocks: list[str]) -> bool:
    written = [head.removesuffix(" do") for head in blocks if head.startswith("group")]
    written += _GROUPS.findall(options)
    groups = set(re.findall(r"\b[a-z_]{2,}\b(?!:)", " ".join(written))) - {"group", "true"}
    return "development" in method or (bool(groups) and all(map(is_for_development, groups)))
