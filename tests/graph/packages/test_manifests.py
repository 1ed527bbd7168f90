"""What each format of manifest is read as. A requirement is (name, version, scope, line)."""

import json
import random

import pytest

from sourcette.stages.graph.manifests import dart, elixir, lua, sbt, swift
from sourcette.stages.graph.manifests.common.formats import Unreadable
from sourcette.stages.graph.table import manifest_ecosystem, manifest_module

PACKAGE_SWIFT = """// swift-tools-version:5.9
import PackageDescription
let package = Package(
    name: "Shop",
    products: [.library(name: "ShopKit", targets: ["Core"])],
    dependencies: [
        .package(url: "https://example.org/apple/swift-log.git", from: "1.5.0"),
        // .package(url: "https://example.org/old.git", from: "1.0.0"),
        .package(url: "https://example.org/Quick/Nimble", .upToNextMajor(from: "13.0.0")),
        .package(path: "../Shared"),
    ],
    targets: [
        .target(name: "Core", dependencies: [
            .product(name: "Logging", package: "swift-log"), .target(name: "Base"), "Shared",
        ], path: "Source", exclude: ["Info.plist"]),
        .testTarget(name: "CoreTests", dependencies: ["Core", "Nimble"]),
    ]
)
"""
PODFILE = """platform :ios, '15.0'
target 'Shop' do
  pod 'Firebase/Auth', '~> 10.0'  # it's pinned
  pod 'Kit', :path => '../Kit'
  target 'ShopTests' do
    pod 'Quick'
  end
  pod 'SnapKit',
      '5.6'
end
"""
PUBSPEC = """name: shop
dependencies:
  flutter:
    sdk: flutter
  http: 1.10
  kit:
    path: ../kit
dev_dependencies:
  test: ^1.24.0
"""
MIX = """defmodule Shop.MixProject do
  def project, do: [app: :shop, deps: deps(), aliases: [{:setup, "deps.get"}]]
  defp deps do
    [
      {:phoenix, "~> 1.7"},
      # {:old, "~> 0.1"},
      {:credo, "~> 1.6", only: [:dev, :test], runtime: false},
      {:jason, "~> 1.0", optional: true},
      {:core, in_umbrella: true}
    ]
  end
end
"""
ROCKSPEC = """package = "shop"
description = { detailed = [[It's a shop {]] }
dependencies = {
  "lua >= 5.1", -- "old",
  "penlight ~> 1.13",
}
test_dependencies = { "busted" }
build = { modules = { shop = "src/init.lua", ["shop.cart"] = "src/cart.lua" } }
"""
SBT = """val catsVersion = "2.10.0"
organization := "org.demo"
name := "shop"
lazy val core = (project in file("modules/core")).settings(
  libraryDependencies ++= Seq(
    "org.typelevel" %% "cats-core" % catsVersion,
    "org.scalameta" %% "munit" % "1.0.0" % Test,
  )
)
lazy val web = project.dependsOn(core)
"""

MANIFESTS = {
    "Package.swift": (
        swift,
        PACKAGE_SWIFT,
        [
            ("swift-log", "from: 1.5.0", "runtime", 7),
            ("Nimble", ".upToNextMajor(from: 13.0.0)", "development", 9),
            ("Shared", "", "runtime", 10),
        ],
        {
            "publishes": ["Shop", "ShopKit"],
            "products": {"Logging": "swift-log"},
            "links": {"Shared": "../Shared"},
            "targets": [
                {
                    "name": "Core",
                    "kind": "target",
                    "path": "Source",
                    "exclude": ["Info.plist"],
                    "dependencies": ["Logging", "Base", "Shared"],
                },
                {
                    "name": "CoreTests",
                    "kind": "testTarget",
                    "path": "",
                    "exclude": [],
                    "dependencies": ["Core", "Nimble"],
                },
            ],
        },
    ),
    "Podfile": (
        swift,
        PODFILE,
        [
            ("Firebase", "~> 10.0", "runtime", 3),
            ("Kit", "", "runtime", 4),
            ("Quick", "", "development", 6),
            ("SnapKit", "5.6", "runtime", 8),
        ],
        {"links": {"Kit": "../Kit"}},
    ),
    "pubspec.yaml": (
        dart,
        PUBSPEC,
        [
            ("flutter", "", "runtime", 3),
            ("http", "1.10", "runtime", 5),
            ("kit", "", "runtime", 6),
            ("test", "^1.24.0", "development", 9),
        ],
        {"name": "shop", "links": {"kit": "../kit"}},
    ),
    "mix.exs": (
        elixir,
        MIX,
        [
            ("phoenix", "~> 1.7", "runtime", 5),
            ("credo", "~> 1.6", "development", 7),
            ("jason", "~> 1.0", "optional", 8),
            ("core", "", "runtime", 9),
        ],
        {"name": "shop", "links": {"core": "../core"}},
    ),
    "rockspecs/shop-1.0-1.rockspec": (
        lua,
        ROCKSPEC,
        [("penlight", "~> 1.13", "runtime", 5), ("busted", "", "development", 7)],
        {
            "publishes": ["shop"],
            "modules": {"shop": "src/init.lua", "shop.cart": "src/cart.lua"},
            "home": "..",
        },
    ),
    "build.sbt": (
        sbt,
        SBT,
        [
            ("org.typelevel:cats-core", "2.10.0", "runtime", 6),
            ("org.scalameta:munit", "1.0.0", "development", 7),
        ],
        {"publishes": ["org.demo:shop"]},
    ),
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_manifest_gives_its_requirements(path):
    module, text, requirements, others = MANIFESTS[path]
    manifest = module.read(path, text)
    assert [each[:4] for each in manifest["requirements"]] == requirements
    assert {key: manifest[key] for key in others} == others


@pytest.mark.parametrize(
    ("module", "path", "text", "cause"),
    [
        (swift, "Package.swift", '\n.package(url: "a"', "line 2: this bracket is never closed"),
        (dart, "pubspec.yaml", "name: a\n\tb: c", "line 2: found character"),
    ],
)
def test_a_malformed_manifest_names_its_line(module, path, text, cause):
    with pytest.raises(Unreadable, match=cause):
        module.read(path, text)


@pytest.mark.parametrize(
    ("path", "text", "scopes"),
    [
        (
            "setup.py",
            'setup(install_requires="""\n  a>=1\n  b\n""", extras_require={"fast": ("c",)})',
            {"a": "runtime", "b": "runtime", "c": "optional"},
        ),
        (
            "Gemfile",
            "group :test do\n  version = if old\n    '1'\n  end\n  gem 'a'\nend\ngem 'b'\n",
            {"a": "development", "b": "runtime"},
        ),
    ],
)
def test_less_usual_forms_keep_their_requirements_and_scopes(path, text, scopes):
    manifest = manifest_module(manifest_ecosystem(path)).read(path, text)
    assert {each.name: each.scope for each in manifest["requirements"]} == scopes


OTHERS = {
    "package.json": '{"scripts": {"a": "b\\nc"}, "dependencies": {"d": "1"}, "workspaces": ["e"]}',
    "setup.cfg": "[metadata]\nname = a  # b\n[options]\ninstall_requires =\n  c>=1\n",
    "setup.py": 'R = ("a",)\nsetup(install_requires=R, extras_require={"b": ["c"]})\n',
    "Pipfile": '[packages]\na = {version = "==1"}\n[dev-packages]\nb = "*"\n',
    "environment.yml": "dependencies:\n  - a=1\n  - pip:\n    - b==2\n",
    "go.mod": "module a\nrequire (\n b v1\n)\nreplace b => ../b\ntool b/c\n",
    "build.gradle": "dependencies {\n  api group: 'a', name: 'b', version: '1'\n}\n",
    "libs.versions.toml": '[libraries]\na = "b:c:1"\n[bundles]\nd = ["a"]\n',
    "Gemfile": "group :test do\n  gem 'a', '1', path: 'b'\nend\n",
    "deno.json": '{"imports": {"@a/b": "jsr:@a/b@1"}}',
}
TEXTS = {path: row[1] for path, row in MANIFESTS.items()} | OTHERS


@pytest.mark.parametrize("path", TEXTS)
def test_a_damaged_manifest_is_read_or_refused(path):
    read, text, chance = (
        manifest_module(manifest_ecosystem(path)).read,
        TEXTS[path],
        random.Random(1),
    )
    assert read(path, text)["requirements"]
    for _ in range(100):
        start = chance.randrange(len(text))
        damaged = text[:start] + chance.choice("\"'([{:=\n ") + text[start + chance.randrange(9) :]
        try:
            json.dumps(read(path, damaged))
        except Unreadable as error:
            assert str(error)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_change_no_declaration(indexed, line_end):
    files = {path: text.replace("\n", line_end).encode() for path, text in TEXTS.items()}
    indexed(TEXTS, "clean", only=["graph"])
    index = indexed(files, "saved", only=["graph"])
    clean, saved = (index.packages(project=name).drop("project") for name in ("clean", "saved"))
    assert clean["manifest"].n_unique() == len(TEXTS) - 1  # A catalog asks for nothing itself.
    assert saved.equals(clean)
