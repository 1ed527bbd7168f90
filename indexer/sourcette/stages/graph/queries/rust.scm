(function_item name: (_) @_name return_type: (_)? @_returns body: (_) @_body) @definition.function
(function_signature_item name: (_) @_name return_type: (_)? @_returns) @definition.function
(struct_item name: (_) @_name) @definition.struct
(union_item name: (_) @_name) @definition.struct
(enum_item name: (_) @_name body: (_) @_body) @definition.enum
(trait_item name: (_) @_name body: (_) @_body) @definition.trait
(type_item name: (_) @_name type: (_) @_returns) @definition.type
(macro_definition name: (_) @_name) @definition.macro
(trait_item bounds: (trait_bounds (_) @base))
(impl_item) @impl
(mod_item name: (_) @_name body: (_) @_body) @namespace
(mod_item name: (_) @_name !body) @module
[(use_declaration) (extern_crate_declaration)] @import
[(block) (closure_expression) (match_arm) (if_expression) (for_expression)] @scope

(call_expression) @call

(struct_item body: (_ (field_declaration name: (_) @field type: (_) @_type)))
(let_declaration pattern: (identifier) @variable type: (_)? @_type value: (_)? @_value)
(parameter pattern: (identifier) @variable type: (_) @_type)
(closure_parameters (identifier) @variable)
(for_expression pattern: (identifier) @variable)
(tuple_pattern (identifier) @variable)
(match_pattern . (identifier) @variable)
(tuple_struct_pattern type: (_) (identifier) @variable)
(field_pattern name: (shorthand_field_identifier) @variable)
