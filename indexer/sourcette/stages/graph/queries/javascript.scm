; Shared with TypeScript.
(class_declaration name: (_) @_name body: (_) @_body) @definition.class
(function_declaration name: (_) @_name body: (_) @_body) @definition.function
(generator_function_declaration name: (_) @_name body: (_) @_body) @definition.function
(class_body (method_definition name: (_) @_name body: (_) @_body) @definition.function)
[(class) (function_expression) (generator_function) (arrow_function)] @literal
(object (method_definition) @literal)

(import_statement) @import
(export_statement) @export
(call_expression function: [(identifier) (import)] arguments: (arguments [(string) (template_string)])) @require
(assignment_expression left: (member_expression) right: (_)) @assignment

[(call_expression) (new_expression)] @call
(return_statement [(new_expression) (this) (call_expression) (identifier)] @returned)

(variable_declarator) @declarator
(formal_parameters (_) @parameter)
(arrow_function parameter: (_) @parameter)
(catch_clause parameter: (_) @parameter)
(for_in_statement left: (_) @parameter)
(assignment_expression left: (identifier) @reassigned right: (_) @_value)
