(scoped_use_list path: (_) @prefix) @group

(use_declaration argument: [(identifier) (scoped_identifier)] @path)

(use_list [(identifier) (scoped_identifier) (self)] @path)

(use_as_clause path: (_) @path alias: (_) @alias)

(use_wildcard (_)? @path) @everything

(extern_crate_declaration name: (_) @path alias: (_) @alias)
