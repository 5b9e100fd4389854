"""Rendering in Chromium, which reaches the network only through us. Start at `stage`."""
