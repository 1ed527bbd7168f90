"""How many routes agree with what an application says of itself.

    python tests/benchmarks/bench_routes.py CHECKOUTS [--indexes FOLDER]

Each checkout that is present is compared with its OpenAPI file, the code that was generated
from that, or its routing tests. The names of parameters are ignored. These sources have gaps and
mistakes of their own, so each disagreement is printed, to be checked against the code.
"""

import argparse
import json
import re
from pathlib import Path

import yaml
from bench_findings import open_index

from sourcette.stages.graph.routes.facts import VERBS

Request = tuple[str, str]


def shape(method: str, route: str) -> Request:
    return method.upper(), re.sub(r"\{[^}]*\}|[:*]\w+", "{}", route).rstrip("/")


def from_openapi(file: Path) -> set[Request]:
    load = json.loads if file.suffix == ".json" else yaml.safe_load
    document = load(file.read_text(encoding="utf-8"))
    server = document.get("servers", [{}])[0].get("url", "")
    base = document.get("basePath", "".join(server.partition("/api")[1:])).rstrip("/")
    paths = document["paths"].items()
    requests = {shape(key, base + route) for route, entry in paths for key in entry}
    return {(method, route) for method, route in requests if method in VERBS}


def from_client(file: Path) -> set[Request]:
    calls = re.findall(r"(?s)client\)\.(\w+)<.*?url: '([^']*)'", file.read_text(encoding="utf-8"))
    return {shape(*call) for call in calls}


def from_path_list(file: Path) -> set[Request]:
    """It names no methods."""
    paths = re.findall(r"`(/[^`]*)`", file.read_text(encoding="utf-8"))
    return {shape("", path) for path in paths}


DESCRIBED = {
    "komga": (from_openapi, "komga/docs/openapi.json", "/api/"),
    "mealie": (from_path_list, "tests/utils/api_routes/__init__.py", "/api/"),
    "vikunja": (from_openapi, "pkg/swagger/swagger.json", "/api/v1/"),
    "gotify": (from_openapi, "docs/spec.json", "/"),
    "homebox": (from_openapi, "backend/app/api/static/docs/swagger.json", "/"),
    "overseerr": (from_openapi, "overseerr-api.yml", "/"),
    "Prowlarr": (from_openapi, "src/Prowlarr.Api.V1/openapi.json", "/"),
    "full-stack-fastapi-template": (from_client, "frontend/src/client/sdk.gen.ts", "/"),
}
"""The reader and the file of each checkout's description, and the routes that it is about."""


def compare_with_description(checkout: Path, routes: list[dict]) -> None:
    read, file, prefix = DESCRIBED[checkout.name]
    described = read(checkout / file)
    found = {shape(r["method"], r["route"]) for r in routes if r["route"].startswith(prefix)}
    if read is from_path_list:
        found = {("", route) for _, route in found}
    both = len(described & found)
    print(f"{checkout.name}: {len(described)} described, {len(found)} found, {both} in both")
    for label, requests in (("not found", described - found), ("not described", found - described)):
        for method, route in sorted(requests):
            print(f"  {label}: {method} {route}")


def compare_with_routing_tests(checkout: Path, routes: list[dict]) -> None:
    """A tested request counts if a route fits its method and path, and names its action."""
    tests = "\n".join(
        file.read_text(encoding="utf-8") for file in checkout.glob("test/integration/routing/*.rb")
    )
    tested = set(
        re.findall(r"should_route ['\"](\w+) +([^'\"?#]+)['\"] *=> *['\"]([\w/]+#\w+)", tests)
    )
    missed = sorted(test for test in tested if not any(serves(route, *test) for route in routes))
    print(f"{checkout.name}: {len(tested)} tested, {len(tested) - len(missed)} found")
    for method, path, action in missed:
        print(f"  not found: {method} {path} {action}")


def serves(route: dict, method: str, path: str, action: str) -> bool:
    pattern = re.sub(r":\w+", "[^/]+", route["route"].replace(")", ")?").replace(".", r"\."))
    pattern = re.sub(r"\*\w+", ".+", pattern) + r"(\.\w+)?"
    handler = (route["handler_name"] or "").replace("Controller.", "#").replace(".", "/")
    return (
        route["method"] in (method, "ANY")
        and bool(re.fullmatch(pattern, path))
        and handler.lower().replace("_", "") == action.replace("_", "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--indexes", type=Path, help="a folder with NAME.db for each checkout")
    options = parser.parse_args()
    for checkout in sorted(options.checkouts.resolve().iterdir()):
        if checkout.name in (*DESCRIBED, "redmine"):
            routes = open_index(checkout, options.indexes).routes().rows(named=True)
            is_described = checkout.name in DESCRIBED
            (compare_with_description if is_described else compare_with_routing_tests)(
                checkout, routes
            )


if __name__ == "__main__":
    main()
