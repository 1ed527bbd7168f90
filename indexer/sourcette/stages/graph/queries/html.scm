[(start_tag) (self_closing_tag)] @tag
