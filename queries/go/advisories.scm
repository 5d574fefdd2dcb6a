; The machine's time zone.
((_) @advisory (#any-of? @advisory "Local" "Zone") (#set! role "maybe-local"))
((_) @advisory (#any-of? @advisory "time.Local") (#set! role "local-zone"))
((_) @advisory (#any-of? @advisory "UTC" "Unix" "UnixMilli" "UnixNano" "Sub") (#set! role "instant"))
((_) @advisory (#any-of? @advisory "TZ") (#set! role "pins-zone"))
((_) @advisory (#any-of? @advisory "LANG" "LC_ALL") (#set! role "pins-locale"))

; Reads the text of a file.
((_) @advisory (#any-of? @advisory "ReadFile") (#set! role "file"))
