"""The product's name and version, as servers and archives see them."""

__version__ = "0.1.0"

PRODUCT_TOKEN = "crawlsift"
SOFTWARE = f"{PRODUCT_TOKEN}/{__version__}"
