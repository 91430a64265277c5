"""The replay page: one offline HTML file."""
