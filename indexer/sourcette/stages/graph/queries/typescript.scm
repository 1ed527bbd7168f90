(abstract_class_declaration name: (_) @_name body: (_) @_body) @definition.class
(interface_declaration name: (_) @_name body: (_) @_body) @definition.interface
(enum_declaration name: (_) @_name body: (_) @_body) @definition.enum
(type_alias_declaration name: (_) @_name value: (_) @_returns) @definition.type
(interface_body (method_signature name: (_) @_name) @definition.function)
(abstract_method_signature name: (_) @_name) @definition.function
(ambient_declaration (function_signature name: (_) @_name) @definition.function)
(internal_module name: (identifier) @_name body: (_) @_body) @namespace
[(function_signature) (function_type) (constructor_type) (call_signature) (construct_signature) (method_signature)] @signature

(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(public_field_definition name: (_) @field type: (_) @_type)
(public_field_definition name: (_) @field value: [(new_expression) (call_expression) (identifier)] @_value)
(interface_body (property_signature name: (_) @field type: (_) @_type))
