; The machine's time zone and locale: chrono, time, jiff and sys-locale.
((_) @advisory
  (#any-of? @advisory "with_timezone" "now_local" "current_local_offset" "Zoned" "TimeZone"
    "get_locale")
  (#set! role "maybe-local"))
((_) @advisory
  (#match? @advisory "^(chrono::(\\w+::)?)?Local(::\\w+)?$|::(now_local|current_local_offset|Zoned::now|TimeZone::system)$")
  (#set! role "local-zone"))
((_) @advisory (#any-of? @advisory "sys_locale::get_locale") (#set! role "local-locale"))
((_) @advisory
  (#any-of? @advisory "timestamp" "timestamp_millis" "timestamp_micros" "timestamp_nanos_opt"
    "unix_timestamp" "to_utc" "naive_utc" "signed_duration_since")
  (#set! role "instant"))
((_) @advisory (#any-of? @advisory "TZ") (#set! role "pins-zone"))
((_) @advisory (#any-of? @advisory "LANG" "LC_ALL") (#set! role "pins-locale"))

; Reads the text of a file.
((_) @advisory (#any-of? @advisory "include_str" "read_to_string") (#set! role "file"))
