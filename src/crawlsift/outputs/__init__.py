"""What is made from a collection for people and for other tools."""
