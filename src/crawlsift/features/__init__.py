"""What plugs into the core, each in a folder of its own. The core imports none of it."""
