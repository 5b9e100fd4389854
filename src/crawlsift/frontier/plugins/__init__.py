"""The plug-ins that every crawl has: probes, traps and URL rules."""
