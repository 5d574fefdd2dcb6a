; The machine's time zone and locale.
((_) @advisory (#any-of? @advisory "systemDefault" "systemDefaultZone" "getDefault") (#set! role "maybe-local"))
((_) @advisory (#any-of? @advisory "ZoneId.systemDefault" "Clock.systemDefaultZone" "TimeZone.getDefault") (#set! role "local-zone"))
((_) @advisory (#any-of? @advisory "Locale.getDefault") (#set! role "local-locale"))
((_) @advisory (#any-of? @advisory "toInstant" "toEpochMilli" "toEpochSecond" "getEpochSecond" "getTime") (#set! role "instant"))
((_) @advisory (#any-of? @advisory "TimeZone" "DefaultTimeZone" "user.timezone" "TZ") (#set! role "pins-zone"))
((_) @advisory (#any-of? @advisory "setDefault" "DefaultLocale" "user.language") (#set! role "pins-locale"))

; Reads the text of a file.
((_) @advisory (#any-of? @advisory "readString" "readAllBytes" "readAllLines") (#set! role "file"))
