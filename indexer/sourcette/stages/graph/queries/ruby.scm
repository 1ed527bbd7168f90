(class name: (_) @_name) @definition.class
(module name: (_) @_name) @definition.module
[(method name: (_) @_name) (singleton_method name: (_) @_name)] @definition.function
(superclass (_) @base)
[(block) (do_block) (lambda)] @scope

(call !receiver method: (identifier) @_name arguments: (_) @_arguments) @directive
(call) @call
; A name alone is a call unless it is a variable.
(body_statement [(identifier) (super)] @call)
(block_body (identifier) @call)
(then (identifier) @call)
(else (identifier) @call)
(argument_list (identifier) @call)
(interpolation (identifier) @call)
(binary (identifier) @call)
(call receiver: (identifier) @call)
(assignment right: (identifier) @call)
(_ condition: (identifier) @call)

(assignment left: (identifier) @variable right: (_) @_value)
(operator_assignment left: (identifier) @variable right: (_) @_value)
(assignment left: (instance_variable) @field right: (_) @_value)
(operator_assignment left: (instance_variable) @field right: (_) @_value)
(method_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(block_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(lambda_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(left_assignment_list (identifier) @variable)
(destructured_parameter (identifier) @variable)
(exception_variable (identifier) @variable)
(for pattern: (identifier) @variable)
