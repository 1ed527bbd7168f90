-- Measures of each project through time. A rebuild keeps them.

CREATE TABLE snapshots (
    project TEXT NOT NULL,
    time TEXT NOT NULL,  -- ISO 8601, UTC: of the commit; or of the run, if scheduled or without git
    sha TEXT,
    scope TEXT NOT NULL,  -- . for the whole project, or a main folder
    measure TEXT NOT NULL,
    value NUMERIC NOT NULL,
    origin TEXT NOT NULL DEFAULT 'run'  -- past (from git's objects), schedule or run
);
CREATE INDEX snapshots_time ON snapshots (project, time);
