"""The language table: which names and extensions mean which language and MIME type."""

from sourcette.core.record import Record


class Language(Record):
    name: str
    title: str
    mime_type: str


# name | title | MIME type | extensions (with their dot) and whole file names
# A language with many names takes more than one row.
_TABLE = """
ada | Ada | text/x-ada | .adb .ads
asciidoc | AsciiDoc | text/asciidoc | .adoc .asciidoc
assembly | Assembly | text/x-asm | .s .asm .nasm
astro | Astro | text/x-astro | .astro
awk | Awk | text/x-awk | .awk
batch | Batch | text/x-msdos-batch | .bat .cmd
bibtex | BibTeX | text/x-bibtex | .bib
c | C | text/x-c | .c .h
clojure | Clojure | text/x-clojure | .clj .cljs .cljc .edn
cmake | CMake | text/x-cmake | .cmake CMakeLists.txt
cobol | COBOL | text/x-cobol | .cob .cbl
coccinelle | Coccinelle | text/plain | .cocci
coffeescript | CoffeeScript | text/coffeescript | .coffee
coq | Rocq | text/x-coq | .coq
cpp | C++ | text/x-c++ | .cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .inl .ipp .tpp
crystal | Crystal | text/x-crystal | .cr
csharp | C# | text/x-csharp | .cs .csx
css | CSS | text/css | .css
csv | CSV | text/csv | .csv
cuda | CUDA | text/x-cuda | .cu .cuh
cython | Cython | text/x-cython | .pyx .pxd .pxi
d | D | text/x-d | .d
dart | Dart | text/x-dart | .dart
devicetree | Devicetree | text/x-devicetree | .dts .dtsi .dtso
diff | Diff | text/x-diff | .diff .patch
dockerfile | Dockerfile | text/x-dockerfile | .dockerfile Dockerfile Containerfile
dot | Graphviz | text/vnd.graphviz | .dot .gv
ejs | EJS | text/x-ejs | .ejs
elisp | Emacs Lisp | text/x-elisp | .el
elixir | Elixir | text/x-elixir | .ex .exs
elm | Elm | text/x-elm | .elm
erb | ERB | text/x-erb | .erb
erlang | Erlang | text/x-erlang | .erl .hrl
fish | fish | text/x-fish | .fish
fortran | Fortran | text/x-fortran | .f .f77 .f90 .f95 .f03
fsharp | F# | text/x-fsharp | .fs .fsi .fsx
gdscript | GDScript | text/x-gdscript | .gd
gettext | Gettext | text/x-gettext-translation | .po .pot
glsl | GLSL | text/x-glsl | .glsl .vert .frag
go | Go | text/x-go | .go
gomod | Go module | text/plain | go.mod go.work
graphql | GraphQL | application/graphql | .graphql .gql
groovy | Groovy | text/x-groovy | .groovy .gradle Jenkinsfile
haml | Haml | text/x-haml | .haml
handlebars | Handlebars | text/x-handlebars-template | .hbs .handlebars .mustache
haskell | Haskell | text/x-haskell | .hs .lhs
haxe | Haxe | text/x-haxe | .hx
hcl | HCL | text/x-hcl | .hcl .tf .tfvars
html | HTML | text/html | .html .htm .xhtml
ignore | Ignore list | text/plain | .gitignore .dockerignore .npmignore .rgignore .ignore
ini | INI | text/plain | .ini .cfg .editorconfig .gitconfig .gitmodules
java | Java | text/x-java | .java
javascript | JavaScript | text/javascript | .js .mjs .cjs .jsx
jinja | Jinja | text/x-jinja | .jinja .jinja2 .j2
json | JSON | application/json | .json .jsonc .json5 .jsonl .geojson .webmanifest
jsonnet | Jsonnet | text/x-jsonnet | .jsonnet .libsonnet
julia | Julia | text/x-julia | .jl
jupyter | Jupyter | application/x-ipynb+json | .ipynb
just | Just | text/plain | justfile Justfile
kconfig | Kconfig | text/plain | Kconfig
kotlin | Kotlin | text/x-kotlin | .kt .kts
latex | LaTeX | text/x-tex | .tex .sty .cls
less | Less | text/x-less | .less
lex | Lex | text/x-lex | .l .lex
linker | Linker script | text/plain | .ld .lds
liquid | Liquid | text/x-liquid | .liquid
lisp | Lisp | text/x-lisp | .lisp .lsp
lua | Lua | text/x-lua | .lua
m4 | M4 | text/x-m4 | .m4 .ac
makefile | Makefile | text/x-makefile | .mk .mak .am Makefile makefile GNUmakefile Kbuild
markdown | Markdown | text/markdown | .md .markdown .mdx
matlab | MATLAB | text/x-matlab | .matlab
meson | Meson | text/x-meson | meson.build
nim | Nim | text/x-nim | .nim
nix | Nix | text/x-nix | .nix
objective-c | Objective-C | text/x-objcsrc | .m .mm
ocaml | OCaml | text/x-ocaml | .ml .mli
org | Org | text/org | .org
pascal | Pascal | text/x-pascal | .pas
perl | Perl | text/x-perl | .pl .pm
php | PHP | text/x-php | .php .phtml
powershell | PowerShell | text/x-powershell | .ps1 .psm1 .psd1
prolog | Prolog | text/x-prolog | .prolog
properties | Properties | text/x-java-properties | .properties
protobuf | Protocol Buffers | text/x-protobuf | .proto
pug | Pug | text/x-pug | .pug .jade
python | Python | text/x-python | .py .pyi .pyw SConstruct
r | R | text/x-r | .r .rmd
racket | Racket | text/x-racket | .rkt
razor | Razor | text/x-cshtml | .cshtml .razor
rdoc | RDoc | text/x-rdoc | .rdoc
restructuredtext | reStructuredText | text/x-rst | .rst
ruby | Ruby | text/x-ruby | .rb .rake .gemspec .podspec .ru Gemfile Rakefile Vagrantfile Podfile
ruby | Ruby | text/x-ruby | .builder .jbuilder .rsb .thor Brewfile Fastfile Guardfile
rust | Rust | text/x-rust | .rs
sass | Sass | text/x-sass | .sass
scala | Scala | text/x-scala | .scala .sbt
scheme | Scheme | text/x-scheme | .scm .ss
scss | SCSS | text/x-scss | .scss
shell | Shell | text/x-shellscript | .sh .bash .zsh .ksh .bashrc .zshrc .profile
solidity | Solidity | text/x-solidity | .sol
sql | SQL | application/sql | .sql
starlark | Starlark | text/x-starlark | .bzl .bazel .star BUILD WORKSPACE
stylus | Stylus | text/x-stylus | .styl
svelte | Svelte | text/x-svelte | .svelte
svg | SVG | image/svg+xml | .svg
swift | Swift | text/x-swift | .swift
tcl | Tcl | text/x-tcl | .tcl
text | Text | text/plain | .txt .text README LICENSE COPYING AUTHORS NOTICE MAINTAINERS
thrift | Thrift | text/x-thrift | .thrift
toml | TOML | application/toml | .toml Pipfile Cargo.lock
tsv | TSV | text/tab-separated-values | .tsv
twig | Twig | text/x-twig | .twig
typescript | TypeScript | text/typescript | .ts .tsx .mts .cts
v | V | text/x-v | .vsh
verilog | Verilog | text/x-verilog | .v .sv .svh
vhdl | VHDL | text/x-vhdl | .vhd .vhdl
vim | Vim script | text/x-vim | .vim
visualbasic | Visual Basic | text/x-vb | .vb .vbs
vue | Vue | text/x-vue | .vue
wat | WebAssembly text | text/plain | .wat
xml | XML | application/xml | .xml .xsd .xsl .xslt .plist .csproj .xaml .kml
yacc | Yacc | text/x-yacc | .y .yy
yaml | YAML | application/yaml | .yaml .yml
zig | Zig | text/x-zig | .zig
"""

LANGUAGES: dict[str, Language] = {}
BY_NAME: dict[str, Language] = {}
"""Keyed by extension (lower case, with its dot) or by whole file name."""

for _row in _TABLE.strip().splitlines():
    _name, _title, _mime_type, _keys = _row.split(" | ")
    LANGUAGES[_name] = Language(_name, _title, _mime_type)
    BY_NAME.update(dict.fromkeys(_keys.split(), LANGUAGES[_name]))

PROSE = frozenset(
    ("asciidoc", "bibtex", "latex", "markdown", "org", "rdoc", "restructuredtext", "text")
)
_DATA = {
    *("csv", "diff", "dot", "gettext", "gomod", "ignore", "ini", "json", "properties", "svg"),
    *("toml", "tsv", "xml", "yaml"),
}
CODE = frozenset(LANGUAGES) - PROSE - _DATA
"""The languages that programs, their templates and their builds are written in."""

_TAKES_A_SUFFIX = ("Dockerfile", "Containerfile", "Makefile", "Kconfig")


def extension_of(name: str) -> str:
    """Return the extension with its dot, or "" for names such as `Makefile` and `.gitignore`."""
    dot = name.rfind(".")
    return name[dot:] if 0 < dot < len(name) - 1 else ""


def language_of(name: str) -> Language | None:
    """Return the language of a file with this base name."""
    found = BY_NAME.get(name) or BY_NAME.get(extension_of(name).lower())
    if found is None and (stem := name.partition(".")[0]) in _TAKES_A_SUFFIX:
        return BY_NAME[stem]
    return found


def language_name(text: str) -> str:
    """Return the table's name for what a user typed: `cpp` for `C++`, `python` for `py`."""
    typed = text.lower()
    titled = (each for each in LANGUAGES.values() if each.title.lower() == typed)
    found = LANGUAGES.get(typed) or next(titled, None) or BY_NAME.get("." + typed)
    return found.name if found else typed


def language_notice(text: str) -> str | None:
    """Return a hint if `text` names no language of the table; an imported project may have it."""
    if language_name(text) in LANGUAGES:
        return None
    from difflib import get_close_matches

    close = get_close_matches(text.lower(), LANGUAGES, n=1)
    return f"no known language is called {text!r}" + (
        f"; did you mean {close[0]!r}?" if close else ""
    )


def language_title(name: str) -> str:
    """Return `JavaScript` for `javascript`; a name that is not in the table stays as it is."""
    return LANGUAGES[name].title if name in LANGUAGES else name
