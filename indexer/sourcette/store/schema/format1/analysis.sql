-- Format 1 also stored where to cut each cycle, which is now worked out when it is asked for.
CREATE TEMP VIEW _cycle_groups AS
SELECT project, type_only, deferred, cycle, paths FROM main._cycles;
