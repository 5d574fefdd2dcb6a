//! Cards: the cases that requirements imply, judged one cell at a time.
