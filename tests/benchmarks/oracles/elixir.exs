# Usage: elixir elixir.exs ROOT
# Prints what Elixir's compiler binds each name in lib/ and test/ to; README.md has the format.
defmodule Oracle do
  @calls [:remote_function, :remote_macro, :imported_function, :imported_macro]

  def trace({event, meta, module, name, arity}, env) when event in @calls,
    do: note(env, meta, name, {module, name, arity})

  def trace({event, meta, name, arity}, env) when event in [:local_function, :local_macro],
    do: note(env, meta, name, {env.module, name, arity})

  def trace({:alias_reference, meta, module}, env),
    do: note(env, meta, short_name(module), module)

  def trace({:on_module, _, _}, %{module: module} = env) do
    :ets.insert(:definitions, {module, "type", env.file, env.line, short_name(module)})

    for {name, arity} <- Module.definitions_in(module) do
      {_, _, meta, _} = Module.get_definition(module, {name, arity})
      :ets.insert(:definitions, {{module, name, arity}, "function", env.file, meta[:line], name})
    end

    :ok
  end

  def trace(_, _), do: :ok

  def print(root) do
    for {{file, line, column, name, meant}} <- Enum.sort(:ets.tab2list(:uses)),
        String.starts_with?(file, root) and Path.extname(file) in [".ex", ".exs"],
        # The compiler also reports what macros generate, which is written nowhere.
        text(file, line) |> String.slice((column - 1)..-1//1) |> starts_with_name?(name) do
      row = %{path: Path.relative_to(file, root), line: line, name: name}
      IO.puts(JSON.encode!(Map.merge(row, meaning(meant, root))))
    end
  end

  defp meaning(meant, root) do
    case :ets.lookup(:definitions, meant) do
      [{_, kind, file, line, name}] ->
        kind = if text(file, line) =~ to_string(name), do: kind, else: "other"
        %{kind: kind, targets: [[Path.relative_to(file, root), line, name]]}

      [] ->
        module = if is_tuple(meant), do: elem(meant, 0), else: meant
        %{kind: if(Code.ensure_loaded?(module), do: "external", else: "other"), targets: []}
    end
  end

  defp note(env, meta, name, meant) do
    if meta[:column], do: :ets.insert(:uses, {{env.file, meta[:line], meta[:column], name, meant}})
    :ok
  end

  defp short_name(module), do: module |> to_string() |> String.split(".") |> List.last()

  defp starts_with_name?(code, name),
    do: code =~ ~r/^(?:[A-Z]\w*\.)*#{Regex.escape(to_string(name))}(?![\w?!]|\.[A-Z])/

  defp text(file, line) do
    lines = Process.get(file) || file |> File.read!() |> String.split("\n") |> List.to_tuple()
    Process.put(file, lines)
    if line in 1..tuple_size(lines), do: elem(lines, line - 1), else: ""
  end
end

root = Path.expand(hd(System.argv()))
File.cd!(root)
for table <- [:uses, :definitions], do: :ets.new(table, [:public, :named_table])
ExUnit.start(autorun: false)
Code.put_compiler_option(:tracers, [Oracle])
Kernel.ParallelCompiler.compile(Path.wildcard("#{root}/lib/**/*.ex"), return_diagnostics: true)

for file <- Enum.sort_by(Path.wildcard("#{root}/test/**/*.{ex,exs}"), &(&1 =~ "_test.exs")) do
  try do
    Code.require_file(file)
  rescue
    _ -> IO.puts(:stderr, "#{file} does not compile without its packages")
  end
end

Oracle.print(root)
