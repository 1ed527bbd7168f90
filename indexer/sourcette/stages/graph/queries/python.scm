(class_definition name: (identifier) @_name body: (_) @_body) @definition.class
(function_definition
  name: (identifier) @_name return_type: (_)? @_returns body: (_) @_body) @definition.function
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(lambda) @scope

[(import_statement) (import_from_statement) (future_import_statement)] @import
(if_statement condition: [(identifier) (attribute)] @condition consequence: (_) @_body)

(call) @call
(decorator [(identifier) (attribute)] @call)
(return_statement (_) @returned)

[(parameters) (lambda_parameters)] @parameters
(assignment left: (identifier) @variable type: (_)? @_type right: (_)? @_value)
(named_expression name: (identifier) @variable value: (_) @_value)
(as_pattern . (_) @_value alias: (as_pattern_target (identifier) @variable))
(for_statement left: (identifier) @variable)
(for_in_clause left: (identifier) @variable)
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(assignment
  left: (attribute object: (identifier) @_object attribute: (identifier) @field)
  type: (_)? @_type right: (_)? @_value)
