"""Rendering in Chromium, which reaches the network only through the caller."""

from crawlsift.browser.network import BrowserRequest, Network, no_network
from crawlsift.browser.renderer import Renderer

__all__ = ["BrowserRequest", "Network", "Renderer", "no_network"]
