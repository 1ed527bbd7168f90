// Prints what the Scala 3 compiler binds each name to; README.md has the format and the command.
// It stops after type checking, so a missing library costs only the names that depend on it.

import java.nio.file.Paths
import dotty.tools.dotc.{Compiler, Driver}
import dotty.tools.dotc.ast.tpd.*
import dotty.tools.dotc.core.Contexts.*
import dotty.tools.dotc.core.Flags.*
import dotty.tools.dotc.core.Phases.Phase
import dotty.tools.dotc.core.Symbols.*
import dotty.tools.dotc.reporting.Reporter

def quoted(text: String) = "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"") + "\""

def plainName(symbol: Symbol)(using Context) = symbol.name.toString.stripSuffix("$")

def kindOf(symbol: Symbol)(using Context) =
  if symbol.is(Package) then "other"
  else if !symbol.span.exists || symbol.source.content.isEmpty then
    // What is in no library either is a stand-in that the compiler has made after an error.
    if symbol.topLevelClass.associatedFile == null || symbol.info.isError then "other" else "external"
  else if symbol.is(Module) || symbol.isClass then "type"
  else if symbol.is(Param) || symbol.is(Synthetic) then "local"
  else if symbol.is(Method) then if symbol.owner.isClass then "method" else "function"
  else if !symbol.owner.isClass then "local"
  else if symbol.isType then "type"
  else if symbol.owner.is(ModuleClass) then "variable"
  else "field"

class Printing extends Phase:
  def phaseName = "printing"
  override def isRunnable(using Context) = true

  def run(using Context): Unit =
    val source = ctx.compilationUnit.source
    val text = String(source.content)
    val seen = collection.mutable.Set[Int]()

    def report(tree: Tree, symbol: Symbol): Unit =
      val name = plainName(symbol)
      val start = tree.span.end - name.length
      // The compiler's own additions, such as implicit arguments, have no name in the text.
      val isWritten = !tree.span.isZeroExtent && text.startsWith(name, start)
      val isDeclaration = symbol.source == source && symbol.span.exists && symbol.span.point == start
      if isWritten && !isDeclaration && seen.add(start) then
        val kind = kindOf(symbol)
        val target =
          if kind == "external" || kind == "other" then ""
          else
            val line = symbol.source.offsetToLine(symbol.span.point) + 1
            s"[${quoted(Paths.get(symbol.source.path).normalize.toString)},$line,${quoted(name)}]"
        val path = quoted(Paths.get(source.path).normalize.toString)
        val place = s""""path":$path,"line":${source.offsetToLine(start) + 1},"name":${quoted(name)}"""
        println(s"""{$place,"kind":"$kind","targets":[$target]}""")

    val traverser = new TreeTraverser:
      def traverse(tree: Tree)(using Context): Unit = tree match
        case _: Import | _: Export => ()
        case definition: DefDef if definition.symbol.is(Synthetic) && !definition.symbol.isAnonymousFunction => ()
        case _: Ident | _: Select =>
          if tree.span.exists && tree.hasType && tree.symbol.exists then report(tree, tree.symbol)
          traverseChildren(tree)
        case _ =>
          // After an error, a tree may keep parts that were never typed and cannot be walked.
          try traverseChildren(tree)
          catch case _: AssertionError => ()
    traverser.traverse(ctx.compilationUnit.tpdTree)

object Checker extends Driver:
  override def newCompiler(using Context) = new Compiler:
    override def phases = frontendPhases.take(2) :+ List(Printing())

@main def ScalaOracle(arguments: String*): Unit =
  Checker.process(Array("-usejavacp") ++ arguments, Reporter.NoReporter)
