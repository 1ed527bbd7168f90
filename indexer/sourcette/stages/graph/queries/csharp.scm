(namespace_declaration name: (_) @_name body: (_) @_body) @namespace
(file_scoped_namespace_declaration name: (_) @_name) @namespace
(using_directive) @import

(class_declaration name: (_) @_name body: (_)? @_body) @definition.class
(record_declaration name: (_) @_name body: (_)? @_body) @definition.class
(struct_declaration name: (_) @_name body: (_)? @_body) @definition.struct
(interface_declaration name: (_) @_name body: (_)? @_body) @definition.interface
(enum_declaration name: (_) @_name body: (_)? @_body) @definition.enum
(delegate_declaration name: (_) @_name) @definition.type
(method_declaration
  returns: (_) @_returns name: (_) @_name parameters: (_) @_parameters body: (_)? @_body) @definition.function
(constructor_declaration name: (_) @_name parameters: (_) @_parameters body: (_)? @_body) @definition.function
(local_function_statement type: (_) @_returns name: (_) @_name body: (_)? @_body) @definition.function
(base_list (_) @base)
[(block) (lambda_expression) (foreach_statement) (operator_declaration) (indexer_declaration)] @scope

(invocation_expression arguments: (_) @_arguments) @call
(object_creation_expression) @call

(variable_declaration type: (_) @_type (variable_declarator name: (_) @variable (_)? @_value))
(property_declaration type: (_) @_type name: (_) @variable)
(parameter type: (_)? @_type name: (_) @variable)
(foreach_statement type: (_) @_type left: (identifier) @variable)
(declaration_pattern type: (_) @_type name: (_) @variable)
(declaration_expression type: (_) @_type name: (_) @variable)
(implicit_parameter) @variable
