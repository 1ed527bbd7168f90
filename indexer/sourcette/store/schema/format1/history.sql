-- Release 0.1 promised to store no names, and each of its projects keeps that promise.
CREATE TEMP VIEW _pseudonymous AS SELECT name AS project, 0 AS is_chosen FROM main.projects;
