"""One module for each language: what is extracted, and how it resolves.

To add a language:

1. Write a module or package here with two classes, and add a row to `table.py`. A new ecosystem
   with a package manager also gets a module in `manifests/`, and one in
   `dependencies/ecosystems/`. `php/` is a short example.
2. `Extraction` names the `grammar` and maps kinds of node to `rules`. Most come ready-made from
   `parsing/rules.py`. For the rest, write a method `on_KIND` that calls `define`, `variable`,
   `function`, `add_import` and the others of `parsing/extractor.py`. A node without a rule has
   its children visited, so give one to each node whose identifiers are no uses: declarations,
   labels, keywords of arguments. `branches`, `decisions` and `nests` list the kinds that count
   towards complexity. There are no query files, as one walk in Python costs no more.
3. `Resolution` says where an import leads (`target`), whether that loads a file (`loads`), what
   it binds (`imported`), and what a name means that the file does not bind (`outer`). If
   definitions are found by qualified name, start from the two `namespaces.py`.
4. Outline the language's containers in `libraries/NAME.EXT.txt`, in the language itself, and name
   that in the resolver's `libraries`. A few lines there are all that loops and `map` need.
5. Add cases to `tests/graph/import_cases.txt`, and a file of them to `tests/graph/references/`.

| The language has              | Extractor                      | Resolver                        |
| ----------------------------- | ------------------------------ | ------------------------------- |
| Members that need no `this`   |                                | `implicit_this`                 |
| Functions that see later code | `late_binding`                 |                                 |
| Modules that imports load     | `defers`                       | `loads_modules`, `import_flags` |
| Overloads                     | `overloads`                    | `has_overloads`, `suitability`  |
| Overloads by declared classes | `NominalExtractor`             | `NominalResolver`               |
| Lambdas                       | `contextual`, `expected`       | `call_operator`                 |
| Lambdas with a receiver       | `global_name(receivers=)`      | `implicit_receiver`             |
| Methods outside their type    | `define(owner=, receiver=)`    | `outside_methods`               |
| Extension methods             | `EXTENSION`, and a `receiver`  | `has_extensions`                |
| Partial or reopened types     |                                | `open_types`                    |
| Implicit interfaces           | `implicit_interfaces`          | `implicit_interfaces`           |
| Conditional compilation       | the note `conditions`          | `has_variants`, `variants`      |
| Narrowing                     | `proofs`, `rules.type_test`    | `narrowed`                      |
| Variables without types       | `loops`                        |                                 |
| Parameters without types      | `infers_parameters`            | `caller_steps`, `passed`        |
| Fields that assignments make  | `assign_member`                |                                 |
| Code inside other text        | `pieces`, `places.keep_only`   |                                 |
| No grammar that fits          | `read`, `ScannedDefinitions`   |                                 |
| Something that no other has   | `special`                      | `special`                       |
"""
