(package_clause (_) @package)
(import_spec) @import

(function_declaration name: (_) @_name body: (_)? @_body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @_owner))
  name: (_) @_name body: (_)? @_body) @definition.function
(type_spec name: (_) @_name type: (struct_type)) @definition.struct
(type_spec name: (_) @_name type: (interface_type)) @definition.interface
(type_spec name: (_) @_name) @definition.type
(type_alias name: (_) @_name type: (_) @_returns) @definition.type
(type_spec type: (interface_type (method_elem name: (_) @_name) @definition.function))
(type_spec type: (interface_type (type_elem . (_) @base .)))
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @embedded))))
(type_spec type: (struct_type (field_declaration_list
  (field_declaration name: (_) @field type: (_) @_type))))
[(block) (func_literal) (function_type) (if_statement) (for_statement) (type_switch_statement)
 (expression_case) (communication_case)] @scope

(call_expression) @call

(parameter_declaration name: (_) @variable type: (_) @_type)
(variadic_parameter_declaration name: (_) @variable)
[(var_spec) (short_var_declaration) (range_clause) (receive_statement)] @declaration
(type_switch_statement alias: (expression_list (identifier) @variable))
