"""Near-duplicates, unreferenced definitions and untested files."""

import shutil

import pytest

from sourcette import Index

CODE = "".join(f"value_{n} = compute({n})\n" for n in range(200))
LICENCE = "".join(f"Clause {n} applies.\n" for n in range(40))


def test_duplicates_ignore_white_space_and_need_no_source(indexed, tmp_path):
    files = {"a.py": CODE, "c.py": CODE.replace("(19", "(x19"), "d.py": CODE.replace("v", "w")}
    files["b.py"] = CODE.replace(" = ", "=").replace("\n", "\r\n").encode("utf-16")
    index = indexed(files, only=["analysis"])
    copy = Index(shutil.copy(index.location, tmp_path / "copy.db"))
    assert copy.duplicates().select("path", "other", "similarity").rows() == [
        ("a.py", "b.py", 1.0),
        ("a.py", "c.py", pytest.approx(0.945, abs=0.05)),
    ]
    (tmp_path / "project/b.py").write_text("x = 1\n")
    assert index.duplicates()["other"].to_list() == ["c.py"]
    (tmp_path / "project/c.py").write_bytes(b"\0")
    assert index.duplicates().is_empty()


def test_comments_and_imports_neither_make_nor_hide_a_duplicate(indexed):
    shared = {
        "py": f'"""{LICENCE}"""\n' + "".join(f"import module{n}\n" for n in range(60)),
        "rb": "".join(f"# {line}\n" for line in LICENCE.splitlines()),
        "java": f"/*\n{LICENCE}*/\n",
    }
    files = {f"{name}.{kind}": f"{text}{name}\n" for kind, text in shared.items() for name in "xy"}
    files |= {"plain.js": CODE, "noted.js": shared["java"] + CODE.replace("\n", " // why\n")}
    found = indexed(files, only=["analysis"]).duplicates()
    assert found.select("path", "other", "similarity").rows() == [("noted.js", "plain.js", 1.0)]


def test_files_that_are_all_alike_are_one_group(indexed, command):
    files = {f"copy{n}.py": CODE.replace("value_1", f"v{n}", 3) for n in range(5)}
    files |= dict.fromkeys(("p.js", "q.js", "vendor/r.js"), CODE.replace("value", "js")[:900])
    files["migrations/0001.py"] = CODE
    files |= dict.fromkeys(("hello.hbs", "bye.hbs"), "".join(f"<td {n}>\n" for n in range(12)))
    found = indexed(files, only=["analysis"]).duplicates()
    assert found.select("group", "size").rows() == [(1, 5)] * 4 + [(2, 2)]
    assert command("duplicates").out.splitlines()[-1].split()[-2:] == ["p.js", "q.js"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "a.py": "def hook(): ...\nHOOKS = [hook]\ndef forgotten(n): forgotten_too = 1\n",
                "b.py": "from a import HOOKS\n@app.get('/')\ndef route(): ...\ndef named(): ...\n",
                "page.html": "{{ named }}",
                "shop/migrations/0001.py": "def upgrade(): ...\n",
            },
            id="values, decorators, templates and migrations",
        ),
        pytest.param(
            {
                "Plate.java": "public class Plate extends Thread {\n"
                "  @Override public String toString() { return null; }\n"
                "  public void interrupt() {}\n  private void forgotten() {}\n}\n"
            },
            id="overrides, marked or not",
        ),
        pytest.param(
            {
                "go.mod": "module example.com/lib\n",
                "lib.go": "package lib\nfunc Offered() {}\nfunc forgotten() {}\n",
            },
            id="what a module exports",
        ),
        pytest.param(
            {
                "tool.sh": 'export PAGER=cat\ncmd_start() { :; }\n"cmd_$1"\n',
                "schema.sql": "CREATE TABLE pets (id int);\n",
                "game.lua": "function on_tick() end\nlocal function forgotten() end\n",
                "worker.ex": "defmodule Worker do\n  def handle_info(_, s), do: s\nend\n",
            },
            id="what a shell, a host or a behaviour may call",
        ),
        pytest.param(
            {
                "index.ts": "export * from './api'\nimport {used} from './util'\nused()\n",
                "api.ts": "export function offered() {}\n",
                "util.ts": "export function used() {}\nexport function forgotten() {}\n",
            },
            id="what an index passes on",
        ),
        pytest.param(
            {"lib.py": "def offered(): ...\ndef forgotten(): ...\n", "README.md": "Call offered."},
            id="what the documents offer",
        ),
        pytest.param(
            {"a.rb": 'def copy_wiki; end\ndef forgotten; end\nsend("copy_#{ARGV[0]}")\n'},
            id="a name that is put together",
        ),
        pytest.param(
            {"a.js": "function add(x) {}\nconst zoom = add(1)\nconst forgotten = 1\n"},
            id="a variable that registers its value",
        ),
        pytest.param(
            {"a.swift": "class Log {\n  deinit {}\n  func forgotten() {}\n}\nprint(Log())\n"},
            id="what Swift calls by itself",
        ),
        pytest.param(
            {
                "a.py": "class Card:\n    def _repr_svg_(self): ...\n"
                "def forgotten(): ...\nprint(Card())\n"
            },
            id="what a notebook calls to show a value",
        ),
        pytest.param(
            {
                "A.scala": "object A {\n  private implicit def widen(x: Int): Long = x\n"
                "  private def forgotten = 1\n  println(new Task { def perform() = 1 })\n}\n"
            },
            id="what Scala finds by its type, or an outside trait asks for",
        ),
        pytest.param(
            {
                "pubspec.yaml": "name: app\npublish_to: none\n",
                "lib/main.dart": "extension Loud on String { int get volume => 1; }\n"
                "void forgotten() {}\nvoid main() => 'a'.volume;\n",
            },
            id="a Dart extension is used through its members",
        ),
        pytest.param(
            {
                "go.mod": "module example.com/app\n",
                "main.go": "package main\nfunc main() {}\n",
                "lib/lib.go": "package lib\n// forgotten is documented.\nfunc forgotten() {}\n"
                "//export fromC\nfunc fromC() {}\n",
            },
            id="its own comment is no use, but a directive is",
        ),
        pytest.param(
            {
                "a.py": "def bench_sort(): ...\ndef forgotten(): ...\n"
                "print([f for name, f in globals().items() if name.startswith('bench_')])\n",
                "patch.rb": "Helper.prepend(Module.new do\n  def asset_path; super; end\nend)\n",
            },
            id="found by a prefix, or patched in",
        ),
        pytest.param(
            {
                "a.py": "from kit import Tool\nclass Saw(Tool):\n    def _run(self): ...\n"
                "def forgotten(): ...\n",
                "a.rb": "class Page < Kit::Base\n  private\n  def layout?; end\nend\n",
            },
            id="what only looks private may override",
        ),
        pytest.param(
            {
                "a.php": "<?php\nfunction filterByOwner() {}\nfunction piwik_init() {}\n"
                "function updateMethodOne() {}\nfunction forgotten() {}\n"
                "trait Links { function inlineLink() {} }\nclass Parser { use Links; }\n"
                "run('filter' . $name, $plugin . '_init', 'updateMethod', 'forgot', new Parser);\n"
            },
            id="PHP's ways to put a name together, and its traits",
        ),
        pytest.param(
            {
                "go.mod": "module example.com/app\n",
                "main.go": "package main\nfunc main() {}\n",
                "client/client.go": "package client\nfunc Offered() {}\n",
                "internal/a/a.go": "package a\nfunc forgotten() {}\n",
            },
            id="what a program keeps out of internal",
        ),
        pytest.param(
            {
                "a.php": "<?php\ndefine('STARTED_AT', 1);\nfunction sortByDate() {}\n"
                "function forgotten() {}\nrun(camel('sort_by_' . $key), new Tag, new Post);\n"
                "class Tag { function byName() {} function __call($n) { $this->$n(); } }\n",
                "src/Entity/Post.php": "<?php class Post { function removeTag() {} }",
            },
            id="a name in another style or in a variable, and what PHP's frameworks read",
        ),
        pytest.param(
            {
                "settings.py": "BACKENDS = ['auth.ByEmail']\n",
                "auth.py": "class Base:\n    def get_user(self): ...\n    def check(self): ...\n"
                "class ByEmail(Base): ...\nBase().check()\n"
                "class Plain:\n    def forgotten(self): ...\n    def run(self): ...\n"
                "Plain().run()\n"
                "class Signer:\n    def finalize_all(self): ...\nprint(Signer())\n",
                "chart.js": "var sales = new Chart('sales')\n",
            },
            id="objects that a setting or a call hands over",
        ),
        pytest.param(
            {
                "a.rb": "require 'net/http'\nmodule Net\n  class HTTP\n    def conn_address; end\n"
                "  end\nend\nNet::HTTP.new\ndef forgotten; end\n",
                "app.c": "G_DEFINE_TYPE(App, app, GTK_TYPE_APPLICATION);\n"
                "static void app_class_init(AppClass *c) {}\nint wWinMain(void) { return 0; }\n",
            },
            id="a patch to a library, and what a macro or Windows calls",
        ),
        pytest.param(
            {
                "a.php": "<?php\nfunction version_1() {}\nfunction mask2() {}\n"
                "run($space . '\\version_' . $n, 'mask' . $n, new PostPolicy);\n"
                "class PostPolicy { function publish() {} }\n",
                "a.py": "".join(f"def {verb}_hook(): ...\n" for verb in ("a", "b", "c", "d"))
                + "def forgotten(): ...\nclass Form:\n    class Meta: ...\nprint(Form)\n",
            },
            id="numbered names, a series, a policy, and the options of a class",
        ),
        pytest.param(
            {
                "server.py": "backlog = 5\nWORKERS = 2\nimport app\n",
                "app/__init__.py": "default_app_config = 'x'\ndef forgotten(): ...\n",
                "a.rb": "module Cached\n  def reset_columns; super; end\nend\n"
                "class ::MatchData; end\nputs Cached\n",
                "Menu.vue": "<script>export default { mounted() {\n"
                "links.forEach((e) => { e.onclick = () => {} }) } }</script>",
            },
            id="settings in modules, calls of super, and handlers that are assigned",
        ),
    ],
)
def test_only_what_nothing_can_call_is_unreferenced(indexed, files):
    found = indexed(files, only=["graph"]).unreferenced()
    assert found.select("name", "confirmed").rows() == [("forgotten", True)]


@pytest.mark.parametrize(("top_file", "listed"), [("main.go", ["Spare"]), ("kit.go", [])])
def test_a_program_offers_nothing_to_users(indexed, top_file, listed):
    files = {"go.mod": "module example.com/kit\n", "lib/a.go": "package lib\nfunc Spare() {}\n"}
    index = indexed(files | {top_file: f"package {top_file[:-3]}\n"}, only=["graph"])
    assert index.unreferenced()["name"].to_list() == listed


def test_a_folder_with_its_own_licence_is_a_copy_unless_it_is_a_package(indexed, notices):
    files = {f"{folder}/a.py": f"def in_{folder}(): ...\n{CODE}" for folder in ("app", "kit", "qr")}
    files |= dict.fromkeys(("LICENSE", "kit/LICENSE", "qr/LICENSE"), LICENCE)
    index = indexed(files | {"kit/pyproject.toml": "[project]\nname = 'kit'\n"}, only=["analysis"])
    assert index.unreferenced()["name"].to_list() == ["in_app", "in_kit"]
    assert index.untested()["path"].to_list() == ["app/a.py", "kit/a.py"]
    assert index.duplicates().select("path", "other").rows() == [("app/a.py", "kit/a.py")]
    assert "1 folder with a separate licence, such as qr/" in notices(index.untested)[-1]


def test_without_source_unreferenced_goes_by_the_graph_and_says_so(indexed, tmp_path, notices):
    files = {"a.py": "def hook(): ...\nprint(hook)\ndef named(): ...\n", "a.html": "{{ named }}"}
    copy = Index(shutil.copy(indexed(files, only=["graph"]).location, tmp_path / "copy.db"))
    assert copy.unreferenced().select("name", "confirmed").rows() == [("named", False)]
    assert "not confirmed" in notices(copy.unreferenced)[-1]


def test_untested_lists_what_no_test_reaches(indexed, command):
    function = "def f(): ...\n"
    files = {
        "cart.py": "import tax\n" + function,
        "test_buying.py": "import cart\n",
        "web/views.py": function,
        "tests/web/test_views.py": "",
        "src/defs.rs": "fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn t() {} }\n",
        "constants.py": "X = 1\n",
        "plugin.py": "@hookimpl\n" + function,
    }
    unused = ("tax.py", "admin/views.py", "db/migrations/one.py", "scripts/release.py")
    index = indexed(files | dict.fromkeys(unused, function), only=["graph"])
    assert index.untested(indirect=True).select("path", "reached").rows() == [
        ("admin/views.py", False),
        ("plugin.py", True),
        ("tax.py", True),
    ]
    printed = command("untested")
    assert (
        printed.out.split()[0] == "admin/views.py" and "no test names 2 more files" in printed.err
    )


SCRIPT = "function run() { return 1 }\n"
CONTROLLER = """using Microsoft.AspNetCore.Mvc;
[ApiController] public class NAMEController : ControllerBase {
  [HttpGet("NAME/{id}")] public int Get(int id) { return id; }
}"""


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "package.json": '{"devDependencies": {"@playwright/test": "1"}}',
                "e2e/login.spec.ts": "",
                "src/main.ts": "import { show } from './view'\nshow()\n",
                "src/view.ts": "export function show() {}\n",
                "static/menu.js": SCRIPT,
                "src/forgotten.ts": f"export {SCRIPT}",
            },
            id="a browser runs what pages load",
        ),
        pytest.param(
            {
                "Artists.cs": CONTROLLER.replace("NAME", "Artists"),
                "forgotten.cs": CONTROLLER.replace("NAME", "Studios"),
                "Mapping.cs": "class Mapping : IEntityMapping { public void Configure() {} }",
                "Request.cs": "class Request { public Request() {} }",
                "tests/Smoke.cs": 'class Smoke { void Run() { Fetch("/artists/7"); } }',
            },
            id="a request runs its handler, and a framework what extends it",
        ),
        pytest.param(
            {
                "go.mod": "module app\n",
                "main.go": 'package main\nimport _ "app/driver"\nfunc main() {}\n',
                "driver/driver.go": "package driver\nfunc init() {}\n",
                "driver/forgotten.go": "package driver\nfunc Spare() {}\n",
                "e2e/run_test.go": 'package e2e\nimport "os/exec"\n',
            },
            id="a process runs a program, and an import the initializers",
        ),
        pytest.param(
            {
                "page.html": f"<script>{SCRIPT}</script>",
                "deploy.sh": "upload() { :; }\n",
                "forgotten.js": SCRIPT,
            },
            id="templates and shell scripts are not judged",
        ),
        pytest.param(
            {
                "go.mod": "module app\n",
                "main.go": 'package main\nimport ("net/http"; "app/cmd")\nfunc home() {}\n'
                'func main() { http.HandleFunc("/home", home); cmd.Run() }\n',
                "flags.go": "package main\nfunc init() {}\n",
                "cmd/run.go": "package cmd\nfunc Run() {}\nfunc add() int { return 1 }\n",
                "cmd/dump.go": "package cmd\nfunc init() {}\n",
                "cmd/load.go": "package cmd\nvar load = add()\nfunc loadAll() {}\n",
                "cmd/forgotten.go": "package cmd\nfunc Spare() {}\n",
                "web/package.json": '{"devDependencies": {"cypress": "1"}}',
                "web/e2e/home.cy.js": "",
            },
            id="a browser needs the server, whose start runs initializers",
        ),
        pytest.param(
            {
                "app/Config/app.php": "<?php return ['providers' => [Mail::class]];",
                "app/Mail.php": "<?php class Mail extends Provider { function boot() {} }",
                "config/services.yml": "services:\n  App\\Matches: ~\n",
                "app/Matches.php": "<?php namespace App; class Matches { function run() {} }",
                "app/forgotten.php": "<?php function spare() {}",
                "tests/HomeTest.php": "<?php",
            },
            id="a framework runs what its settings name",
        ),
        pytest.param(
            {
                "Program.cs": "Wiring.Add();",
                "Wiring.cs": "class Wiring { public static void Add() {} }",
                "Account.cs": CONTROLLER.replace("NAME", "MyAccount"),
                "forgotten.cs": CONTROLLER.replace("NAME", "Studios"),
                "tests/Smoke.cs": "using Microsoft.AspNetCore.Mvc.Testing;\n"
                'class Smoke { void Run() { Fetch("/my-account/7"); } }',
                "tests/Smoke.csproj": "<Project><ItemGroup><PackageReference"
                ' Include="Microsoft.AspNetCore.Mvc.Testing" /></ItemGroup></Project>',
            },
            id="a test host runs the program",
        ),
        pytest.param(
            {
                "Button+Kit.swift": "extension Kit where Base: Button { func load() {} }",
                "forgotten.swift": "func spare() {}",
                "Tests/LoadingTests.swift": "",
            },
            id="an extension is used through values of unknown type",
        ),
        pytest.param(
            {
                "src/shop/__init__.py": "",
                "src/shop/load.py": "from importlib import import_module\n"
                'def tax(land): return import_module(f"shop.taxes.{land}")\n'
                "def pay(way): return import_module(f'{__package__}.ways.{way}_way')\n"
                'def any_of(one, other): return import_module(f"{one}.{other}ten")\n'
                '# import_module(f"shop.ways.{way}")\n'
                'def wrap(a): return import_module(f".{a}", "shop.wraps")'
                ' or import_module(f"{a}_box")\n'
                "import shop.posts",
                "src/shop/wraps/paper.py": "def fold(): pass",
                "src/shop/gift_box.py": "def fill(): pass",
                "src/shop/posts/__init__.py": "import importlib\n"
                'def post(kind): return importlib.import_module(f".{kind}", __package__)',
                "src/shop/posts/air.py": "def send(): pass",
                "src/shop/taxes/peru/__init__.py": "def rate(): pass",
                "src/shop/ways/card_way.py": "def charge(): pass",
                "src/shop/ways/forgotten.py": "def spare(): pass",
                "tests/test_load.py": "from shop.load import tax",
            },
            id="a module is loaded by a name that is put together",
        ),
    ],
)
def test_what_tests_may_run_without_naming_it_is_not_untested(indexed, files):
    forgotten = [path for path in files if "forgotten" in path]
    assert indexed(files, only=["graph"]).untested()["path"].to_list() == forgotten
