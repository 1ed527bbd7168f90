"""What pages, reports and exports draw with: one treemap, one palette and one graph viewer."""
