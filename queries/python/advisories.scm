; The machine's time zone and locale.
((_) @advisory
  (#any-of? @advisory "now" "today" "fromtimestamp" "localtime" "ctime" "mktime" "strftime"
    "getlocale" "getdefaultlocale" "localeconv" "currency" "format_string")
  (#set! role "maybe-local"))
((_) @advisory
  (#any-of? @advisory "datetime.datetime.now" "astimezone" "pandas.Timestamp.now"
    "pandas.Timestamp.today" "arrow.now" "pendulum.now" "pendulum.today")
  (#set! role "local-zone") (#set! alias "0"))
((_) @advisory
  (#any-of? @advisory "datetime.datetime.fromtimestamp" "time.strftime")
  (#set! role "local-zone") (#set! alias "1"))
((_) @advisory
  (#any-of? @advisory "datetime.datetime.today" "datetime.date.today" "datetime.date.fromtimestamp"
    "time.localtime" "time.ctime" "time.mktime")
  (#set! role "local-zone"))
((_) @advisory
  (#any-of? @advisory "locale.getlocale" "locale.getdefaultlocale" "locale.localeconv"
    "locale.currency" "locale.format_string")
  (#set! role "local-locale"))
((_) @advisory (#any-of? @advisory "timestamp") (#set! role "instant"))

; freezegun fixes the zone with the clock; time-machine does so when it is given one.
((_) @advisory
  (#any-of? @advisory "TZ" "tzset" "freeze_time" "freezer" "ZoneInfo" "TIME_ZONE")
  (#set! role "pins-zone"))
((_) @advisory
  (#any-of? @advisory "LANG" "LC_ALL" "LC_TIME" "LC_NUMERIC" "LC_MONETARY" "setlocale")
  (#set! role "pins-locale"))
((_) @advisory (#any-of? @advisory "patch" "object" "setattr") (#set! role "patch"))

; Unlike `warns`, these end their block.
((_) @advisory
  (#any-of? @advisory "raises" "assertRaises" "assertRaisesRegex" "assertRaisesMessage")
  (#set! role "aborts"))

((_) @advisory
  (#any-of? @advisory "called" "call_count" "call_args" "call_args_list" "mock_calls"
    "method_calls" "await_count" "await_args" "await_args_list")
  (#set! role "call-record"))

((_) @advisory (#any-of? @advisory "assert_type" "typing.assert_type") (#set! role "static"))

; Reads the text of a file, or the source of some code.
((_) @advisory (#any-of? @advisory "read_text" "read") (#set! role "file"))
((_) @advisory (#any-of? @advisory "getsource") (#set! role "recording"))
