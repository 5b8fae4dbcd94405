"""Check published results against their own samples."""
