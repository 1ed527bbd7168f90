#!/bin/sh
# Usage: DOTNET_ROOT=FOLDER sh roslyn.sh ROOT > truth.jsonl
# Builds RoslynOracle.cs with the compiler inside the .NET SDK (10 or later), and runs it.
set -eu
roslyn=$(ls -d "$DOTNET_ROOT"/sdk/*/Roslyn/bincore | tail -1)
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT
cp "$roslyn"/Microsoft.CodeAnalysis.dll "$roslyn"/Microsoft.CodeAnalysis.CSharp.dll "$build"
cp "$roslyn"/csc.runtimeconfig.json "$build"/oracle.runtimeconfig.json
printf -- '-reference:"%s"\n' "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll \
    "$build"/*.dll >"$build"/references.rsp
"$DOTNET_ROOT"/dotnet "$roslyn"/csc.dll -nologo -out:"$build"/oracle.dll @"$build"/references.rsp \
    "$(dirname "$0")"/RoslynOracle.cs >&2
"$DOTNET_ROOT"/dotnet "$build"/oracle.dll "$1" "$DOTNET_ROOT"/packs/*.App.Ref/*/ref/*/*.dll
