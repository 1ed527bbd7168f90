// Prints what the C# compiler binds each name to. Build and run it with roslyn.sh.
//
// Each .csproj is one compilation, of the .cs files below it, that sees the projects that it
// refers to and their internals. Every constant that it defines for any target is defined.
// Packages are not downloaded, so names that depend on them are left out.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var framework = args[1..].Select(dll => (MetadataReference)MetadataReference.CreateFromFile(dll)).ToList();
var projects = Find("*.csproj").ToList();
var sources = Find("*.cs").ToLookup(file => projects
    .Where(project => file.StartsWith(Path.GetDirectoryName(project) + "/"))
    .MaxBy(project => Path.GetDirectoryName(project).Length));
var compilations = new Dictionary<string, CSharpCompilation>();
string[] implicitUsings =
[
    "System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http",
    "System.Threading", "System.Threading.Tasks",
];

using var output = new StreamWriter(Console.OpenStandardOutput());
foreach (var compilation in projects.Select(Compile))
foreach (var tree in compilation.SyntaxTrees.Where(tree => tree.FilePath != ""))
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>())
        Print(model, name);
}

IEnumerable<string> Find(string pattern) =>
    Directory.EnumerateFiles(root, pattern, SearchOption.AllDirectories).Order(StringComparer.Ordinal);

// The project file, and the Directory.Build.props above it.
IEnumerable<XElement> Settings(string project, string tag)
{
    var files = new List<string> { project };
    for (var folder = Path.GetDirectoryName(project); folder.Length >= root.Length; folder = Path.GetDirectoryName(folder))
        files.Add(Path.Combine(folder, "Directory.Build.props"));
    return files.Where(File.Exists).SelectMany(file => XDocument.Load(file).Descendants())
        .Where(element => element.Name.LocalName == tag);
}

IEnumerable<string> Referenced(string project) => Settings(project, "ProjectReference")
    .Select(element => ((string)element.Attribute("Include") ?? "").Replace('\\', '/'))
    .Select(path => Path.GetFullPath(path, Path.GetDirectoryName(project)))
    .Where(projects.Contains)
    .SelectMany(other => Referenced(other).Append(other))
    .Distinct();

CSharpCompilation Compile(string project)
{
    if (compilations.TryGetValue(project, out var done)) return done;
    var usings = Settings(project, "Using").Where(element => element.Attribute("Include") != null)
        .Select(element => ((string)element.Attribute("Static") == "true" ? "static " : "")
            + (element.Attribute("Alias") is { } alias ? alias.Value + " = " : "")
            + (string)element.Attribute("Include"));
    if (Settings(project, "ImplicitUsings").FirstOrDefault()?.Value is "enable" or "true")
        usings = usings.Concat(implicitUsings);
    var generated = string.Concat(usings.Select(name => $"global using {name};"))
        + string.Concat(projects.Select(other =>
            $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{Path.GetFileNameWithoutExtension(other)}\")]"));
    var parsing = new CSharpParseOptions(LanguageVersion.Preview, DocumentationMode.None, preprocessorSymbols:
        Settings(project, "DefineConstants").SelectMany(element => element.Value.Split(';')).Where(SyntaxFacts.IsValidIdentifier));
    var trees = sources[project]
        .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), parsing, Path.GetRelativePath(root, file)))
        .Append(CSharpSyntaxTree.ParseText(generated, parsing));
    return compilations[project] = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(project),
        trees,
        framework.Concat(Referenced(project).Select(other => Compile(other).ToMetadataReference())),
        new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
}

void Print(SemanticModel model, SimpleNameSyntax name)
{
    var info = model.GetSymbolInfo(name);
    // `nameof(Overloaded)` means the whole group.
    ISymbol[] symbols = info.Symbol != null ? [info.Symbol]
        : info.CandidateReason == CandidateReason.MemberGroup ? [.. info.CandidateSymbols] : [];
    if (symbols.Length == 0 || name.IsVar) return;
    symbols = symbols.Select(symbol => symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } constructor => constructor.ContainingType,
        IMethodSymbol { ReducedFrom: { } extension } => extension,
        _ => symbol,
    }).Select(symbol => symbol.OriginalDefinition).ToArray();
    var kind = symbols[0] switch
    {
        IErrorTypeSymbol or INamespaceSymbol => "other",
        INamedTypeSymbol => "type",
        IMethodSymbol { MethodKind: MethodKind.LocalFunction } => "function",
        IMethodSymbol => "method",
        IFieldSymbol or IPropertySymbol or IEventSymbol => "field",
        _ => "local",
    };
    var targets = symbols
        .SelectMany(symbol => symbol.Locations.Where(place => place.IsInSource)
            .Select(place => new object[] { place.SourceTree.FilePath, Line(place), symbol.Name }))
        .ToList();
    if (kind == "other") return;
    output.WriteLine(JsonSerializer.Serialize(new
    {
        path = name.SyntaxTree.FilePath,
        line = Line(name.GetLocation()),
        name = name.Identifier.ValueText,
        kind = targets.Count == 0 || symbols[0].IsImplicitlyDeclared && kind == "method" ? "external" : kind,
        targets,
    }));
}

static int Line(Location place) => place.GetLineSpan().StartLinePosition.Line + 1;
