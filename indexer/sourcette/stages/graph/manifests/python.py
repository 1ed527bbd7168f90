"""pyproject.toml, setup.cfg, setup.py, Pipfile and requirements files."""

import ast
import configparser
import re
import sys
import warnings
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from sourcette.stages.graph.manifests.formats import Unreadable, names, read_toml, strings, table
from sourcette.stages.graph.paths import name_of

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\]|--)|.*[#&]egg=([\w.-]+)")
_AFFIXES = re.compile(r"^(?:python_|py_?|django_|ruamel_)|_(?:python|py|binary|headless|cffi)$")
# Modules of other Python versions than the one that runs this.
_OTHER_STANDARD = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt
distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau
telnetlib uu xdrlib __builtin__ __main__ ConfigParser Queue StringIO cPickle cStringIO httplib
urllib2 urlparse"""
STANDARD = sys.stdlib_module_names | frozenset(_OTHER_STANDARD.split())
_IMPORTED_AS = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "pillow": "pil",
    "scikit_learn": "sklearn",
    "scikit_image": "skimage",
    "opencv_python": "cv2",
    "opencv_python_headless": "cv2",
    "opencv_contrib_python": "cv2",
    "mysqlclient": "mysqldb",
    "protobuf": "google",
    "djangorestframework": "rest_framework",
    "pycryptodome": "crypto",
    "grpcio": "grpc",
    "gitpython": "git",
    "dnspython": "dns",
    "setuptools": "pkg_resources",
    "pymupdf": "fitz",
    "django_filter": "django_filters",
    "websocket_client": "websocket",
    "pygobject": "gi",
    "pymongo": "bson",
    "matplotlib": "mpl_toolkits",
    "pytest": "_pytest",
    "pywin32": "win32api",
    "django_cors_headers": "corsheaders",
    "apache_airflow": "airflow",
    "biopython": "bio",
}
_NAMESPACES = ("google", "azure", "zope", "jaraco", "ruamel", "backports", "opentelemetry")


def is_standard(name: str) -> bool:
    return name in STANDARD


def providers(name: str, known: Collection[str]) -> list[str]:
    if name in known:
        return [name]
    return [each for each in known if name.lower() in _import_names(each)]


@lru_cache(maxsize=10_000)
def _import_names(distribution: str) -> frozenset[str]:
    name = re.sub(r"[-_.]+", "_", distribution).lower()
    first = name.partition("_")[0]
    namespace = first if first in _NAMESPACES else name
    return frozenset({name, _AFFIXES.sub("", name), _IMPORTED_AS.get(name, name), namespace})


def read(path: str, text: str) -> dict[str, Any]:
    name = name_of(path).lower()
    if name == "pyproject.toml":
        return _pyproject(read_toml(text))
    if name == "pipfile":
        data = read_toml(text)
        return _manifest([], [*names(data, "packages"), *names(data, "dev-packages")], [])
    if name == "setup.cfg":
        return _setup_cfg(text)
    return _setup_py(text) if name == "setup.py" else _manifest([], text.splitlines(), [])


def _manifest(own: list[str], requirements: Iterable[str], roots: list[str]) -> dict[str, Any]:
    found = [match[1] or match[2] for match in map(_REQUIREMENT.match, requirements) if match]
    declares = [name for name in found if name != "python" and not name.endswith(".whl")]
    return {"publishes": own[:1], "declares": declares, "roots": roots}


def _pyproject(data: dict[str, Any]) -> dict[str, Any]:
    tool, poetry = table(data, "tool"), table(data, "tool", "poetry")
    required = strings(data, "project", "dependencies") + strings(tool, "uv", "dev-dependencies")
    for groups in (
        table(data, "project", "optional-dependencies"),
        table(data, "dependency-groups"),
        table(tool, "pdm", "dev-dependencies"),
    ):
        required += [each for group in groups.values() for each in strings(group)]
    for group in (poetry, *table(poetry, "group").values()):
        required += names(group, "dependencies") + names(group, "dev-dependencies")
    wheel = table(tool, "hatch", "build", "targets", "wheel")
    listed = poetry.get("packages")
    roots = [
        *strings(tool, "setuptools", "packages", "find", "where"),
        *strings(tool, "setuptools", "package-dir", ""),
        *(
            root
            for each in (listed if isinstance(listed, list) else ())
            for root in strings(each, "from")
        ),
        *(package.rpartition("/")[0] for package in strings(wheel, "packages")),
        *strings(wheel, "sources") + names(wheel, "sources"),
        *strings(tool, "pdm", "build", "package-dir"),
        *strings(tool, "maturin", "python-source"),
        *strings(tool, "uv", "build-backend", "module-root"),
        *strings(tool, "pytest", "ini_options", "pythonpath"),
    ]
    return _manifest(strings(data, "project", "name") + strings(poetry, "name"), required, roots)


def _setup_cfg(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text, "setup.cfg")
    except (configparser.Error, AttributeError) as error:
        raise Unreadable(" ".join(str(error).split())) from None
    data = {section: dict(parser[section]) for section in parser.sections()}
    options = table(data, "options")
    lists = [options.get("install_requires"), *table(data, "options.extras_require").values()]
    roots = strings(data, "options.packages.find", "where")
    roots += re.findall(r"(?m)^\s*=\s*(\S+)", options.get("package_dir") or "")
    required = "\n".join(filter(None, lists)).splitlines()
    return _manifest(strings(data, "metadata", "name"), required, roots)


def _setup_py(text: str) -> dict[str, Any]:
    """Read the literal arguments of `setup()`. The file is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error)) from None
    assigned = {ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)}
    given: dict[str | None, Any] = {}
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
            for keyword in node.keywords:
                value = keyword.value
                value = assigned.get(value.id, value) if isinstance(value, ast.Name) else value
                try:
                    given[keyword.arg] = ast.literal_eval(value)
                except (ValueError, TypeError):
                    continue  # It is computed.
    lists = [given.get("install_requires"), given.get("tests_require")]
    lists += table(given, "extras_require").values()
    required = [each for group in lists for each in strings(group)]
    return _manifest(strings(given, "name"), required, strings(given, "package_dir", ""))
