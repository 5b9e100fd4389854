"""What a user can set, by flag, keyword or file. Start at `declarations`."""
