-- Each query follows an empty line and a heading: name | title | the tables that it reads.
-- An empty :project stands for all projects.

-- languages | Languages, by lines | files
select project, language, count(*) as files, sum(lines) as lines, sum(size) as bytes
from files
where kind = 'file' and language is not null and :project in ('', project)
group by project, language
order by lines desc;

-- largest_files | The largest files | files
select project, path, language, lines, size as bytes
from files
where kind = 'file'
order by size desc
limit 100;

-- central_files | The most central files | files
select project, path, community, pagerank, katz
from files
where pagerank is not null
order by pagerank desc
limit 100;

-- most_imported | The most imported files | files imports
select project, path, community, importers
from (select target_id, count(*) as importers from imports group by target_id)
join files on files.id = target_id
order by importers desc
limit 100;

-- most_changed | The most changed files | history
select project, path, commits, authors, last_change
from history
order by commits desc
limit 100;

-- external_packages | External packages, by importers | packages
select project, name, ecosystem, status, importers
from packages
where status not in ('stdlib', 'published')
order by importers desc, name;

-- importers_of | Whose imports name this file, folder or package? | files imports packages
with named (id) as (
  select id from files
  where project in (select name from projects where :project in ('', name))
    and (path = :path_or_package or path > :path_or_package || '/' and path < :path_or_package || '0')
  union all
  select id from packages where name = :path_or_package collate nocase and :project in ('', project)
)
select project, source, line, target, external
from imports
where target_id in named and source_id not in named
order by project, source;

-- users_of | Which files use this file or folder? | files imports uses
with named (id) as (
  select id from files
  where project in (select name from projects where :project in ('', name))
    and (path = :path or path > :path || '/' and path < :path || '0')
)
select project, source, line, target, refs, type_only
from uses
where target_id in named and source_id not in named
order by project, source, target;

-- definitions_in | What does this file define? | _sources files nodes
select n.project, n.path, n.line, n.kind, n.qualified_name, n.signature
from files f
join nodes n on n.file = f.id
where f.path = :path
order by n.project, n.line;

-- callers_of | Who calls this name, such as Cart.add? The path is optional | files nodes edges
with recursive holder (id, member) as (
  select id, substr(:name, length(name) + 2) from nodes
  where instr(:name, '.') and instr(:name, name || '.') = 1 and :path in ('', path)
  union
  select up.target, member from holder cross join edges up on up.source = id and up.kind = 'inherits'
  where not exists (
    select 1 from edges inside cross join nodes own on own.id = inside.target
    where inside.source = holder.id and inside.kind = 'contains' and own.name = member
  )
), callee as (
  select n.id, qualified_name from holder
  cross join edges inside on inside.source = holder.id and inside.kind = 'contains'
  cross join nodes n on n.id = inside.target and n.name = member
  union
  select id, qualified_name from nodes
  where :path = '' and :name != '' and +file is not null
    and (name = :name or substr('.' || qualified_name, -length(:name) - 1) = '.' || :name)
  union
  select n.id, qualified_name from files f cross join nodes n on n.file = f.id
  where f.project in (select name from projects) and f.path = :path
    and (n.name = :name or substr('.' || qualified_name, -length(:name) - 1) = '.' || :name)
)
select caller.project, caller.path, e.line, caller.qualified_name as caller, callee.qualified_name as callee
from callee
cross join edges e on e.target = callee.id and e.kind = 'calls'
cross join nodes caller on caller.id = e.source
order by caller.project, caller.path, e.line;

-- paths_matching | Paths that match a regular expression | files
select project, path, language, lines
from files
where kind = 'file' and :pattern != '' and path regexp :pattern
order by project, path;

-- between_projects | Imports between projects | imports
select project, target_project, target as package, count(*) as imports
from imports
where target_project is not null
group by project, target_project, target
order by imports desc;
