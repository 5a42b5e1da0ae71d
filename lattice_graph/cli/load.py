from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import lattice_graph as lg
import loaders
from lattice_graph.cli import options
from lattice_graph.errors import quoted

if TYPE_CHECKING:
    from lattice_graph.lattice.lattice import Lattice


def load(
    folder: options.LatticeFolder,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="What to call it.  [default: DIR's name]")
    ] = None,
    competing: Annotated[
        bool, Option("--competing", help="Only the phrases that won or lost.")
    ] = False,
    around: Annotated[
        str | None, Option(metavar="PHRASE", help="Only this phrase's neighbourhood.")
    ] = None,
    hops: Annotated[
        int | None, Option(metavar="N", help="How many edges --around reaches.  [default: 1]")
    ] = None,
    graphml: Annotated[
        Path | None, Option(metavar="FILE", help="Write GraphML for Gephi instead.")
    ] = None,
    words: Annotated[
        bool, Option("--words", help="Give the GraphML its words too. Neo4j always has them.")
    ] = False,
    import_files: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write files for neo4j-admin instead.")
    ] = None,
    drop: Annotated[bool, Option("--drop", help="Remove the lattice from Neo4j instead.")] = False,
) -> None:
    """Load the lattice into Neo4j, or write it as GraphML.

    The server is at NEO4J_URI, and takes NEO4J_USERNAME and NEO4J_PASSWORD.

    Loading again keeps the pins made in Neo4j, and undoes edits to scores, edges and settings.
    Save those first: optimize DIR --neo4j -o edited.lattice
    """
    if sum(map(bool, (graphml, import_files, drop))) > 1:
        raise lg.LatticeGraphError("Choose one of --graphml, --import-files and --drop.")
    if hops is not None and around is None:
        raise lg.LatticeGraphError("--hops needs --around PHRASE.")
    if drop and (competing or around is not None):
        raise lg.LatticeGraphError("--drop removes a whole lattice, never a part of one.")
    if drop:
        print(f"Removed {loaders.drop_from_neo4j(folder if name is None else name)!r} from Neo4j.")
        return
    lattice = lg.load(folder)
    if around is not None:
        lattice = loaders.neighbourhood(lattice, around, 1 if hops is None else hops)
    if competing:
        lattice = loaders.competing_part(lattice)

    title = name or loaders.name_of(folder) + ("" if around is None else f": {around}")
    if graphml:
        loaders.write_graphml(lattice, graphml, title, words=words)
        print(f"Wrote {_size(lattice)} to {graphml}.")
    elif import_files:
        from loaders.neo4j.loading import INDEX_FILE

        arguments = " ".join(map(quoted, loaders.write_import_files(lattice, title, import_files)))
        print(
            f"Wrote {_size(lattice)} to {import_files}.\n"
            f"With a new server that is not yet running:\n  neo4j-admin {arguments}\n"
            f"Then start it, and:\n  cypher-shell -f {quoted(import_files / INDEX_FILE)}"
        )
    else:
        name = loaders.to_neo4j(lattice, name)
        names = ", ".join(repr(one["name"]) for one in loaders.neo4j_lattices())
        print(f"Loaded {_size(lattice)} as {name!r}. Neo4j now has: {names}.")


def _size(lattice: "Lattice") -> str:
    edges = len(lattice.subsumes) + len(lattice.overlaps)
    return f"{len(lattice.nodes):,} phrases and {edges:,} edges"
