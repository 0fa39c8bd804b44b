"""PEPit's examples as claims, with their stored results. See docs/gallery.md."""
