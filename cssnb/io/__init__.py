"""Reading surveys and networks, and writing results."""
