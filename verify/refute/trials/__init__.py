"""The counted trials, and how they are steered to where a claim could fail."""
