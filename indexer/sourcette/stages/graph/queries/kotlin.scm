(package_header (qualified_identifier) @_name) @namespace
(import [(identifier) (qualified_identifier)] @_name) @import

(class_declaration "interface" name: (_) @_name) @definition.interface
(class_declaration name: (_) @_name (enum_class_body)) @definition.enum
(class_declaration name: (_) @_name) @definition.class
(object_declaration name: (_) @_name) @definition.class
(function_declaration name: (_) @_name) @definition.function
(type_alias type: (_) @_name (user_type)? @_returns) @definition.type
(delegation_specifier [(user_type) (constructor_invocation) (explicit_delegation)] @base)
[(block) (lambda_literal) (for_statement) (secondary_constructor) (anonymous_function)] @scope
(object_literal) @anonymous

(call_expression) @call

(property_declaration (variable_declaration) @declaration)
(lambda_parameters (variable_declaration) @declaration)
(for_statement (variable_declaration) @declaration)
(multi_variable_declaration (variable_declaration) @declaration)
[(parameter) (class_parameter)] @declaration
