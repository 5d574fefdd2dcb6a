; A pattern that spanned a name and the source after it would take quadratic time to match.
(import_statement source: (string) @source)
(import_clause (identifier) @default)
(namespace_import (identifier) @alias)
(import_specifier name: (_) @name alias: (_)? @alias)

(import_require_clause (identifier) @alias source: (string) @module)

(export_statement source: (string) @source)
(export_statement "*" @everything)
(namespace_export (identifier) @alias)
(export_specifier name: (_) @name alias: (_)? @alias)
