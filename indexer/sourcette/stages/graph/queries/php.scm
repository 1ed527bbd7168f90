(namespace_definition name: (_) @_name body: (_)? @_body) @namespace
(namespace_use_declaration) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @include

(class_declaration name: (_) @_name body: (_) @_body) @definition.class
(interface_declaration name: (_) @_name body: (_) @_body) @definition.interface
(trait_declaration name: (_) @_name body: (_) @_body) @definition.trait
(enum_declaration name: (_) @_name body: (_) @_body) @definition.enum
(function_definition name: (_) @_name return_type: (_)? @_returns body: (_) @_body) @definition.function
(method_declaration name: (_) @_name return_type: (_)? @_returns body: (_)? @_body) @definition.function
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
[(anonymous_function) (arrow_function)] @scope
(anonymous_class) @anonymous

[(function_call_expression) (member_call_expression) (nullsafe_member_call_expression)
 (scoped_call_expression) (object_creation_expression)] @call

(simple_parameter type: (_)? @_type name: (_) @variable)
(property_promotion_parameter type: (_)? @_type name: (_) @variable)
(property_promotion_parameter type: (_) @_type name: (variable_name (name) @field))
(property_declaration type: (_) @_type (property_element name: (variable_name (name) @field)))
(assignment_expression left: (variable_name) @variable right: (_) @_value)
(assignment_expression
  left: (member_access_expression object: (_) @_object name: (name) @field) right: (_) @_value)
(foreach_statement (_) . (variable_name) @variable)
(pair (variable_name) @variable)
