"""Training of the model that ranks headlines, dates and authors."""
