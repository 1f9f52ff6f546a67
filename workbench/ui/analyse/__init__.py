"""The Analyse tab. The browser keeps a visitor's runs and tags; the server works out and draws whatever it is sent."""
