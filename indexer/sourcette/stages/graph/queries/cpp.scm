(class_specifier name: (_) @_name body: (_) @_body) @definition.class
(alias_declaration name: (_) @_name type: (_) @_returns) @definition.type
(namespace_definition name: (_) @_name body: (_) @_body) @namespace
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(using_declaration) @using
[(lambda_expression) (for_range_loop)] @scope

(call_expression arguments: (_) @_arguments) @call
(new_expression) @call

(declaration type: (_) @_type declarator: (_) @typed)
(field_declaration type: (_) @_type declarator: (_) @typed)
(parameter_declaration type: (_) @_type declarator: (_) @typed)
(optional_parameter_declaration type: (_) @_type declarator: (_) @typed)
(for_range_loop type: (_) @_type declarator: (_) @typed)
