(class_heritage (_) @base)
(field_definition property: (_) @field value: [(new_expression) (call_expression) (identifier)] @_value)
