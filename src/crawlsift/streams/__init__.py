"""Archives that are no files on this machine: pipes and downloads, and lists of archives."""
