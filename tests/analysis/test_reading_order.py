"""What leads the reading order, and what is left out of it."""

import pytest

from sourcette.core.kinds.entry_points import entry_kind, may_register

ANALYSIS = {"only": ["analysis"]}
PROGRAM, LIBRARY = "a program starts here", "a library starts here"
LONG = "x = 1\n" * 200


def paths(index, reason):
    return index.reading_order().filter(reason=reason)["path"].to_list()


def test_each_program_of_a_project_leads(indexed):
    files = {
        "backend/app/main.py": "import api\n",
        "backend/app/api.py": "",
        "web/index.html": "<script type='module' src='./src/index.ts'></script>",
        "web/src/index.ts": "import './ui'\n",
        "web/src/ui/index.ts": "import './Main'\n",
        "web/src/ui/Main.tsx": "import './button'\nexport function Main() {}\n",
        "web/src/ui/button.ts": "",
    }
    assert paths(indexed(files, **ANALYSIS), PROGRAM) == ["web/src/index.ts", "backend/app/main.py"]


@pytest.mark.parametrize(
    ("manifest", "text", "program"),
    [
        ("pyproject.toml", "[project]\nname = 'a'\n[project.scripts]\na = 'a.run:go'", "a/run.py"),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  a = a.run:go", "a/run.py"),
        ("package.json", '{"bin": {"a": "./dist/tool.js"}}', "src/tool.ts"),
        ("package.json", '{"scripts": {"start": "node --trace src/tool.js"}}', "src/tool.ts"),
    ],
)
def test_a_program_that_a_manifest_comes_to_name_leads(indexed, manifest, text, program):
    files = {
        "a/run.py": "import a.b\n",
        "a/b.py": "",
        "src/tool.ts": "import './c'",
        "src/c.ts": "",
    }
    assert paths(indexed(files | {manifest: ""}, **ANALYSIS), PROGRAM) == []
    assert paths(indexed({manifest: text}, **ANALYSIS), PROGRAM) == [program]


def test_a_library_starts_at_its_outermost_index_or_its_namesake(indexed):
    files = {
        "shop/__init__.py": "import shop.cart\n",
        "shop/cart/__init__.py": "import shop.cart.item\n",
        "shop/cart/item.py": "",
        "pom.xml": "<project><groupId>g</groupId><artifactId>till</artifactId></project>",
        "src/Till.java": "class Till { Coin coin; }",
        "src/Coin.java": "class Coin {}",
    }
    assert paths(indexed(files, **ANALYSIS), LIBRARY) == ["src/Till.java", "shop/__init__.py"]


def test_an_application_and_its_routes_lead_though_they_name_nothing(indexed):
    methods = "".join(f'@GetMapping("/{name}") void {name}() {{}}\n' for name in "abc")
    files = {
        "Shop.java": "@SpringBootApplication class Shop {}",
        "Web.java": f"import org.springframework.web.bind.annotation.*;\nclass Web {{{methods}}}",
        "Cart.java": "class Cart {}" + "\n" * 500,
    }
    assert indexed(files, **ANALYSIS).reading_order().select("path", "reason").rows()[:2] == [
        ("Shop.java", PROGRAM),
        ("Web.java", "declares 3 HTTP routes"),
    ]


def test_helpers_come_late_and_migrations_and_styles_not_at_all(indexed):
    files = {"cart.py": LONG, "utils.py": LONG, "migrations/base.py": LONG, "site.scss": LONG}
    files |= {f"page{n}.py": "import utils, migrations.base\n" for n in range(5)}
    files |= {f"view{n}.py": "import utils, cart\n" for n in range(4)}
    order = indexed(files, **ANALYSIS).reading_order()["path"].to_list()
    assert order[:2] == ["cart.py", "utils.py"]
    assert not {"migrations/base.py", "site.scss"} & set(order)


@pytest.mark.parametrize(
    ("definition", "kind"),
    [
        (("a/cli.py", "main"), "program"),
        (("a/cli.py", "helper"), None),
        (("a/cli.py",), None),
        (("db/migrate/1.rb",), "migration"),
        (("lib/tasks/a.rake",), "script"),
        (("a.py", "db", ["@pytest.fixture(scope='module')"]), "fixture"),
        (("a.py", "sync", ["@cli.command()"]), "command"),
        (("A.kt", "A.run", [], "public override"), "override"),
        (("a.component.ts", "A.ngOnInit"), "lifecycle method"),
        (("a.py", "A.ngOnInit"), None),
    ],
)
def test_kinds_of_entry_point(definition, kind):
    assert entry_kind(*definition) == kind


def test_only_decorators_that_are_known_to_be_plain_register_nothing():
    assert may_register("@app.on_event('startup')")
    assert not any(map(may_register, ["@functools.cache", "#[cfg(unix)]", "@MainActor"]))
