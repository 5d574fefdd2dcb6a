((_) @function (#any-of? @function "len") (#set! role "alias") (#set! alias "length"))
