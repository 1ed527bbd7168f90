"""Include folders, from compile_commands.json, CMake, Meson and makefiles."""

import posixpath
import re
from typing import Any

from sourcette.stages.graph.manifests.common.formats import Unreadable, read_json, strings
from sourcette.stages.graph.manifests.common.requirements import Requirement, declaring, line_at
from sourcette.stages.graph.paths import name_of

_C_AND_POSIX = """aio alloca assert byteswap complex cpio ctype dirent dlfcn elf endian err errno
execinfo fcntl features fenv float fmtmsg fnmatch ftw getopt glob grp iconv ifaddrs immintrin
inttypes iso646 langinfo libgen libintl limits link locale malloc math memory monetary mqueue netdb
paths poll pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic
stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string strings syscall sysexits
syslog tar termios tgmath threads time uchar ucontext ulimit unistd utime utmpx wchar wctype
windows wordexp"""
_CPP = """algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex
concepts condition_variable coroutine deque exception execution expected filesystem flat_map
flat_set format forward_list fstream functional future generator initializer_list iomanip ios
iosfwd iostream istream iterator latch limits list locale map mdspan memory memory_resource mutex
new numbers numeric optional ostream print queue random ranges ratio regex scoped_allocator
semaphore set shared_mutex source_location span spanstream sstream stack stacktrace stdexcept
stdfloat stop_token streambuf string string_view syncstream system_error thread tuple type_traits
typeindex typeinfo unordered_map unordered_set utility valarray variant vector version"""
_STANDARD = frozenset(
    [*_CPP.split(), *(form for name in _C_AND_POSIX.split() for form in (f"{name}.h", f"c{name}"))]
)
_FLAG = re.compile(r"""(?:^|[\s=])(?:-I|/I|-iquote|-isystem|-idirafter)\s*("[^"]+"|[^\s"']+)""")
_CMAKE = re.compile(r"(target_)?include_directories\s*\(([^)]*)\)", re.I)
_CMAKE_WORDS = ("PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER")
_HERE = re.compile(
    r"^(?:\$[({]srctree[)}]/)?\$[({](?:CMAKE_CURRENT_(?:SOURCE|LIST)_DIR|src|srcdir|CURDIR|PWD)[)}]"
)
_TOP = re.compile(r"^\$[({](?:\w+_SOURCE_DIR|srctree|top_srcdir)[)}]")
_ASSIGNMENT = re.compile(r"^(\w+)[ \t]*[:?]?=[ \t]*(\S.*)|^\s*set\s*\((\w+)\s+([^)]*)", re.M | re.I)


def is_standard(name: str) -> bool:
    return name in _STANDARD or name.startswith(("sys/", "arpa/", "netinet/", "bits/"))


def read(path: str, text: str) -> dict[str, Any] | None:
    """Return `folders`, relative to the file or, after a slash, to the top of the project."""
    name = name_of(path).lower()
    if name == "compile_commands.json":
        return _commands(read_json(text))
    text = re.sub(r"#.*", "", text)
    packages = []
    if name == "cmakelists.txt":
        listed = [words.split()[bool(target) :] for target, words in _CMAKE.findall(text)]
        found = [word for words in listed for word in words if word not in _CMAKE_WORDS]
        packages = [
            Requirement(each[1], each[2] or "", line=line_at(text, each.start()))
            for each in re.finditer(r"(?i)find_package\s*\(\s*(\w+)(?:\s+([\d.]+))?", text)
        ]
    elif name == "meson.build":
        found = re.findall(r"'([^']*)'", " ".join(words for _, words in _CMAKE.findall(text)))
    else:
        found = _FLAG.findall(text)
    values = {a or c: b or d for a, b, c, d in _ASSIGNMENT.findall(text)} if found else {}
    folders = []
    for written in found:
        expanded = re.sub(r"\$[({](\w+)[)}]", lambda used: values.get(used[1], used[0]), written)
        for word in expanded.split():
            word = re.sub(r"^\$<BUILD_INTERFACE:(.*)>$", r"\1", word.strip('"'))
            if not word.startswith("/"):
                folders.append(_TOP.sub("/.", _HERE.sub(".", word)))
    folders = [folder for folder in dict.fromkeys(folders) if "$" not in folder]
    return {"folders": folders} | declaring([], packages) if folders or packages else None


def _commands(entries: Any) -> dict[str, Any]:
    """Return the distinct lists of folders, and for each source which of them it uses."""
    if not isinstance(entries, list) and entries != {}:
        raise Unreadable("line 1: expected a list of commands")
    lists: dict[tuple[str, ...], int] = {}
    sources = {}
    for entry in entries:
        words = [*strings(entry, "command"), *strings(entry, "arguments")]
        directory = "".join(strings(entry, "directory"))
        folders = tuple(_absolute(directory, each) for each in _FLAG.findall(" ".join(words)))
        for source in strings(entry, "file"):
            sources[_absolute(directory, source)] = lists.setdefault(folders, len(lists))
    return {"lists": list(lists), "sources": sources}


def _absolute(directory: str, path: str) -> str:
    directory, path = (
        re.sub(r"^\w:", "", p.strip('"')).replace("\\", "/") for p in (directory, path)
    )
    return posixpath.normpath(posixpath.join(directory, path))
