"""What plugins implement and receive. Nothing here imports numpy until it is used."""
