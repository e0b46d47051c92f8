"""Where to look in a classified survey, without labels: tiles.csv, review.geojson and report.html."""
