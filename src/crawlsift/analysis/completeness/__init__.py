"""What a page needs in order to look as it did, and how much a visitor would miss each."""
