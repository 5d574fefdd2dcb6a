(import_statement
  (import_clause
    [(identifier) @default
     (namespace_import (identifier) @alias)
     (named_imports (import_specifier name: (_) @name alias: (_)? @alias))])
  source: (string) @module)

(import_require_clause (identifier) @alias source: (string) @module)

(export_statement
  ["*" @everything
   (namespace_export (identifier) @alias)
   (export_clause (export_specifier name: (_) @name alias: (_)? @alias))]
  source: (string) @module)
