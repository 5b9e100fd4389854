<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>$origin/tides</loc><changefreq>yearly</changefreq></url>
  <url><loc>$origin/logbook</loc><lastmod>2020-11-03</lastmod></url>
</urlset>
