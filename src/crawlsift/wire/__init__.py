"""HTTP/1 messages as bytes: heads, chunked framing and content codings. Pure functions."""
