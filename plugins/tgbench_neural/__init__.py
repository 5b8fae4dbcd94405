"""Parts that the model plugins share. Not part of the public API."""
