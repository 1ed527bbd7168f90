"""What the readers of several manifests share."""
