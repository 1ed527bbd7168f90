"""Reading manifests: the files in which a project lists its packages. None is ever run.

Each ecosystem has a module with two functions. `is_standard(name)` tells whether an imported
package comes with the language. `read(path, text)` returns what a manifest says as a dict that
JSON can hold, or None if it says nothing, and raises `formats.Unreadable` if it is malformed.

Any of these keys may be absent. `requirements.declaring` builds the first three.

    publishes      the names under which others depend on this package
    requirements   a `Requirement` for each package that it asks for
    declares       the names of those that it asks for directly
    versions       by name, the versions that it sets for manifests that leave them out
    properties     the values of the variables that versions refer to
    siblings       the project's other modules, whose packages this one inherits
    needed         of a lock file: the packages that other packages ask for as peers
    named          the words in its scripts and tool settings
    programs       the files that it runs or installs as commands; the extension may be missing
    home           the folder that it governs, relative to its own, if that is another
    incomplete     why it may ask for more packages than could be read

The resolvers in `languages` may read `publishes`, `declares` and `siblings`, and the reading order
reads `programs`; the rest of these are for `dependencies` alone. Each module's docstring lists the
keys that it adds for the resolvers. Paths in them are relative to the manifest's folder.
"""
