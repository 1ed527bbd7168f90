"""What Ruby and Rails provide without any of the project's code saying so."""

import re

from sourcette.stages.graph.routes.inflection import singular

ROOT = "::"
"""The name of the namespace that `::Name` starts from."""
OF_CLASS = "self."
"""Before a method's name: the class's own method, whatever the receiver seems to be."""
PREPENDED = "prepended {}"
"""Like `EXTENDED`, for the modules whose methods come before the class's own."""
EXTENDED = "extend {}"
"""The alias under which a class keeps the first, second and later modules that it extends."""
INCLUDED = "include {}"
"""Like `EXTENDED`, for the modules that a method includes in the class that calls it."""
YIELDED = "yield"
"""The alias under which a method keeps what it gives its block, and the expression for that."""
MIXED_IN = "mixed into {} {{}}"
"""Given a class's name: like `EXTENDED`, for a file's tuples of a class and of the modules that
`Name.include Module` adds to it. The file is exported under this too."""
ARRAY, RELATION = "Array", "Relation"
"""Lists whose one type argument is their element. A relation also has its model's scopes."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILT_IN = _words(
    "Array BasicObject Class Comparable Date DateTime Dir Enumerable Enumerator Exception"
    " FalseClass File Float Hash IO Integer Kernel Math Module NilClass Numeric Object Pathname"
    " Proc Range Rational Regexp Set StandardError String StringIO Struct Symbol Thread Time"
    " TrueClass URI Net OpenSSL JSON YAML CSV ERB Logger BigDecimal Minitest Rake Gem Bundler"
)
RAILS = _words(
    "AbstractController ActionCable ActionController ActionDispatch ActionMailer ActionView"
    " ActiveJob ActiveModel ActiveRecord ActiveStorage ActiveSupport Arel I18n Mail Mime Rack Rails"
)
SUPERCLASSES = dict.fromkeys(
    ("ActionController.TestCase", "ActionDispatch.IntegrationTest", "ActionView.TestCase"),
    "ActiveSupport.TestCase",
)
"""Where the project cannot see that one of Rails's classes derives from another."""
MODEL_BASES = _words("ActiveRecord.Base ApplicationRecord")

ITERATES = _words(
    "each each_with_index each_with_object map collect flat_map filter_map select filter reject"
    " find detect find_all any? all? none? one? count sum sort_by min_by max_by group_by index_by"
    " partition uniq take_while drop_while reverse_each delete_if select! reject! find_each to_h"
    " sort sort! sort_by! map! collect! keep_if find_index to_set"
)
"""Methods whose block takes an element first."""
GIVES_ELEMENT = _words("first last find detect pop shift sample min max min_by max_by fetch at")
GIVES_LIST = _words(
    "select filter reject find_all sort sort_by reverse uniq compact flatten dup to_a freeze drop"
    " each take take_while drop_while shuffle rotate to_set presence"
)
_GIVES_RECORD = _words(
    "find find_by find_by! first first! last last! take take! create create! new build sole"
    " find_or_create_by find_or_create_by! find_or_initialize_by first_or_create"
)
GIVES_RELATION = _words(
    "all where not or order reorder limit offset joins left_joins includes preload eager_load"
    " references distinct group having select lock readonly none unscoped merge reload"
)
GIVES_ITSELF = _words("dup clone freeze tap itself reload presence")

HAS_ONE = _words("belongs_to has_one")
HAS_MANY = _words("has_many has_and_belongs_to_many")
ATTRIBUTES = _words("attr attr_reader attr_writer attr_accessor")
CLASS_ATTRIBUTES = _words("cattr_reader cattr_accessor mattr_reader mattr_accessor class_attribute")
TYPE_TESTS = _words("is_a? kind_of? instance_of?")
SENDS = _words("send __send__ public_send try try! method")
_CALLBACK = re.compile(
    r"(?:(?:skip_|prepend_|append_)?(?:before|after|around)_\w+|validate|helper_method)"
)


def is_callback(macro: str) -> bool:
    """Tell whether the symbols that this class-level call is given name instance methods."""
    return bool(_CALLBACK.fullmatch(macro))


def gives_record(method: str) -> bool:
    return method in _GIVES_RECORD or (method.startswith("find_by_") and method != "find_by_sql")


def class_name(word: str, *, plural: bool = False) -> str:
    """Return `Admin::TimeEntry` for `admin/time_entry`, or for `admin/time_entries`."""
    if plural:
        word = singular(word)
    return "::".join(part.title().replace("_", "") for part in word.split("/"))


def helper_name(path: str) -> str | None:
    """Return `admin/users` for `app/helpers/admin/users_helper.rb`, and None for other files."""
    _, found, rest = f"/{path}".rpartition("/app/helpers/")
    return rest.removesuffix(".rb").removesuffix("_helper") if found else None


def is_named_after(path: str, qualified_name: str) -> bool:
    """Tell whether an autoloader would look for a constant in this file."""
    letters = re.sub(r"[_-]", "", "/" + path.removesuffix(".rb").lower())
    return letters.endswith("/" + qualified_name.lower().replace("_", "").replace(".", "/"))
