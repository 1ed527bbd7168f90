"""Finding files that have more to do with another subsystem than with their folder's.

A *link* is a dependency in either direction. A folder's subsystem is the one that holds most of its
files. A stray is placed in another subsystem and has more links there, or has no link to its
folder's and nearly all to one other.
"""

import polars as pl

_FEWEST_LINKS = 4
_SMALLEST_SHARE = 0.8


def find_strays(files: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """Return project, path, community, links, folder_community and folder_links; clearest first."""
    folder_communities = (
        files.group_by("project", "folder", folder_community="community")
        .len()
        .filter(2 * pl.col("len") > pl.col("len").sum().over("project", "folder"))
    )
    link_ends = pl.concat(
        uses.select("project", path=near, linked_community=f"{far}_community")
        for near, far in (("source", "target"), ("target", "source"))
    ).drop_nulls()
    links, linked = pl.col("links"), pl.col("linked_community")
    # A Go file cannot leave its folder without changing its package.
    movable = files.filter(pl.col("language") != "Go", role="code")
    counts = (
        movable.join(_cohesive_folders(files, uses), on=["project", "folder"], how="semi")
        .join(folder_communities, on=["project", "folder"])
        .join(link_ends, on=["project", "path"])
        .group_by("project", "path", "community", "folder_community", "linked_community")
        .agg(links=pl.len().cast(int))
        .with_columns(
            folder_links=links.filter(linked == pl.col("folder_community"))
            .sum()
            .over("project", "path"),
            share=links / links.sum().over("project", "path"),
        )
    )
    is_placed_elsewhere = (linked == pl.col("community")) & (links > pl.col("folder_links"))
    # Leiden leans towards keeping folders whole, so it leaves even some plain cases in place.
    is_linked_elsewhere = (
        (pl.col("folder_links") == 0)
        & (links >= _FEWEST_LINKS)
        & (pl.col("share") >= _SMALLEST_SHARE)
    )
    return (
        counts.filter(is_placed_elsewhere | is_linked_elsewhere)
        .sort(pl.col("folder_links") - links, "project", "path", "linked_community")
        .unique(["project", "path"], keep="first", maintain_order=True)
        .with_columns(community="linked_community")
        .select("project", "path", "community", "links", "folder_community", "folder_links")
    )


def _cohesive_folders(files: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """Return the folders in which some file uses another. In the rest, no file belongs less."""
    folders = files.select("project", "path", "folder")
    sources = uses.join(folders.rename({"path": "source"}), on=["project", "source"])
    return sources.join(folders.rename({"path": "target"}), on=["project", "target", "folder"])
