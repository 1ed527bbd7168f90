-- HTTP routes: see stages/graph/routes. The graph stage writes these.

-- One row for each method and path that a handler answers.
CREATE TABLE routes (
    project TEXT NOT NULL,
    method TEXT NOT NULL,  -- GET, POST, ...; ANY if the route takes all
    route TEXT NOT NULL,  -- with its prefixes, and parameters as the framework writes them
    complete INTEGER NOT NULL,  -- 0 if the code leaves a part open, which is then written as …
    path TEXT NOT NULL,  -- where the route is declared
    line INTEGER NOT NULL,
    framework TEXT NOT NULL,
    handler INTEGER REFERENCES nodes (id),  -- null if written in place, or not in the project
    handler_name TEXT,  -- the handler's qualified name, or else what is written for it
    file INTEGER NOT NULL  -- the id of `path`
);
CREATE INDEX routes_project ON routes (project, route);
CREATE INDEX routes_handler ON routes (handler);

-- What a file says about routes, if anything: see routes/facts.py.
CREATE TABLE _route_facts (file INTEGER PRIMARY KEY, facts TEXT NOT NULL);
