"""From the facts of all files to the table `routes`.

`symbols` finds what each symbol stands for, and `routers` the prefixes under which each router is
served. `controllers` and `file_based` have the routes that need no router, and `table` writes the
rows. All of it is done again at each sync of a project that has routes, which takes no parsing but
that of the few files whose constants are in paths.
"""
