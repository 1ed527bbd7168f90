"""Gemfile and gemspec files, read as text."""

import re
from collections.abc import Collection
from typing import Any

_LIBRARY = """English abbrev base64 benchmark bigdecimal bundler cgi coverage csv date delegate
digest drb erb etc expect fcntl fiber fiddle fileutils find forwardable getoptlong io ipaddr irb
json logger matrix monitor mutex_m net objspace observer open-uri open3 openssl optparse ostruct
pathname pp prettyprint prime pstore psych pty racc rbconfig rdoc readline reline resolv ripper
rubygems securerandom set shellwords singleton socket stringio strscan syslog tempfile thread time
timeout tmpdir tsort un uri weakref yaml zlib"""
_STANDARD = frozenset(_LIBRARY.split())
_GEM = re.compile(r"""(?:^\s*gem|\.add_\w*dependency)[ (]+(?:["']|%q<)([\w.-]+)(.*)""", re.M)
_PATH = re.compile(r"""path(?::| *=>) *["']([^"']+)""")


def is_standard(name: str) -> bool:
    return name.partition("/")[0] in _STANDARD


def providers(name: str, known: Collection[str]) -> list[str]:
    """`require "a_b"` or `require "a/b"` loads the gem `a_b`, `ab` or `a-b`."""
    plain = re.sub(r"[-_]", "", name)
    same = [each for each in known if re.sub(r"[-_]|-ruby$|^ruby-", "", each) == plain]
    return same or [each for each in known if each.startswith(f"{name}-")]


def read(path: str, text: str) -> dict[str, Any]:
    code = re.sub(r"(?m)^\s*#.*", "", text)
    gems = _GEM.findall(code)
    roots = [f"{found[1]}/lib" for _, rest in gems if (found := _PATH.search(rest))]
    own = []
    if path.lower().endswith(".gemspec"):
        own = re.findall(r"""\.name\s*=\s*["']([\w.-]+)""", code)[:1]
        listed = re.search(r"\.require_paths?\s*=\s*(?:%w)?(.*)", code)
        roots += re.findall(r"[\w/-]+", listed[1].replace(".freeze", "")) if listed else ["lib"]
    return {"publishes": own, "declares": [name for name, _ in gems], "roots": roots}
