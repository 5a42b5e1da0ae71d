import json
import sys
from pathlib import Path
from typing import Annotated, Any

import webencodings
from typer import Argument, Option

import lattice_graph as lg
import loaders
from lattice_graph.cli import options, tables
from lattice_graph.errors import quoted
from lattice_graph.progress import notice

NEO4J_NAME = Option("--name", metavar="NAME", help="Its name in Neo4j.  [default: DIR's name]")
_SHOWN = 500


def query(
    folder: options.LatticeFolder,
    cypher: Annotated[
        str | None,
        Argument(
            metavar="CYPHER",
            help="A query in quotes, a recipe's name, or - to read standard input. "
            "Leave it out to list the recipes.",
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        Option("--param", "-p", metavar="NAME=VALUE", help="A value for $NAME. Repeatable."),
    ] = None,
    output: options.OutputFile = None,
    neo4j: Annotated[
        bool, Option("--neo4j", help="Ask the server at NEO4J_URI, once `load` has filled it.")
    ] = False,
    name: Annotated[str | None, NEO4J_NAME] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The time limit.")] = 30,
    memory: Annotated[int, Option(metavar="MB", help="The memory limit.")] = 2048,
) -> None:
    """Ask the lattice a question in Cypher. Queries are read-only."""
    stored = name_in_neo4j(folder, neo4j, name)
    if cypher is None:
        _list_recipes(folder)
        return
    if cypher == "-":
        try:
            cypher = webencodings.decode(sys.stdin.buffer.read(1 << 20), "utf-8", "strict")[0]
        except UnicodeDecodeError:
            raise lg.InputError("standard input", "the query is not UTF-8 text.") from None
    given, limits = _assignments(param or []), loaders.Limits(timeout, memory)
    with loaders.Neo4j(stored, limits) if stored else loaders.Embedded(folder, limits) as engine:
        if cypher.strip().replace("-", "_").isidentifier():
            result = _ask(engine, folder, cypher.strip(), given)
        else:
            result = engine.query(cypher, {key: _parse_value(text) for key, text in given.items()})
    if tables.on_screen(output):
        tables.show(result.to_arrow(), _SHOWN, as_stored=True)
    else:
        tables.write(result.to_arrow(), output)


def name_in_neo4j(folder: Path, neo4j: bool, name: str | None) -> str | Path | None:
    """The name that was given, or else the folder, whose own graph is then sought."""
    if name is not None and not neo4j:
        raise lg.LatticeGraphError("--name is a lattice's name in Neo4j. Add --neo4j.")
    return (name or folder) if neo4j else None


def _list_recipes(folder: Path) -> None:
    for recipe in loaders.COOKBOOK.values():
        print(f"{recipe.name:<18}{recipe.title:<54}{' '.join(recipe.parameters)}".rstrip())
    print(f'\nFor example: lattice-graph query {quoted(folder)} who-beat -p phrase="in mind"')


def _assignments(assignments: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        key = key.strip().lstrip("$")
        if not (key and equals):
            raise lg.LatticeGraphError(f'--param takes NAME=VALUE, not "{assignment}".')
        if given.setdefault(key, text.strip()) != text.strip():
            raise lg.LatticeGraphError(f"${key} is given two different values. Choose one.")
    return given


def _parse_value(text: str) -> Any:
    """A number, true, false or a list, if the text is one in JSON. Otherwise the text itself."""
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
    return text if value is None else value


def _ask(
    engine: "loaders.Engine", folder: Path, recipe: str, given: dict[str, str]
) -> "loaders.Result":
    """Run a recipe, taking a phrase or a word as it is written as well as in lemmas."""
    from loaders.cypher.cookbook import find_recipe

    result, why_empty = engine.ask(recipe, **given), find_recipe(recipe).why_empty
    if not len(result) and "word" in given and folder.is_dir():
        from lattice_graph.usage.headwords import lemmas_of

        if (lemma := lemmas_of(lg.load(folder), given["word"])[0]) != given["word"].lower():
            notice(f"“{given['word']}” is read as “{lemma}”.")
            result = engine.ask(recipe, **given | {"word": lemma})
    if len(result):
        return result
    if (typed := given.get("phrase")) is None:
        notice(f"No rows. {why_empty()}")
        return result
    if not (known := list(engine.ask("look-up", phrase=typed))):
        from lattice_graph.lookup.parser import resolve

        phrase = resolve(lg.load(folder), typed) if folder.is_dir() else typed
        if not (known := list(engine.ask("look-up", phrase=phrase))):
            raise lg.LatticeGraphError(f"“{typed}” is not a candidate here. `explain` says why.")
        notice(f"“{typed}” is read as “{phrase}”.")
        result = engine.ask(recipe, **given | {"phrase": phrase})
    if not len(result):
        notice(f"No rows for “{known[0]['phrase']}”. {why_empty(known[0]['status'])}")
    return result
