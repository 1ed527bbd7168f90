"""C#: namespaces span files, and so can a type.

`Task` and `Task<T>` are different types. As in .NET's own metadata, the second is looked up as
"Task`1"; only the `nodes` table has its plain name.

A `using` leads to each file that declares exactly that namespace. Properties and events are
fields; operators and indexers are no definitions. Types pass through collections, LINQ, tasks,
Moq, xUnit, Entity Framework and ASP.NET Core.
"""

from sourcette.stages.graph.languages.csharp.declarations import Extraction
from sourcette.stages.graph.languages.csharp.razor import Resolution

__all__ = ["Extraction", "Resolution"]
