(import_statement name: (dotted_name) @package)

(import_statement name: (aliased_import name: (_) @module alias: (_) @alias))

(import_from_statement module_name: (_) @module name: (dotted_name) @name)

(import_from_statement
  module_name: (_) @module
  name: (aliased_import name: (_) @name alias: (_) @alias))

(import_from_statement module_name: (_) @module (wildcard_import) @everything)
