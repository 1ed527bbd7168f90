"""Why a finding is not made. Each phrase is stored, and ends a sentence in the answer."""

from typing import Final

NO_MANIFEST: Final = "no manifest governs the code that imports it"
GUARDED: Final = "the import is guarded, so the code works without it"
HOSTED: Final = "the runtime or a build tool provides it"
LOCAL: Final = "it may be an alias, or a part of the project that is generated or found by a path"
SELF_CONTAINED: Final = "the importing file installs its own packages"
ONLY_TYPES: Final = "its types are declared, and the code may need no more"
UNKNOWN_PROVIDER: Final = "a declared package may provide it under another name"

FOR_DEVELOPMENT: Final = "tools for development are used without an import"
FOR_USERS: Final = "optional and peer dependencies may be there for the project's users"
UNKNOWN_NAMES: Final = "only the package itself knows how it is used"
MAY_BE_PEER: Final = "another package may need it as a peer, and no lock file tells"
NOT_FOR_THIS_CODE: Final = "no code imports any package of its manifest, which may be for a tool"
UNREAD_CODE: Final = "some code that could import it was not read"
