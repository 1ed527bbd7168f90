"""HTTP routes: which handler answers which method and path.

A path is seldom written in one place. A *router* collects routes, and is *mounted* on another
under a prefix, often in another file:

    router = APIRouter(prefix="/users")           # users.py
    @router.get("/{id}")
    def show(id): ...

    app.include_router(users.router, prefix="/api")   # main.py

- `frameworks` is the table of what each framework's calls and annotations do, in the terms of
  `rules`. A new framework is a row there.
- `reading` looks at one file alone, while it is parsed, and gives its `facts`: this is a router,
  that is mounted on it, here is a route.
- `linking` joins the facts of all files through `refs`, and writes the table `routes`.

Nothing is guessed: a part of a path that the code does not settle is written as `…`. Prefixes
that only a deployment adds, such as a servlet's context path or a proxy's, are not included.

Known limits: a function that makes a router for several callers counts as one router, as does a
field that subclasses share; a prefix that is a function's parameter, or a variable that is assigned
twice, is unsettled; a project's own router class is taken to pass its prefix on as it is; a view
set's key is always written `<pk>`; and routes that a library adds, such as Django's admin or
Devise's, are not listed.
"""
