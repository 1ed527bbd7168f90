; Shared with C++. Includes are found in the text, so that no syntax error can hide one.
(function_definition
  type: (_)? @_returns declarator: (_) @_declarator body: (_) @_body) @definition.function
(preproc_function_def name: (_) @_name value: (_)? @_body) @definition.macro
(struct_specifier name: (_) @_name body: (_) @_body) @definition.struct
(union_specifier name: (_) @_name body: (_) @_body) @definition.struct
(enum_specifier name: (_) @_name body: (_) @_body) @definition.enum
(type_definition type: (_) @_returns declarator: (_) @_declarator) @definition.type
(function_declarator) @declarator
