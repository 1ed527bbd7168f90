(package_declaration [(identifier) (scoped_identifier)] @_name) @namespace
(import_declaration [(identifier) (scoped_identifier)] @_name) @import

(class_declaration name: (_) @_name body: (_) @_body) @definition.class
(record_declaration name: (_) @_name body: (_) @_body) @definition.class
(interface_declaration name: (_) @_name body: (_) @_body) @definition.interface
(annotation_type_declaration name: (_) @_name body: (_) @_body) @definition.interface
(enum_declaration name: (_) @_name body: (_) @_body) @definition.enum
(method_declaration
  type: (_) @_returns name: (_) @_name parameters: (_) @_parameters body: (_)? @_body) @definition.function
(constructor_declaration name: (_) @_name parameters: (_) @_parameters body: (_) @_body) @definition.function
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
[(block) (lambda_expression) (enhanced_for_statement) (catch_clause)] @scope
(object_creation_expression (class_body) @anonymous)
(enum_constant (class_body) @anonymous)

(method_invocation arguments: (_) @_arguments) @call
(object_creation_expression) @call

(_ type: (_) @_type declarator: (variable_declarator name: (_) @variable value: (_)? @_value))
(formal_parameter type: (_) @_type name: (_) @variable)
(enhanced_for_statement type: (_) @_type name: (_) @variable)
(resource type: (_) @_type name: (_) @variable value: (_) @_value)
(instanceof_expression right: (_) @_type name: (_) @variable)
(catch_formal_parameter name: (_) @variable)
(lambda_expression parameters: (identifier) @variable)
(inferred_parameters (identifier) @variable)
