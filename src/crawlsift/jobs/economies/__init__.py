"""Not paying for the same page twice: traps, URL rules and mirrors, watched as pages come in."""
