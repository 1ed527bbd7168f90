"""What each file is for: its role.

A file has one of `settings.ROLES`. Of three kinds of evidence, the first that speaks wins:

1. What the project declares, in its `roles` setting or in `.gitattributes`. Macros there, and
   attribute files above the root or inside `.git`, are not read.
2. Where the file lies and what it is called.
3. Its content, which can show that a program wrote it or that it is a copy of a library
   (`role_clues.py`).

A test can also be generated, or vendored. `Roles` keeps those three facts apart, and the role is
the first that holds of vendored, generated and test.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from sourcette.core.kinds.languages import CODE, PROSE, extension_of


class Roles(NamedTuple):
    role: str
    is_test: bool
    is_generated: bool
    is_vendored: bool


def _any_of(*patterns: str, ignore_case: bool = False) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE if ignore_case else 0)


# Names of folders. Each pattern is matched against one whole name.

_VENDORED_FOLDER = _any_of(
    r"_?vendor(ed)?|third[_-]?party|3rd[_-]?party|node_modules|bower_components",
    r"site-packages|(?-i:Pods|Carthage)|\.yarn|jspm_packages",
    ignore_case=True,
)
_VENDORED_TOP_FOLDER = _any_of("deps|extern|external|externals|subprojects")
_STATIC_FOLDER = _any_of("assets|static|public|www|webapp|js|javascripts|css|stylesheets")
"""In one of these, `vendors` holds libraries. Elsewhere it is often a feature about sellers."""
_GENERATED_FOLDER = _any_of(r"_*generated_*|generated-sources|.+\.docset", ignore_case=True)
_TEST_FOLDER = _any_of(
    r"[Tt]ests?|__(tests?|mocks|snapshots|fixtures)__|selftests|e2e|cypress|unit_?tests?",
    r"[Tt]est[-_]?([Dd]ata|[Uu]tils?|[Hh]elpers?|fixtures|[Ss]upport|suite|cases|files|mocks)",
    r".+[-_.]tests|.+\.(\w*Tests?)|.*[a-zI]Tests|.+-testing-support|(?!(con|pro|at)tests)\w+tests",
)
_TEST_MODULE = _any_of(r"tests?[-_].+|.+[-_]test(-.+)?|fuzz(ing)?")
"""A whole module of tests, at the top of a project; further in, such a name is often a feature."""
_TEST_SOURCE_SET = _any_of(r"[a-z]\w*Test\w*|test[A-Z]\w*|it")
"""Below `src`, as Gradle and Maven name them."""
_EXAMPLE_FOLDER = _any_of(
    r"_?(examples?|samples?|demos?)|.+[-_ .](examples?|samples|demos?)",
    r"(example|sample|demo)[-_ ].+",
    ignore_case=True,
)
_DOCS_FOLDER = _any_of(r"docs?|documentation|.+[-_]docs|docs[-_].+|man", ignore_case=True)
_CONFIG_FOLDER = _any_of(
    r"\.(github|gitlab|circleci|devcontainer|husky|vscode|idea|mvn|storybook|cargo)",
    r".+\.(xcodeproj|xcworkspace)|buildSrc|build-logic|fastlane",
)
_TRANSLATIONS_FOLDER = _any_of(
    r"locales?|i18n|l10n|langs?|languages|translations|localization|.+\.lproj", ignore_case=True
)
_DATA_FOLDER = _any_of(r"data|datasets?|fixtures|seeds?|.+\.xcassets", ignore_case=True)
_SOURCE_FOLDER = _any_of(r"src|lib|app|pkg|internal|cmd|Sources?")
"""Below one of these, `docs` or `example` names a part of the program, as in `com/example`."""
_PACKAGE_ROOT = _any_of(r"java|kotlin|scala|groovy")

# Names of files. Each pattern is matched against the whole name.

_GENERATED_NAME = _any_of(
    r".*([.-]min\.(js|mjs|css)|\.(js|mjs|css)\.map|[.-](bundle|chunk|umd)\.(js|css)|\.snap)",
    r".*\.rtl\.css|.+\.(?=[a-f]*\d)[0-9a-f]{8,}\.(js|css)",  # Mirrored, or named by its hash.
    r".*(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.(go|cc|h|swift|dart)|_pb\.(js|rb|d\.ts))",
    r".*(\.g\.cs|\.[Dd]esigner\.cs|ModelSnapshot\.cs|\.(g|freezed)\.dart|\.gen\.(go|ts|js|tsx))",
    r".*[._]generated\.\w+|zz_generated\..*|.*\.pbxproj|gradlew(\.bat)?|mvnw(\.cmd)?",
    r".*(\.lockb?|\.lockfile|[-.]lock\.(json|yaml|hcl))|go(\.work)?\.sum|Package\.resolved",
    r"npm-shrinkwrap\.json|pylock\.toml",
)
_VENDORED_NAME = _any_of(
    r"[\w.-]+[-.@]v?\d+\.\d+\.\d+[\w.-]*\.(js|css)",  # A library is copied with its version.
    r"(jquery([.-]ui)?|modernizr|mootools)(\.slim)?(\.min)?\.(js|css)",
    r"bootstrap(\.bundle)?\.min\.(js|css)|(bootstrap|normalize|font-awesome)\.css",
)
_TEST_NAME = _any_of(
    r"test_.*\.(pyx?|rb|[ch]|cc|cpp|sh|go|rs|lua|[jt]s|pl|php|[rR]|jl|ml)",
    r"tests?\.(py|rs|[jt]s)|test-.*\.sh|.*_fuzz\.go|conftest\.py|setupTests\.\w+",
    r".*(_(tests?|unittest)\.\w+|[._]spec\.(rb|cr|lua|coffee|[cm]?[jt]sx?))",
    r".*\.(test|test-d|cy|e2e|e2e-spec)\.\w+(\.snap)?|global[-.](setup|teardown)\.[jt]s",
    r".*[a-z0-9](Tests?|IT)\.(java|kt|cs|php|scala|swift|groovy|m)|.*[a-z]Spec\.(scala|groovy)",
)
_HAS_NO_SPECS = frozenset(("c", "cpp", "csharp", "go", "java", "kotlin", "python", "rust")) | PROSE
"""In these languages a folder called `spec` holds a specification, not tests."""
_STORY_NAME = _any_of(r".*\.stor(y|ies)\.\w+")
_DOCS_NAME = _any_of(
    r"(README|([A-Z]+-)?LICEN[CS]E|UNLICENSE|COPYING|COPYRIGHT|NOTICE|AUTHORS|CONTRIBUT\w+|CREDITS|INSTALL"
    r"|CHANGELOG|CHANGES|HISTORY|NEWS|TODO|UPGRADING|MAINTAINERS|THANKS|PATENTS)([-_.].*)?",
)
_CONFIG_NAME = _any_of(
    r"\..*|.*\.env|CODEOWNERS|Procfile|Caddyfile|MANIFEST\.(in|MF)|py\.typed|robots\.txt",
    r"(.*[-_.])?(requirements|constraints)([-_.].*)?\.(txt|in)|setup\.py|noxfile\.py",
    r"Gemfile|Rakefile|Podfile|Vagrantfile|Jenkinsfile|SConstruct|Package(@.*)?\.swift|mix\.exs",
    r".*\.(gemspec|podspec|gradle|gradle\.kts|sbt|sln|slnx|\w+proj|props|targets|ruleset|nuspec)",
    r".*\.(conf|config|cnf|plist|xcconfig|entitlements|service|webmanifest|pro)",
    r".*_defconfig|.*\.(ya?ml|toml|ini|json|conf)\.(example|sample|dist)",
    r"(package|composer|deno|bower|lerna|nx|turbo|biome|renovate|vercel|angular|manifest)\.jsonc?",
    r".*([Cc]onfig|[Ss]ettings).*\.(jsonc?|json5|xml)|(pom|build|web|AndroidManifest)\.xml",
)
_TOOL_CONFIG_NAME = _any_of(
    r".*\.(config|conf)(\.\w+)?\.[cm]?[jt]s|[Gg](ulp|runt)file\.[jt]s",
    r"build\.rs|magefile\.go|(default|devenv|flake|shell)\.nix",
)
"""Inside a source folder, a file of such a name is a part of the program."""
_LOCALE = r"(?!go|js|ts|py|ui|db)[a-z]{2}([-_][A-Za-z]{2,4}|_(in)?formal)?"
_TRANSLATION_NAME = _any_of(rf"(.*[-_.])?{_LOCALE}\.([jt]s|php)")
_MESSAGES_NAME = _any_of(r"(messages|strings|labels)(_\w+)?\.(properties|xml)")

_BUILD_LANGUAGES = frozenset(
    ("cmake", "dockerfile", "just", "kconfig", "makefile", "meson", "starlark")
)
_SETTINGS_LANGUAGES = frozenset(("gomod", "ignore", "ini", "properties", "toml", "yaml"))
_ASSET_EXTENSIONS = frozenset(
    (
        *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".heic"),
        *(".ico", ".icns", ".cur", ".svg", ".svgz", ".psd", ".ai", ".eps", ".xcf", ".sketch"),
        *(".woff", ".woff2", ".ttf", ".otf", ".eot", ".ttc", ".glb", ".gltf", ".fbx", ".blend"),
        *(".mp3", ".wav", ".ogg", ".flac", ".m4a", ".aac", ".mp4", ".webm", ".mov", ".mkv", ".avi"),
    )
)
_DOCUMENT_EXTENSIONS = frozenset((".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".pptx"))


class _Place(NamedTuple):
    """What the folders on a path say about all that lies below them."""

    vendored: bool = False
    generated: bool = False
    test: bool = False
    spec: bool = False
    example: bool = False
    docs: bool = False
    help: bool = False
    config: bool = False
    translations: bool = False
    locale: bool = False
    """The translations into one language, as in `lang/de`."""
    data: bool = False
    in_source: bool = False


def folder_flags(folder: str) -> tuple[bool, bool]:
    """Return whether `folder` is one of tests, and whether it is vendored."""
    place = _place(folder)
    return place.test or place.spec, place.vendored


def file_roles(
    path: str,
    language: str | None,
    by_content: str | None = None,
    declared: Mapping[str, bool] | None = None,
) -> Roles:
    """Return what a file is for.

    `by_content` is what `role_by_content` said. `declared` has the roles that the project says the
    file has (true) or has not (false).
    """
    folder, _, name = path.rpartition("/")
    place, declared = _place(folder), declared or {}
    is_library = language in ("javascript", "css") and bool(_VENDORED_NAME.fullmatch(name))
    vendored = place.vendored or (is_library and by_content != "source") or by_content == "vendored"
    generated = place.generated or by_content == "generated" or _GENERATED_NAME.fullmatch(name)
    is_vendored = declared.get("vendored", vendored)
    is_generated = declared.get("generated", bool(generated))
    is_test = declared.get("test", _is_test(folder, name, language))
    if is_vendored:
        role = "vendored"
    elif is_generated:
        role = "generated"
    elif is_test:
        role = "test"
    else:
        if declared.get("docs") is False:
            place = place._replace(docs=False, example=False)
        stated = (role for role, holds in declared.items() if holds)
        role = next(stated, None) or _plain_role(place, name, language, at_top=not folder)
    return Roles(role, is_test, is_generated, is_vendored)


@lru_cache(maxsize=4096)
def _place(folder: str) -> _Place:
    if not folder:
        return _Place()
    parent, _, name = folder.rpartition("/")
    above = _place(parent)
    folders_above = parent.split("/")
    # Maven and Gradle keep tests out of `src/main`, and folders below `java` only name packages.
    in_package = above.in_source and any(map(_PACKAGE_ROOT.fullmatch, folders_above))
    if in_package:
        return above
    is_example = name == "examples" or (not above.in_source and _EXAMPLE_FOLDER.fullmatch(name))
    may_be_docs = not above.in_source and len(folders_above) <= 2  # As deep as `packages/ui/docs`.
    is_docs = name.endswith(".docc") or (may_be_docs and _DOCS_FOLDER.fullmatch(name))
    is_locale = _TRANSLATIONS_FOLDER.fullmatch(folders_above[-1]) and re.fullmatch(_LOCALE, name)
    return _Place(
        vendored=above.vendored or _names_vendored(folders_above[-1], name),
        generated=above.generated or bool(_GENERATED_FOLDER.fullmatch(name)),
        test=above.test or _names_tests(folders_above[-1], name),
        spec=above.spec or name in ("spec", "specs"),
        example=above.example or bool(is_example),
        docs=above.docs or bool(is_docs),
        help=above.help or name == "help",
        config=above.config or folder.startswith(".") or bool(_CONFIG_FOLDER.fullmatch(name)),
        translations=above.translations or bool(_TRANSLATIONS_FOLDER.fullmatch(name)),
        locale=above.locale or bool(is_locale),
        data=above.data or bool(_DATA_FOLDER.fullmatch(name)),
        in_source=above.in_source or bool(_SOURCE_FOLDER.fullmatch(name)),
    )


def _names_tests(outer: str, name: str) -> bool:
    """`outer` is the name of the folder around this one, which is empty at the top."""
    return bool(
        _TEST_FOLDER.fullmatch(name)
        or (not outer and _TEST_MODULE.fullmatch(name))
        or (outer == "src" and _TEST_SOURCE_SET.fullmatch(name))
    )


def _names_vendored(outer: str, name: str) -> bool:
    return bool(
        _VENDORED_FOLDER.fullmatch(name)
        or (not outer and _VENDORED_TOP_FOLDER.fullmatch(name))
        or (name == "vendors" and _STATIC_FOLDER.fullmatch(outer))
    )


def _is_test(folder: str, name: str, language: str | None) -> bool:
    place = _place(folder)
    if place.docs and language not in CODE:
        return False
    if place.test or (place.spec and language not in _HAS_NO_SPECS):
        return True
    if place.config or "src/main/" in folder:
        return False
    return (language in CODE or name.endswith(".snap")) and bool(_TEST_NAME.fullmatch(name))


def _plain_role(place: _Place, name: str, language: str | None, *, at_top: bool) -> str:
    """Return the role of a file that is neither vendored, generated nor a test."""
    extension = extension_of(name).lower()
    if extension in _ASSET_EXTENSIONS:
        return "asset"
    if place.example or _STORY_NAME.fullmatch(name):
        return "example"
    if place.docs or extension in _DOCUMENT_EXTENSIONS:
        return "docs"
    if place.help and language in ("html", "erb"):
        return "docs"
    if language in CODE:
        return _code_role(place, name, language)
    if (language in PROSE and language != "text") or _DOCS_NAME.fullmatch(name):
        return "docs"
    if place.config or _CONFIG_NAME.fullmatch(name):
        return "config"
    if place.translations or place.data or _MESSAGES_NAME.fullmatch(name):
        return "data"
    if language in _SETTINGS_LANGUAGES or (at_top and language in ("json", "xml")):
        return "config"
    return "docs" if at_top and language == "text" else "data"


def _code_role(place: _Place, name: str, language: str | None) -> str:
    if place.config or language in _BUILD_LANGUAGES or _CONFIG_NAME.fullmatch(name):
        return "config"
    if not place.in_source and _TOOL_CONFIG_NAME.fullmatch(name):
        return "config"
    if place.translations and _TRANSLATION_NAME.fullmatch(name):
        return "data"
    if place.locale and language in ("php", "javascript", "typescript"):
        return "data"
    return "source"
